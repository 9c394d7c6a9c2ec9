libinternal_la_SOURCES += \
	src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/exact_sum.c src/base/exact_sum.h \
	src/base/facts.c src/base/facts.h \
	src/base/memory.c src/base/memory.h \
	src/base/names.c src/base/names.h \
	src/base/output.c src/base/output.h \
	src/base/prefetch.h \
	src/base/random.c src/base/random.h \
	src/base/ranks.c src/base/ranks.h \
	src/base/sizes.h

check_PROGRAMS += tests/base/run
TESTS += tests/base/run
tests_base_run_LDADD = $(TEST_LIBS)
tests_base_run_SOURCES = \
	tests/base/main.c \
	tests/base/test_exact_sum.c \
	tests/base/test_memory.c \
	tests/base/test_messages.c \
	tests/base/test_names.c \
	tests/base/test_output.c \
	tests/base/test_random.c \
	tests/base/test_ranks.c
