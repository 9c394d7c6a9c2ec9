libinternal_la_SOURCES += \
	src/models/compare.c src/models/compare.h \
	src/models/eigen.c src/models/eigen.h \
	src/models/evidence.h \
	src/models/folded.c src/models/folded.h \
	src/models/fused.h \
	src/models/gradient.c src/models/gradient.h \
	src/models/inverse_frequency.c src/models/inverse_frequency.h \
	src/models/model.c src/models/model.h \
	src/models/network.c src/models/network.h \
	src/models/pass.c src/models/pass.h \
	src/models/predictor.c src/models/predictor.h \
	src/models/recipe.c src/models/recipe.h \
	src/models/score.c src/models/score.h \
	src/models/kinds/custom.c \
	src/models/kinds/factorization.c \
	src/models/kinds/factorization_step.c \
	src/models/kinds/factors.c src/models/kinds/factors.h \
	src/models/kinds/implicit.c \
	src/models/kinds/kinds.c \
	src/models/kinds/linear.c \
	src/models/kinds/linear_step.c \
	src/models/kinds/mlp.c \
	src/models/kinds/pca.c \
	src/models/kinds/pca_sparse.c src/models/kinds/pca_sparse.h \
	src/models/layers/activations.c \
	src/models/layers/affine.c \
	src/models/layers/batch_norm.c \
	src/models/layers/dropout.c \
	src/models/layers/gelu.c \
	src/models/layers/layer.h \
	src/models/layers/relu.c \
	src/models/layers/slopes.c \
	src/models/layers/tanh.c \
	src/models/losses/elementary.h \
	src/models/losses/exact.h \
	src/models/losses/hinge.c \
	src/models/losses/huber.c \
	src/models/losses/logistic.c \
	src/models/losses/loss.h \
	src/models/losses/losses.c \
	src/models/losses/poisson.c \
	src/models/losses/quantile.c \
	src/models/losses/softmax.c \
	src/models/losses/squared.c \
	src/models/losses/squared_hinge.c \
	src/models/losses/target_scaling.c src/models/losses/target_scaling.h \
	src/models/metrics/calibration.c src/models/metrics/calibration.h \
	src/models/metrics/confusion.c src/models/metrics/confusion.h \
	src/models/metrics/constant.c src/models/metrics/constant.h \
	src/models/metrics/metrics.c src/models/metrics/metrics.h \
	src/models/metrics/ranking.c src/models/metrics/ranking.h

EXTRA_DIST += tests/cli/test_losses.py

check_PROGRAMS += tests/models/run
TESTS += tests/models/run
tests_models_run_LDADD = $(TEST_LIBS)
tests_models_run_SOURCES = \
	tests/models/main.c \
	tests/models/kinds/test_factorization.c \
	tests/models/test_compare.c \
	tests/models/test_gradients.c \
	tests/models/test_layers.c \
	tests/models/kinds/test_implicit.c \
	tests/models/kinds/test_pca.c
