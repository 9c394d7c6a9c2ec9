# Sets MPI_CFLAGS and MPI_LIBS, which stay out of libdrove's own flags. They come from the user, or
# from pkg-config under the name that Debian, Open MPI or MPICH gives; CC=mpicc needs neither.
AC_DEFUN([DROVE_MPI], [
  AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, overriding pkg-config])
  AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, overriding pkg-config])
  DROVE_OPTIONAL([mpi], [MPI], [train across machines], [libopenmpi-dev], [DROVE_PROBE_MPI])
  AS_IF([test "$have_mpi" = no], [MPI_CFLAGS= MPI_LIBS=])
])

AC_DEFUN([DROVE_PROBE_MPI], [
  for drove_module in mpi-c ompi-c mpich; do
    AS_IF([test -z "$MPI_CFLAGS$MPI_LIBS"], [
      PKG_CHECK_EXISTS([$drove_module], [
        MPI_CFLAGS=`$PKG_CONFIG --cflags $drove_module`
        MPI_LIBS=`$PKG_CONFIG --libs $drove_module`
      ])
    ])
  done

  drove_cppflags=$CPPFLAGS
  drove_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $MPI_CFLAGS"
  LIBS="$MPI_LIBS $LIBS"
  AC_MSG_CHECKING([for MPI])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Finalize();]])], [have_mpi=yes])
  AC_MSG_RESULT([$have_mpi])
  CPPFLAGS=$drove_cppflags
  LIBS=$drove_libs
])
