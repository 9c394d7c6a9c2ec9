libinternal_la_SOURCES += \
	src/train/sampling/file_order.c \
	src/train/sampling/replace.c \
	src/train/sampling/sampler.c src/train/sampling/sampler.h \
	src/train/sampling/sampling.h \
	src/train/sampling/samplings.c \
	src/train/sampling/shuffle.c
