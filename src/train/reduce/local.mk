libinternal_la_SOURCES += \
	src/train/reduce/between_ranks.c src/train/reduce/between_ranks.h \
	src/train/reduce/buckets.c src/train/reduce/buckets.h \
	src/train/reduce/cells.c src/train/reduce/cells.h \
	src/train/reduce/clause.c \
	src/train/reduce/columns.c \
	src/train/reduce/ordered.c \
	src/train/reduce/panels.c src/train/reduce/panels.h \
	src/train/reduce/reducer.c src/train/reduce/reducer.h \
	src/train/reduce/sparse.c src/train/reduce/sparse.h \
	src/train/reduce/survey.c src/train/reduce/survey.h \
	src/train/reduce/traffic.c src/train/reduce/traffic.h \
	src/train/reduce/tree.c
