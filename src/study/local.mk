libinternal_la_SOURCES += \
	src/study/generate.c src/study/generate.h \
	src/study/gradient_call.c \
	src/study/gradient_check.c src/study/gradient_check.h \
	src/study/planted.c src/study/planted.h \
	src/study/zipf.c src/study/zipf.h
