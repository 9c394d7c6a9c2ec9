libinternal_la_SOURCES += \
	src/api/entry.h \
	src/api/handles.h \
	src/api/options.h \
	src/api/values.h
