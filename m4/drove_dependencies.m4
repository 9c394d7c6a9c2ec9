# DROVE_MISSING(WHAT, DEBIAN-PACKAGE)
# Noted now and reported by DROVE_REPORT_MISSING, so that one run names everything.
AC_DEFUN([DROVE_MISSING], [
  drove_missing="${drove_missing:+$drove_missing, }$1"
  drove_packages="$drove_packages $2"
])

AC_DEFUN([DROVE_REPORT_MISSING], [
  AS_IF([test -n "$drove_missing"],
        [AC_MSG_ERROR([cannot find $drove_missing.
On Debian or Ubuntu: apt-get install$drove_packages])])
])

# DROVE_USE(VARIABLE-PREFIX)
# Adds what pkg-config found to the library's own flags.
AC_DEFUN([DROVE_USE], [
  DEPENDENCIES_CFLAGS="$DEPENDENCIES_CFLAGS $$1_CFLAGS"
  DEPENDENCIES_LIBS="$DEPENDENCIES_LIBS $$1_LIBS"
])

# DROVE_REQUIRE(VARIABLE-PREFIX, NAME, LEAST-VERSION, DEBIAN-PACKAGE)
AC_DEFUN([DROVE_REQUIRE], [
  PKG_CHECK_MODULES([$1], [$2 >= $3], [DROVE_USE([$1])], [DROVE_MISSING([$2 $3 or later], [$4])])
])

# Sets DEPENDENCIES_CFLAGS, DEPENDENCIES_LIBS and OPENMP_CFLAGS.
AC_DEFUN([DROVE_REQUIRED_LIBRARIES], [
  AC_REQUIRE([PKG_PROG_PKG_CONFIG])
  AS_IF([test -z "$PKG_CONFIG"], [DROVE_MISSING([pkg-config], [pkg-config])])

  AC_OPENMP
  AS_IF([test "x$enable_openmp" = xno || test "x$ac_cv_prog_c_openmp" = xunsupported],
        [DROVE_MISSING([OpenMP for $CC], [libomp-dev])])

  DROVE_REQUIRE([HWLOC], [hwloc], [2.4], [libhwloc-dev])
  DROVE_REQUIRE([ZLIB], [zlib], [1.2.9], [zlib1g-dev])
  DROVE_REQUIRE([JANSSON], [jansson], [2.13], [libjansson-dev])
  DROVE_REQUIRE([UTF8PROC], [libutf8proc], [2.5], [libutf8proc-dev])

  dnl libcsv has no pkg-config file.
  AC_CHECK_HEADER([csv.h], [AC_CHECK_LIB([csv], [csv_parse], [drove_have_csv=yes])])
  AS_IF([test "x$drove_have_csv" != xyes], [DROVE_MISSING([libcsv], [libcsv-dev])])

  DEPENDENCIES_LIBS="$DEPENDENCIES_LIBS -lcsv -lm"
  AC_SUBST([DEPENDENCIES_CFLAGS])
  AC_SUBST([DEPENDENCIES_LIBS])
])

# DROVE_OPTIONAL(NAME, VARIABLE-SUFFIX, PURPOSE, DEBIAN-PACKAGE, PROBE)
# On when found, off with --without-NAME, and required with --with-NAME. PROBE sets have_NAME=yes
# if it finds the library. Gives the macro and the conditional HAVE_VARIABLE-SUFFIX.
AC_DEFUN([DROVE_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do not $3])])
  have_$1=no
  AS_IF([test "x$with_$1" != xno], [$5])
  AS_IF([test "$have_$1" = yes], [AC_DEFINE([HAVE_$2], [1], [Define to $3.])],
        [test "x$with_$1" = xyes], [DROVE_MISSING([$1], [$4])])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])
])

AC_DEFUN([DROVE_LIBZSTD], [
  DROVE_OPTIONAL([libzstd], [LIBZSTD], [read zstd with long windows], [libzstd-dev], [
    PKG_CHECK_MODULES([LIBZSTD], [libzstd >= 1.4.0], [have_libzstd=yes; DROVE_USE([LIBZSTD])], [:])
  ])
])

AC_DEFUN([DROVE_LIBARCHIVE], [
  DROVE_OPTIONAL([libarchive], [LIBARCHIVE], [read bzip2, xz and zstd], [libarchive-dev], [
    PKG_CHECK_MODULES([LIBARCHIVE], [libarchive >= 3.3.3],
                      [have_libarchive=yes; DROVE_USE([LIBARCHIVE])], [:])
  ])
])
