# tests/fuzz/run.sh builds these, with clang.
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
	tests/fuzz/fuzz_tokenizer.c \
	tests/fuzz/fuzzers.mk \
	tests/fuzz/harness.c tests/fuzz/harness.h \
	tests/fuzz/run.sh \
	tests/fuzz/seeds.c \
	tests/fuzz/seeds.txt \
	tests/fuzz/small_run.h
