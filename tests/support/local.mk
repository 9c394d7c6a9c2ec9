check_LTLIBRARIES += tests/support/libsupport.la
tests_support_libsupport_la_SOURCES = \
	tests/support/datasets.c tests/support/datasets.h \
	tests/support/fake_ranks.c tests/support/fake_ranks.h \
	tests/support/generated.c tests/support/generated.h \
	tests/support/reference.c tests/support/reference.h \
	tests/support/support.c tests/support/support.h \
	tests/support/training.c tests/support/training.h

TEST_LIBS = tests/support/libsupport.la libinternal.la $(CHECK_LIBS)

AM_TESTS_ENVIRONMENT = \
	export DROVE_SOURCE='$(abs_top_srcdir)'; \
	export DROVE_BUILD='$(abs_top_builddir)';

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash

if !HAVE_CHECK
$(tests_support_libsupport_la_OBJECTS): missing-check

missing-check:
	@echo 'The tests need Check (Debian: check). Install it and run configure again.' >&2; exit 1
endif
