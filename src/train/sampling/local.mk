libinternal_la_SOURCES += \
	src/train/sampling/curriculum.c \
	src/train/sampling/file_order.c \
	src/train/sampling/replace.c \
	src/train/sampling/row_pool.c src/train/sampling/row_pool.h \
	src/train/sampling/sampler.c src/train/sampling/sampler.h \
	src/train/sampling/sampling.h \
	src/train/sampling/samplings.c \
	src/train/sampling/shuffle.c

tests_train_run_SOURCES += tests/train/sampling/test_curriculum.c
EXTRA_DIST += tests/cli/test_methods.py
