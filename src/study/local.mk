libinternal_la_SOURCES += \
	src/study/gradient_call.c \
	src/study/gradient_check.c src/study/gradient_check.h
