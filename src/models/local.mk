libinternal_la_SOURCES += \
	src/models/custom.c \
	src/models/eigen.c src/models/eigen.h \
	src/models/factorization.c \
	src/models/gradient.c src/models/gradient.h \
	src/models/linear.c \
	src/models/loss.c src/models/loss.h \
	src/models/metrics.c src/models/metrics.h \
	src/models/mlp.c \
	src/models/model.c src/models/model.h \
	src/models/network.c src/models/network.h \
	src/models/pass.c src/models/pass.h \
	src/models/pca.c \
	src/models/predictor.c src/models/predictor.h \
	src/models/ranking.c src/models/ranking.h \
	src/models/recipe.c src/models/recipe.h \
	src/models/score.c src/models/score.h
