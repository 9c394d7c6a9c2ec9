EXTRA_DIST += src/cli/launch.h

if HAVE_MPI
include_HEADERS += include/drove_mpi.h
pkgconfig_DATA += drove-mpi.pc

# Static in every build: it is small, and tied to one MPI and to this version's options.
lib_LTLIBRARIES += libdrove_mpi.la
libdrove_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
libdrove_mpi_la_LDFLAGS = -static
libdrove_mpi_la_SOURCES = \
	src/mpi/group.c src/mpi/group.h \
	src/mpi/messages.c src/mpi/messages.h \
	src/mpi/shared_sum.c src/mpi/shared_sum.h

noinst_LTLIBRARIES += src/cli/liblaunch_mpi.la
src_cli_liblaunch_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
src_cli_liblaunch_mpi_la_SOURCES = src/cli/launch_mpi.c

check_PROGRAMS += tests/mpi/group
tests_mpi_group_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
tests_mpi_group_LDADD = libdrove_mpi.la $(MPI_LIBS)
tests_mpi_group_SOURCES = tests/mpi/group.c

check_PROGRAMS += tests/mpi/embedding
tests_mpi_embedding_CPPFLAGS = -I$(srcdir)/include $(MPI_CFLAGS)
tests_mpi_embedding_LDADD = libdrove_mpi.la libdrove.la $(MPI_LIBS)
tests_mpi_embedding_SOURCES = tests/mpi/embedding.c
endif

MPI_TESTS = \
	tests/mpi/embedding.sh \
	tests/mpi/failures.sh \
	tests/mpi/group.sh \
	tests/mpi/launchers.sh \
	tests/mpi/training.sh
TESTS += $(MPI_TESTS)
EXTRA_DIST += $(MPI_TESTS) tests/mpi/common.sh
