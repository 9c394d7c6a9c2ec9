libinternal_la_SOURCES += \
	src/train/update/blend.c src/train/update/blend.h \
	src/train/update/entities.c src/train/update/entities.h \
	src/train/update/evidence.c src/train/update/evidence.h \
	src/train/update/grow.c src/train/update/grow.h \
	src/train/update/inherit.c src/train/update/inherit.h \
	src/train/update/prior.c src/train/update/prior.h \
	src/train/update/update.h
