# Words, n-grams and crossed categories.
libinternal_la_SOURCES += \
	src/features/crosses.c src/features/crosses.h \
	src/features/features.c src/features/features.h \
	src/features/make.c src/features/make.h \
	src/features/pair_count.c src/features/pair_count.h \
	src/features/parts.c src/features/parts.h \
	src/features/tally.c src/features/tally.h \
	src/features/terms.c src/features/terms.h \
	src/features/tokenizer.c src/features/tokenizer.h \
	src/features/vocabulary.c src/features/vocabulary.h \
	src/features/words.c src/features/words.h

check_PROGRAMS += tests/features/run
TESTS += tests/features/run
tests_features_run_LDADD = $(TEST_LIBS)
tests_features_run_SOURCES = \
	tests/features/main.c \
	tests/features/test_features.c \
	tests/features/test_tokenizer.c

EXTRA_DIST += tests/cli/test_features.py
