/* What the kernel tests share: the instruction sets to loop over, and fenced operands. */
#ifndef DROVE_TESTS_KERNELS_HARNESS_H
#define DROVE_TESTS_KERNELS_HARNESS_H

#include "base/random.h"
#include "kernels/kernels.h"
#include "support/support.h"

/* Adds a test once for each instruction set that this CPU runs; it gets its set with set_at(_i). */
#define add_for_each_set(tests, test) tcase_add_loop_test(tests, test, 0, set_count())

/* Operands that lie against a forbidden page, so that touching one byte too many is a crash. An
 * even key puts the page behind them and an odd key in front. Starts as {.key = ...}. */
struct operands {
    uint64_t key;
    uint64_t draws;
    size_t count;
    struct mapping {
        char *start;
        size_t size;
    } mappings[16];
};

void *take_bytes(struct operands *operands, size_t size);

/* Uniform in [-1, 1). */
float *take_floats(struct operands *operands, size_t count);

float *take_copy(struct operands *operands, const float *floats, size_t count);
size_t draw_below(struct operands *operands, size_t bound);
void release_operands(struct operands *operands);

/* A sum in double, with the sum of its terms' sizes, which bounds the rounding of a float sum. */
struct reference {
    double sum;
    double size;
};

void add_term(struct reference *reference, double term);
void assert_close(float value, struct reference reference);
void assert_same_bits(const float *a, const float *b, size_t count);

#endif
