libinternal_la_SOURCES += \
	src/train/step/async.c src/train/step/async.h \
	src/train/step/delay.c src/train/step/delay.h \
	src/train/step/epoch.h \
	src/train/step/gradient.c src/train/step/gradient.h \
	src/train/step/hot_weights.c src/train/step/hot_weights.h \
	src/train/step/rating_grid.c src/train/step/rating_grid.h \
	src/train/step/replica.c src/train/step/replica.h \
	src/train/step/revision.c src/train/step/revision.h \
	src/train/step/staleness.c src/train/step/staleness.h \
	src/train/step/tally.h \
	src/train/step/timing.c src/train/step/timing.h \
	src/train/step/touched.c src/train/step/touched.h \
	src/train/step/update.c src/train/step/update.h \
	src/train/step/worker.c src/train/step/worker.h
