# Sets what drove.pc adds to -ldrove: PC_LIBS always, and PC_LIBS_PRIVATE for a static link.
#
# Dependencies are listed as plain flags. Under Requires.private, `pkg-config --static` would add
# their own private libraries too (libudev, nettle, libacl ...), which few systems can link.
AC_DEFUN([DROVE_PKG_CONFIG_FLAGS], [
  drove_link_flags=`echo $DEPENDENCIES_LIBS $OPENMP_CFLAGS`
  AS_IF([test "x$enable_shared" = xyes],
        [PC_LIBS_PRIVATE=$drove_link_flags],
        [PC_LIBS=$drove_link_flags])
  AC_SUBST([PC_LIBS])
  AC_SUBST([PC_LIBS_PRIVATE])
])
