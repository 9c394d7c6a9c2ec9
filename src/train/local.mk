libinternal_la_SOURCES += \
	src/train/epochs.c src/train/epochs.h \
	src/train/finish.c src/train/finish.h \
	src/train/settings.c src/train/settings.h \
	src/train/train.c src/train/train.h

check_PROGRAMS += tests/train/run
TESTS += tests/train/run
tests_train_run_LDADD = $(TEST_LIBS)
tests_train_run_SOURCES = tests/train/main.c

include src/train/control/local.mk
include src/train/modes/local.mk
include src/train/options/local.mk
include src/train/plan/local.mk
include src/train/reduce/local.mk
include src/train/sampling/local.mk
include src/train/server/local.mk
include src/train/solve/local.mk
include src/train/step/local.mk
include src/train/update/local.mk
