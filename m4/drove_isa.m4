# DROVE_CHECK_ISA(NAME, FLAGS, HEADER, STATEMENTS)
# If STATEMENTS link with FLAGS, defines HAVE_NAME for C and for Automake. NAME_CFLAGS is what
# its kernels are then compiled with. Nothing is run: the CPU is asked at run time.
AC_DEFUN([DROVE_CHECK_ISA], [
  AC_CACHE_CHECK([whether $CC can build $1 kernels], [drove_cv_isa_$1], [
    drove_saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS $2"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$3>]], [[$4]])],
                   [drove_cv_isa_$1=yes], [drove_cv_isa_$1=no])
    CFLAGS=$drove_saved_CFLAGS])
  AS_IF([test "$drove_cv_isa_$1" = yes],
        [AC_DEFINE([HAVE_$1], [1], [Define if the $1 kernels are built.])])
  AM_CONDITIONAL([HAVE_$1], [test "$drove_cv_isa_$1" = yes])
  AC_SUBST([$1_CFLAGS], ["-DFOR_$1 $2 $drove_keep_moves"])
])

# DROVE_KEEP_CONDITIONAL_MOVES
# On x86, clang turns a conditional move in a loop into a jump. The choice between hot and shared
# weights cannot be predicted, and the jump makes the sparse kernels four times slower.
AC_DEFUN([DROVE_KEEP_CONDITIONAL_MOVES], [
  drove_saved_CFLAGS=$CFLAGS
  drove_keep_moves="-mllvm -x86-cmov-converter=false"
  CFLAGS="$CFLAGS $drove_keep_moves -Werror"
  AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [], [drove_keep_moves=])
  CFLAGS=$drove_saved_CFLAGS
])

# DROVE_ISA
# Finds the instruction sets that the compiler can target. The scalar kernels need none.
AC_DEFUN([DROVE_ISA], [
  DROVE_KEEP_CONDITIONAL_MOVES
  DROVE_CHECK_ISA([AVX2], [-mavx2 -mfma -mprfchw], [immintrin.h], [
    volatile __m256 x = _mm256_set1_ps(1);
    x = _mm256_fmadd_ps(x, x, x);
    return !__builtin_cpu_supports("avx2");])
  DROVE_CHECK_ISA([AVX512], [-mavx512f -mavx512vl -mfma -mprfchw], [immintrin.h], [
    volatile __m512 x = _mm512_set1_ps(1);
    x = _mm512_fmadd_ps(x, x, x);
    return !__builtin_cpu_supports("avx512vl");])
  DROVE_CHECK_ISA([AVX512_BF16], [-mavx512f -mavx512vl -mavx512bw -mavx512bf16 -mfma -mprfchw],
                  [immintrin.h], [
    volatile __m512 x = _mm512_set1_ps(1);
    x = _mm512_dpbf16_ps(x, _mm512_cvtne2ps_pbh(x, x), (__m512bh)x);
    return !__builtin_cpu_supports("avx512bf16");])
  DROVE_CHECK_ISA([NEON], [], [arm_neon.h], [
    volatile float32x4_t x = vdupq_n_f32(1);
    return vaddvq_f32(vfmaq_f32(x, x, x)) != 8;])
])
