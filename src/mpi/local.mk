EXTRA_DIST += src/cli/launch.c src/cli/launch.h src/cli/launcher.h

if HAVE_MPI
include_HEADERS += include/drove_mpi.h
pkgconfig_DATA += drove-mpi.pc

# Static in every build: it calls into the library, which a shared libdrove hides.
lib_LTLIBRARIES += libdrove_mpi.la
libdrove_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
libdrove_mpi_la_LDFLAGS = -static
libdrove_mpi_la_SOURCES = src/mpi/group.c src/mpi/group.h

noinst_LTLIBRARIES += src/cli/liblaunch_mpi.la
src_cli_liblaunch_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
src_cli_liblaunch_mpi_la_SOURCES = src/cli/launch_mpi.c
endif
