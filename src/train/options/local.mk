libinternal_la_SOURCES += \
	src/train/options/choices.c src/train/options/choices.h \
	src/train/options/nearest.c \
	src/train/options/of_modes.c src/train/options/of_modes.h \
	src/train/options/record.c src/train/options/record.h \
	src/train/options/table.c src/train/options/table.h \
	src/train/options/values.c src/train/options/values.h
