EXTRA_DIST += src/cli/launch.c src/cli/launch.h src/cli/launcher.h

if HAVE_MPI
include_HEADERS += include/drove_mpi.h
pkgconfig_DATA += drove-mpi.pc

# Static in every build: it is small, and tied to one MPI and to this version's options.
lib_LTLIBRARIES += libdrove_mpi.la
libdrove_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
libdrove_mpi_la_LDFLAGS = -static
libdrove_mpi_la_SOURCES = \
	src/mpi/group.c src/mpi/group.h \
	src/mpi/shared_sum.c src/mpi/shared_sum.h

noinst_LTLIBRARIES += src/cli/liblaunch_mpi.la
src_cli_liblaunch_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
src_cli_liblaunch_mpi_la_SOURCES = src/cli/launch_mpi.c

check_PROGRAMS += tests/mpi/group
tests_mpi_group_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
tests_mpi_group_LDADD = libdrove_mpi.la $(MPI_LIBS)
tests_mpi_group_SOURCES = tests/mpi/group.c
endif

MPI_TESTS = tests/mpi/group.sh
TESTS += $(MPI_TESTS)
EXTRA_DIST += $(MPI_TESTS) tests/mpi/common.sh
