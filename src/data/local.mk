# Rows in memory, and what they mean.
libinternal_la_SOURCES += \
	src/data/arrays.c src/data/arrays.h \
	src/data/builder.c src/data/builder.h \
	src/data/classes.c src/data/classes.h \
	src/data/curvature.c src/data/curvature.h \
	src/data/dataset.c src/data/dataset.h \
	src/data/entries.c src/data/entries.h \
	src/data/id_map.c src/data/id_map.h \
	src/data/narrow_rows.c src/data/narrow_rows.h \
	src/data/profile.c src/data/profile.h \
	src/data/row_reader.c src/data/row_reader.h \
	src/data/row_sums.c src/data/row_sums.h \
	src/data/scaling.c src/data/scaling.h \
	src/data/schema.c src/data/schema.h \
	src/data/sort.c src/data/sort.h \
	src/data/split.c src/data/split.h \
	src/data/view.c src/data/view.h \
	src/data/weighting.c src/data/weighting.h \
	src/data/conform/conform.c src/data/conform/conform.h \
	src/data/conform/match.c src/data/conform/match.h \
	src/data/conform/targets.c \
	src/data/derived/derived.c src/data/derived/derived.h \
	src/data/derived/extend.c src/data/derived/extend.h \
	src/data/derived/pairs.c src/data/derived/pairs.h \
	src/data/derived/texts.c src/data/derived/texts.h \
	src/data/feedback/interactions.c src/data/feedback/interactions.h \
	src/data/feedback/negatives.c src/data/feedback/negatives.h

check_PROGRAMS += tests/data/run
TESTS += tests/data/run
tests_data_run_LDADD = $(TEST_LIBS)
tests_data_run_SOURCES = \
	tests/data/main.c \
	tests/data/test_arrays.c \
	tests/data/test_conform.c \
	tests/data/test_narrow_rows.c \
	tests/data/test_scaling.c \
	tests/data/test_sort.c \
	tests/data/test_split.c \
	tests/data/test_statistics.c \
	tests/data/test_teams.c
