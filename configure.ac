AC_PREREQ([2.69])
AC_INIT([drove], [1.0.0])
AC_CONFIG_SRCDIR([include/drove.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-shared pic-only])
AC_OPENMP

PKG_CHECK_MODULES([DEPENDENCIES], [hwloc zlib jansson libarchive])
DEPENDENCIES_LIBS="$DEPENDENCIES_LIBS -lcsv -lm"
AC_DEFINE([HAVE_LIBARCHIVE], [1], [Define to read bzip2, xz and zstd.])
PKG_CHECK_MODULES([CHECK], [check])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
