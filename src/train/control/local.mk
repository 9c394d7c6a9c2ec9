libinternal_la_SOURCES += \
	src/train/control/averaging.c src/train/control/averaging.h \
	src/train/control/baseline.c src/train/control/baseline.h \
	src/train/control/bookkeeping.c src/train/control/bookkeeping.h \
	src/train/control/checkpoint.c src/train/control/checkpoint.h \
	src/train/control/control.c src/train/control/control.h \
	src/train/control/divergence.c src/train/control/divergence.h \
	src/train/control/evaluate.c src/train/control/evaluate.h \
	src/train/control/finish_checkpoint.c src/train/control/finish_checkpoint.h \
	src/train/control/monitor.c src/train/control/monitor.h \
	src/train/control/passes.c src/train/control/passes.h \
	src/train/control/result.c src/train/control/result.h \
	src/train/control/rollback.c src/train/control/rollback.h \
	src/train/control/setup.c src/train/control/setup.h \
	src/train/control/stopping.c src/train/control/stopping.h \
	src/train/control/traffic.c src/train/control/traffic.h \
	src/train/control/training_state.h

tests_train_run_SOURCES += \
	tests/train/control/test_resume.c \
	tests/train/control/test_stopping.c
