libinternal_la_SOURCES += \
	src/train/control/traffic.c src/train/control/traffic.h \
	src/train/reduce/columns.c \
	src/train/reduce/panels.c src/train/reduce/panels.h \
	src/train/reduce/traffic.c src/train/reduce/traffic.h
