libinternal_la_SOURCES += \
	src/models/custom.c \
	src/models/eigen.c src/models/eigen.h \
	src/models/factorization.c \
	src/models/gradient.c src/models/gradient.h \
	src/models/linear.c \
	src/models/loss.c src/models/loss.h \
	src/models/mlp.c \
	src/models/model.c src/models/model.h \
	src/models/network.c src/models/network.h \
	src/models/pass.c src/models/pass.h \
	src/models/pca.c \
	src/models/predictor.c src/models/predictor.h \
	src/models/recipe.c src/models/recipe.h \
	src/models/score.c src/models/score.h \
	src/models/metrics/metrics.c src/models/metrics/metrics.h \
	src/models/metrics/ranking.c src/models/metrics/ranking.h

check_PROGRAMS += tests/models/run
TESTS += tests/models/run
tests_models_run_LDADD = $(TEST_LIBS)
tests_models_run_SOURCES = \
	tests/models/main.c \
	tests/models/test_factorization.c \
	tests/models/test_gradients.c \
	tests/models/test_pca.c
