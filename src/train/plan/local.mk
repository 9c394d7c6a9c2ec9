libinternal_la_SOURCES += \
	src/train/plan/advice.c src/train/plan/advice.h \
	src/train/plan/asynchronous.c src/train/plan/asynchronous.h \
	src/train/plan/data_checks.c src/train/plan/data_checks.h \
	src/train/plan/defaults.c src/train/plan/defaults.h \
	src/train/plan/fingerprint.c src/train/plan/fingerprint.h \
	src/train/plan/finishing.c src/train/plan/finishing.h \
	src/train/plan/ownership.c src/train/plan/ownership.h \
	src/train/plan/plan.c src/train/plan/plan.h \
	src/train/plan/problem.c src/train/plan/problem.h \
	src/train/plan/refusals.c src/train/plan/refusals.h \
	src/train/plan/spread.c src/train/plan/spread.h \
	src/train/plan/threads.c src/train/plan/threads.h \
	src/train/plan/tiles.c src/train/plan/tiles.h

tests_train_run_SOURCES += \
	tests/train/plan/test_defaults.c \
	tests/train/plan/test_ownership.c \
	tests/train/plan/test_refusals.c
