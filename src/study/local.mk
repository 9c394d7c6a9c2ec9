libinternal_la_SOURCES += \
	src/study/generate.c src/study/generate.h \
	src/study/gradient_call.c \
	src/study/gradient_check.c src/study/gradient_check.h \
	src/study/grid.c src/study/grid.h \
	src/study/heaviest.c src/study/heaviest.h \
	src/study/hessian.c src/study/hessian.h \
	src/study/inspect.c src/study/inspect.h \
	src/study/lanczos.c src/study/lanczos.h \
	src/study/planted.c src/study/planted.h \
	src/study/positions.h \
	src/study/sparsity.c src/study/sparsity.h \
	src/study/sweep.h \
	src/study/sweep_run.c \
	src/study/sweep_settings.c \
	src/study/sweep_summary.c \
	src/study/trials.c src/study/trials.h \
	src/study/tune.c src/study/tune.h \
	src/study/zipf.c src/study/zipf.h

check_PROGRAMS += tests/study/run
TESTS += tests/study/run
tests_study_run_LDADD = $(TEST_LIBS)
tests_study_run_SOURCES = \
	tests/study/main.c \
	tests/study/samples.c tests/study/samples.h \
	tests/study/test_generate.c \
	tests/study/test_gradient_check.c \
	tests/study/test_inspect.c \
	tests/study/test_sweep.c \
	tests/study/test_tune.c

TESTS += tests/study/commands.sh tests/study/ranks.sh
EXTRA_DIST += tests/study/commands.sh tests/study/ranks.sh
