ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/src -I$(srcdir)/tests \
	$(DEPENDENCIES_CFLAGS)

# -ffp-contract=off: a multiply and an add are fused only where the source says so, which keeps
# a loop's vector body and its tail bit for bit alike.
AM_CFLAGS = -std=c11 -Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math \
	-fvisibility=hidden $(OPENMP_CFLAGS)

include_HEADERS = include/drove.h

# The program and the tests link the internal library, whose symbols libdrove.so hides.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_SOURCES =
libinternal_la_LIBADD = $(DEPENDENCIES_LIBS)

lib_LTLIBRARIES = libdrove.la
libdrove_la_SOURCES =
libdrove_la_LIBADD = libinternal.la
libdrove_la_LDFLAGS = -version-info 2:0:1 -no-undefined

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = drove.pc

bin_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
EXTRA_PROGRAMS =
EXTRA_DIST = README.md bootstrap
CLEANFILES =
TESTS =

# One list of sources and tests for each layer, lowest first.
include tests/support/local.mk
include src/base/local.mk
include src/machine/local.mk
include src/kernels/local.mk
include src/data/local.mk
include src/features/local.mk
include src/formats/local.mk
include src/optim/local.mk
include src/models/local.mk
include src/recommend/local.mk
include src/store/local.mk
include src/train/local.mk
include src/api/local.mk
include src/mpi/local.mk
include src/study/local.mk
include src/cli/local.mk
include src/python/local.mk
include bench/local.mk
include docs/local.mk
include tests/fuzz/local.mk
include tests/project/local.mk
