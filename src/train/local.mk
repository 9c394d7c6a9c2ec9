libinternal_la_SOURCES += \
	src/train/advice.c src/train/advice.h \
	src/train/async.c src/train/async.h \
	src/train/blocks.c \
	src/train/buckets.c src/train/buckets.h \
	src/train/cells.c src/train/cells.h \
	src/train/checkpoint.c src/train/checkpoint.h \
	src/train/clause.c \
	src/train/combinations.c src/train/combinations.h \
	src/train/copies.c src/train/copies.h \
	src/train/course.h \
	src/train/defaults.c src/train/defaults.h \
	src/train/divergence.c src/train/divergence.h \
	src/train/epochs.c src/train/epochs.h \
	src/train/evaluate.c src/train/evaluate.h \
	src/train/exchange.c src/train/exchange.h \
	src/train/hogwild.c \
	src/train/hot.c src/train/hot.h \
	src/train/judge.c src/train/judge.h \
	src/train/local.c \
	src/train/ordered.c \
	src/train/partial.c src/train/partial.h \
	src/train/problem.c src/train/problem.h \
	src/train/rarities.c src/train/rarities.h \
	src/train/rating_steps.c src/train/rating_steps.h \
	src/train/record.c src/train/record.h \
	src/train/rounds.c src/train/rounds.h \
	src/train/row_steps.c src/train/row_steps.h \
	src/train/run.c src/train/run.h \
	src/train/sampler.c src/train/sampler.h \
	src/train/settings.c src/train/settings.h \
	src/train/stopwatch.h \
	src/train/sync.c src/train/sync.h \
	src/train/threads.c src/train/threads.h \
	src/train/tiles.c src/train/tiles.h \
	src/train/touched.c src/train/touched.h \
	src/train/train.c src/train/train.h \
	src/train/transpose.c src/train/transpose.h \
	src/train/updater.c src/train/updater.h \
	src/train/watch.c src/train/watch.h \
	src/train/worker.c src/train/worker.h \
	src/train/options/choices.c src/train/options/choices.h \
	src/train/options/nearest.c \
	src/train/options/record.c src/train/options/record.h \
	src/train/options/table.c src/train/options/table.h \
	src/train/options/values.c src/train/options/values.h

check_PROGRAMS += tests/train/run
TESTS += tests/train/run
tests_train_run_LDADD = $(TEST_LIBS)
tests_train_run_SOURCES = \
	tests/train/main.c \
	tests/train/test_combinations.c \
	tests/train/test_defaults.c \
	tests/train/test_fast_paths.c \
	tests/train/test_identical.c \
	tests/train/test_modes.c \
	tests/train/test_ranks.c \
	tests/train/test_resume.c \
	tests/train/test_stopping.c
