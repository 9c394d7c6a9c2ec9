libinternal_la_SOURCES += \
	src/store/checkpoint_file.c src/store/checkpoint_file.h \
	src/store/evidence_file.c src/store/evidence_file.h \
	src/store/export.c src/store/export.h \
	src/store/model_file.c src/store/model_file.h

check_PROGRAMS += tests/store/run
TESTS += tests/store/run
tests_store_run_LDADD = $(TEST_LIBS)
tests_store_run_SOURCES = \
	tests/store/main.c \
	tests/store/samples.c tests/store/samples.h \
	tests/store/test_checkpoint_file.c \
	tests/store/test_export.c \
	tests/store/test_model_file.c \
	tests/store/test_packed.c

STORE_TESTS = tests/store/reading_rules.sh tests/store/beyond_memory.sh tests/store/old_files.sh
TESTS += $(STORE_TESTS)
EXTRA_DIST += $(STORE_TESTS) tests/store/version-1 tests/store/version-2
