# Builds the fuzzers for run.sh, from a folder beside src. They need only the layers up to store,
# and none of what configure looks for, so this is much quicker than a build of the whole.
VPATH = ..

CC = clang
CPPFLAGS := -D_GNU_SOURCE -I. -I../include -I../src -I../tests -MMD -MP
CFLAGS = -std=c11 -O1 -gline-tables-only -Wall -Wextra -Wno-pass-failed -ffp-contract=off -fopenmp \
	-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
LDLIBS := $(shell pkg-config --libs hwloc jansson libutf8proc zlib check) -lcsv -lm

layers = base machine kernels data features formats optim models store
sources = $(shell find $(layers:%=../src/%) -name '*.c' ! -path '*/vector/*' ! -name avx512.c) \
	../tests/fuzz/harness.c
objects = $(sources:../%.c=%.o)

seeds: tests/fuzz/seeds.o tests/store/samples.o tests/support/support.o $(objects)
	$(CC) $(CFLAGS) -o $@ $^ $(LDLIBS)

fuzz_%: tests/fuzz/fuzz_%.o $(objects)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

%.o: %.c | config.h
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

config.h:
	touch $@

.PRECIOUS: %.o
-include $(shell find . -name '*.d')
