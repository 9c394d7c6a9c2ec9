libinternal_la_SOURCES += \
	src/optim/adadelta.c \
	src/optim/adagrad.c \
	src/optim/adam.c \
	src/optim/adarevision.c \
	src/optim/divisors.c \
	src/optim/momentum.c \
	src/optim/nadam.c \
	src/optim/nesterov.c \
	src/optim/optimizer.c src/optim/optimizer.h \
	src/optim/rmsprop.c \
	src/optim/running_average.c \
	src/optim/schedule.c src/optim/schedule.h \
	src/optim/sgd.c \
	src/optim/update.c src/optim/update.h

check_PROGRAMS += tests/optim/run
TESTS += tests/optim/run
tests_optim_run_LDADD = $(TEST_LIBS)
tests_optim_run_SOURCES = \
	tests/optim/main.c \
	tests/optim/test_objective.c \
	tests/optim/test_optimizers.c \
	tests/optim/test_steps.c \
	tests/optim/test_theory.c
