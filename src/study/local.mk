libinternal_la_SOURCES += \
	src/study/generate/generate.c src/study/generate/generate.h \
	src/study/generate/planted.c src/study/generate/planted.h \
	src/study/generate/zipf.c src/study/generate/zipf.h \
	src/study/inspect/gradient_call.c \
	src/study/inspect/gradient_check.c src/study/inspect/gradient_check.h \
	src/study/inspect/heaviest.c src/study/inspect/heaviest.h \
	src/study/inspect/hessian.c src/study/inspect/hessian.h \
	src/study/inspect/inspect.c src/study/inspect/inspect.h \
	src/study/inspect/lanczos.c src/study/inspect/lanczos.h \
	src/study/inspect/positions.h \
	src/study/inspect/sparsity.c src/study/inspect/sparsity.h \
	src/study/scale/paths.c src/study/scale/paths.h \
	src/study/scale/server.c src/study/scale/server.h \
	src/study/scale/sweep.h \
	src/study/scale/sweep_run.c \
	src/study/scale/sweep_settings.c \
	src/study/scale/sweep_summary.c \
	src/study/tune/criterion.c src/study/tune/criterion.h \
	src/study/tune/grid.c src/study/tune/grid.h \
	src/study/tune/path.c src/study/tune/path.h \
	src/study/tune/trials.c src/study/tune/trials.h \
	src/study/tune/tune.c src/study/tune/tune.h

check_PROGRAMS += tests/study/run
TESTS += tests/study/run
tests_study_run_LDADD = $(TEST_LIBS)
tests_study_run_SOURCES = \
	tests/study/main.c \
	tests/study/samples.c tests/study/samples.h \
	tests/study/test_generate.c \
	tests/study/test_gradient_check.c \
	tests/study/test_inspect.c \
	tests/study/test_server.c \
	tests/study/test_sweep.c \
	tests/study/test_tune.c

TESTS += tests/study/commands.sh tests/study/ranks.sh
EXTRA_DIST += tests/study/commands.sh tests/study/ranks.sh
