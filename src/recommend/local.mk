# Top-N lists from a factorisation, and their metrics.
libinternal_la_SOURCES += \
	src/recommend/catalogue.c src/recommend/catalogue.h \
	src/recommend/history.c src/recommend/history.h \
	src/recommend/recommend.c src/recommend/recommend.h \
	src/recommend/rounds.c src/recommend/rounds.h \
	src/recommend/top.c src/recommend/top.h \
	src/recommend/top_metrics.c

check_PROGRAMS += tests/recommend/run
TESTS += tests/recommend/run
tests_recommend_run_LDADD = $(TEST_LIBS)
tests_recommend_run_SOURCES = \
	tests/recommend/main.c \
	tests/recommend/test_recommend.c

EXTRA_DIST += tests/cli/test_implicit.py
