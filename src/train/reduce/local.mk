libinternal_la_SOURCES += \
	src/train/reduce/columns.c \
	src/train/reduce/panels.c src/train/reduce/panels.h
