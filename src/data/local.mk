# Rows in memory, and what they mean.
libinternal_la_SOURCES += \
	src/data/arrays.c src/data/arrays.h \
	src/data/builder.c src/data/builder.h \
	src/data/classes.c src/data/classes.h \
	src/data/conform.c src/data/conform.h \
	src/data/dataset.c src/data/dataset.h \
	src/data/entries.c src/data/entries.h \
	src/data/id_map.c src/data/id_map.h \
	src/data/match.c src/data/match.h \
	src/data/schema.c src/data/schema.h \
	src/data/sort.c src/data/sort.h
