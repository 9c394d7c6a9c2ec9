# Only tests/fuzz/run.sh builds these, with clang.
EXTRA_PROGRAMS += tests/fuzz/seeds
tests_fuzz_seeds_LDADD = $(TEST_LIBS)
tests_fuzz_seeds_SOURCES = \
	tests/fuzz/harness.c tests/fuzz/harness.h \
	tests/fuzz/seeds.c \
	tests/fuzz/small_run.h \
	tests/store/samples.c

EXTRA_DIST += \
	tests/fuzz/fuzz_checkpoint.c \
	tests/fuzz/fuzz_decimal.c \
	tests/fuzz/fuzz_idx.c \
	tests/fuzz/fuzz_labels.c \
	tests/fuzz/fuzz_libsvm.c \
	tests/fuzz/fuzz_model.c \
	tests/fuzz/fuzz_npy.c \
	tests/fuzz/fuzz_packed.c \
	tests/fuzz/fuzz_ratings.c \
	tests/fuzz/fuzz_safetensors.c \
	tests/fuzz/fuzz_table.c \
	tests/fuzz/run.sh \
	tests/fuzz/seeds.txt

# make fuzzer TARGET=libsvm
.PHONY: fuzzer
fuzzer: tests/fuzz/harness.$(OBJEXT) libinternal.la
	$(LIBTOOL) --quiet --tag=CC --mode=link $(COMPILE) -fsanitize=fuzzer -o fuzz_$(TARGET) \
		$(srcdir)/tests/fuzz/fuzz_$(TARGET).c tests/fuzz/harness.$(OBJEXT) libinternal.la
