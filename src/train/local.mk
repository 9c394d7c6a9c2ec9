libinternal_la_SOURCES += \
	src/train/epochs.c src/train/epochs.h \
	src/train/settings.c src/train/settings.h \
	src/train/train.c src/train/train.h \
	src/train/control/averaging.c src/train/control/averaging.h \
	src/train/control/baseline.c src/train/control/baseline.h \
	src/train/control/bookkeeping.c src/train/control/bookkeeping.h \
	src/train/control/checkpoint.c src/train/control/checkpoint.h \
	src/train/control/control.c src/train/control/control.h \
	src/train/control/divergence.c src/train/control/divergence.h \
	src/train/control/evaluate.c src/train/control/evaluate.h \
	src/train/control/monitor.c src/train/control/monitor.h \
	src/train/control/result.c src/train/control/result.h \
	src/train/control/rollback.c src/train/control/rollback.h \
	src/train/control/setup.c src/train/control/setup.h \
	src/train/control/stopping.c src/train/control/stopping.h \
	src/train/control/training_state.h \
	src/train/modes/fused_blocks.c src/train/modes/fused_blocks.h \
	src/train/modes/downpour.c \
	src/train/modes/hogwild.c \
	src/train/modes/local.c \
	src/train/modes/locked.c \
	src/train/modes/mode.h \
	src/train/modes/modes.c \
	src/train/modes/race.c src/train/modes/race.h \
	src/train/modes/rounds.c src/train/modes/rounds.h \
	src/train/modes/simulate.c src/train/modes/simulate.h \
	src/train/modes/sync.c \
	src/train/options/choices.c src/train/options/choices.h \
	src/train/options/nearest.c \
	src/train/options/of_modes.c src/train/options/of_modes.h \
	src/train/options/record.c src/train/options/record.h \
	src/train/options/table.c src/train/options/table.h \
	src/train/options/values.c src/train/options/values.h \
	src/train/plan/advice.c src/train/plan/advice.h \
	src/train/plan/asynchronous.c src/train/plan/asynchronous.h \
	src/train/plan/defaults.c src/train/plan/defaults.h \
	src/train/plan/fingerprint.c src/train/plan/fingerprint.h \
	src/train/plan/plan.c src/train/plan/plan.h \
	src/train/plan/problem.c src/train/plan/problem.h \
	src/train/plan/refusals.c src/train/plan/refusals.h \
	src/train/plan/threads.c src/train/plan/threads.h \
	src/train/plan/tiles.c src/train/plan/tiles.h \
	src/train/reduce/between_ranks.c src/train/reduce/between_ranks.h \
	src/train/reduce/buckets.c src/train/reduce/buckets.h \
	src/train/reduce/cells.c src/train/reduce/cells.h \
	src/train/reduce/clause.c \
	src/train/reduce/ordered.c \
	src/train/reduce/reducer.c src/train/reduce/reducer.h \
	src/train/reduce/sparse.c src/train/reduce/sparse.h \
	src/train/reduce/tree.c \
	src/train/sampling/file_order.c \
	src/train/sampling/replace.c \
	src/train/sampling/sampler.c src/train/sampling/sampler.h \
	src/train/sampling/sampling.h \
	src/train/sampling/samplings.c \
	src/train/sampling/shuffle.c \
	src/train/server/claims.c src/train/server/claims.h \
	src/train/server/client.c src/train/server/client.h \
	src/train/server/link.h \
	src/train/server/messages.c src/train/server/messages.h \
	src/train/server/post.c src/train/server/post.h \
	src/train/server/server.c src/train/server/server.h \
	src/train/step/async.c src/train/step/async.h \
	src/train/step/epoch.h \
	src/train/step/gradient.c src/train/step/gradient.h \
	src/train/step/hot_weights.c src/train/step/hot_weights.h \
	src/train/step/replica.c src/train/step/replica.h \
	src/train/step/revision.c src/train/step/revision.h \
	src/train/step/staleness.c src/train/step/staleness.h \
	src/train/step/tally.h \
	src/train/step/timing.c src/train/step/timing.h \
	src/train/step/touched.c src/train/step/touched.h \
	src/train/step/update.c src/train/step/update.h \
	src/train/step/worker.c src/train/step/worker.h

check_PROGRAMS += tests/train/run
TESTS += tests/train/run
tests_train_run_LDADD = $(TEST_LIBS)
tests_train_run_SOURCES = \
	tests/train/main.c \
	tests/train/plan/test_refusals.c \
	tests/train/plan/test_defaults.c \
	tests/train/modes/test_downpour.c \
	tests/train/modes/test_fast_paths.c \
	tests/train/modes/test_identical.c \
	tests/train/modes/test_modes.c \
	tests/train/modes/test_ranks.c \
	tests/train/modes/test_revision.c \
	tests/train/control/test_resume.c \
	tests/train/control/test_stopping.c
