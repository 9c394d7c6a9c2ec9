libinternal_la_SOURCES += \
	src/train/modes/downpour.c \
	src/train/modes/fused_blocks.c src/train/modes/fused_blocks.h \
	src/train/modes/hogwild.c \
	src/train/modes/local.c \
	src/train/modes/locked.c \
	src/train/modes/mode.h \
	src/train/modes/modes.c \
	src/train/modes/race.c src/train/modes/race.h \
	src/train/modes/rounds.c src/train/modes/rounds.h \
	src/train/modes/simulate.c src/train/modes/simulate.h \
	src/train/modes/strata.c src/train/modes/strata.h \
	src/train/modes/sync.c \
	src/train/modes/traffic.c src/train/modes/traffic.h

tests_train_run_SOURCES += \
	tests/train/modes/test_delay.c \
	tests/train/modes/test_downpour.c \
	tests/train/modes/test_fast_paths.c \
	tests/train/modes/test_identical.c \
	tests/train/modes/test_modes.c \
	tests/train/modes/test_precision.c \
	tests/train/modes/test_ranks.c \
	tests/train/modes/test_revision.c \
	tests/train/modes/test_strata.c
