libinternal_la_SOURCES += \
	src/kernels/bfloat16/blocks.c src/kernels/bfloat16/blocks.h \
	src/kernels/bfloat16/portable.c \
	src/kernels/bfloat16/trial.c src/kernels/bfloat16/trial.h \
	src/kernels/choose.c \
	src/kernels/float32.c \
	src/kernels/float_bits.h \
	src/kernels/kernels.h \
	src/kernels/per_isa.h \
	src/kernels/precision.c src/kernels/precision.h \
	src/kernels/racy.h \
	src/kernels/scalar.c \
	src/kernels/sets.h

# One body, and a convenience library for each instruction set that configure found.
vector_sources = \
	src/kernels/vector/avx2.h \
	src/kernels/vector/avx512.h \
	src/kernels/vector/dot.h \
	src/kernels/vector/elementwise.h \
	src/kernels/vector/kernels.c \
	src/kernels/vector/multiply.h \
	src/kernels/vector/neon.h \
	src/kernels/vector/picking.h \
	src/kernels/vector/ratings.h \
	src/kernels/vector/sparse.h \
	src/kernels/vector/transposed.h \
	src/kernels/vector/vector.h \
	src/kernels/vector/x86.h

if HAVE_AVX2
noinst_LTLIBRARIES += libavx2.la
libavx2_la_SOURCES = $(vector_sources)
libavx2_la_CFLAGS = $(AM_CFLAGS) $(AVX2_CFLAGS)
libinternal_la_LIBADD += libavx2.la
endif

if HAVE_AVX512
noinst_LTLIBRARIES += libavx512.la
libavx512_la_SOURCES = $(vector_sources)
libavx512_la_CFLAGS = $(AM_CFLAGS) $(AVX512_CFLAGS)
libinternal_la_LIBADD += libavx512.la
endif

if HAVE_AVX512_BF16
noinst_LTLIBRARIES += libavx512bf16.la
libavx512bf16_la_SOURCES = src/kernels/bfloat16/avx512.c
libavx512bf16_la_CFLAGS = $(AM_CFLAGS) $(AVX512_BF16_CFLAGS)
libinternal_la_LIBADD += libavx512bf16.la
endif

if HAVE_NEON
noinst_LTLIBRARIES += libneon.la
libneon_la_SOURCES = $(vector_sources)
libneon_la_CFLAGS = $(AM_CFLAGS) $(NEON_CFLAGS)
libinternal_la_LIBADD += libneon.la
endif

check_PROGRAMS += tests/kernels/run
TESTS += tests/kernels/run
EXTRA_DIST += tests/kernels/neon.sh
tests_kernels_run_LDADD = $(TEST_LIBS)
tests_kernels_run_SOURCES = \
	tests/kernels/harness.c tests/kernels/harness.h \
	tests/kernels/main.c \
	tests/kernels/products.c tests/kernels/products.h \
	tests/kernels/test_bfloat16.c \
	tests/kernels/test_choose.c \
	tests/kernels/test_elementwise.c \
	tests/kernels/test_multiply.c \
	tests/kernels/test_picking.c \
	tests/kernels/test_embedding.c
