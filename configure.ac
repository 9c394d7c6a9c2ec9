AC_PREREQ([2.69])
AC_INIT([drove], [1.1.0])
AC_CONFIG_SRCDIR([include/drove.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([cannot find pkg-config (Debian: pkg-config)])])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-shared pic-only])
DROVE_ISA

DROVE_REQUIRED_LIBRARIES
DROVE_LIBARCHIVE
DROVE_LIBZSTD
DROVE_MPI
DROVE_REPORT_MISSING

PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

DROVE_PKG_CONFIG_FLAGS
AC_CONFIG_FILES([Makefile drove.pc:src/drove.pc.in drove-mpi.pc:src/mpi/drove-mpi.pc.in])
AC_OUTPUT

AC_MSG_NOTICE([bzip2, xz and zstd: $have_libarchive; zstd --long: $have_libzstd; MPI: $have_mpi; tests: $have_check])
