libinternal_la_SOURCES += \
	src/store/checkpoint_file.c src/store/checkpoint_file.h \
	src/store/export.c src/store/export.h \
	src/store/fold.c \
	src/store/model_file.c src/store/model_file.h
