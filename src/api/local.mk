libinternal_la_SOURCES += \
	src/api/adapt.c \
	src/api/columns.c \
	src/api/contents.c \
	src/api/data.c \
	src/api/describe.c src/api/describe.h \
	src/api/entry.c src/api/entry.h \
	src/api/evaluate.c src/api/evaluate.h \
	src/api/handles.h \
	src/api/inputs.c \
	src/api/likeness.c src/api/likeness.h \
	src/api/model.c \
	src/api/options.c src/api/options.h \
	src/api/predict.c src/api/predict.h \
	src/api/recommend.c \
	src/api/report.c src/api/report.h \
	src/api/scoring.c src/api/scoring.h \
	src/api/trainer.c \
	src/api/updating.c

check_PROGRAMS += tests/api/run
TESTS += tests/api/run
tests_api_run_LDADD = $(TEST_LIBS)
tests_api_run_LDFLAGS = -Wl,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free
tests_api_run_SOURCES = \
	tests/api/allocator.c tests/api/allocator.h \
	tests/api/main.c \
	tests/api/samples.c tests/api/samples.h \
	tests/api/test_allocation.c \
	tests/api/test_columns.c \
	tests/api/test_contract.c \
	tests/api/test_custom.c \
	tests/api/test_host.c \
	tests/api/test_metrics.c \
	tests/api/test_options.c \
	tests/api/test_predicting.c \
	tests/api/test_serving.c \
	tests/api/test_training.c

TESTS += tests/api/examples.sh
EXTRA_DIST += tests/api/examples.sh
AM_TESTS_ENVIRONMENT += export DROVE_CC='$(CC) $(CFLAGS) $(LDFLAGS)';
