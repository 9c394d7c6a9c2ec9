#include "train/solve/algebra/doubles.h"

#include "kernels/per_isa.h"

#include <string.h>

#define TILE_ROWS 6
#define TILE_VECTORS 2

/* The product, once for each width of vector. */
#define LANES 2
#define NAMED(name) name##_portable
#define TARGET
#include "train/solve/algebra/double_tiles.h"

#ifdef __x86_64__
#define LANES 4
#define NAMED(name) name##_avx2
#define TARGET __attribute__((target("avx2")))
#include "train/solve/algebra/double_tiles.h"

#define LANES 8
#define NAMED(name) name##_avx512
#define TARGET __attribute__((target("avx512f,avx512vl")))
#include "train/solve/algebra/double_tiles.h"
#endif

void drove_doubles_multiply(enum isa isa, const struct double_product *product)
{
    static void (*const multiply[ISA_COUNT])(const struct double_product *) = {
        [ISA_SCALAR] = multiply_portable,
        [ISA_NEON] = multiply_portable,
#ifdef __x86_64__
        [ISA_AVX2] = multiply_avx2,
        [ISA_AVX512] = multiply_avx512,
#endif
    };

    /* AVX-512's vectors are whole lines, so half a line at the end is left to AVX2. */
    const size_t rest = isa == ISA_AVX512 ? product->columns % DOUBLES_PER_LINE : 0;
    struct double_product part = *product;

    part.columns -= rest;
    multiply[isa](&part);
    if (rest > 0) {
        part.right += part.columns;
        part.result += part.columns;
        part.columns = rest;
        multiply[ISA_AVX2](&part);
    }
}

struct operands {
    size_t count;
    const double *a;
    const double *b;
    double factor;
    double *result;
    size_t rows;
};

ELEMENTWISE double dot(size_t count, const double *a, const double *b)
{
    double sums[DOUBLES_PER_LINE] = {0};
    double tail = 0;
    size_t at = 0;

    for (; at + DOUBLES_PER_LINE <= count; at += DOUBLES_PER_LINE) {
        UNROLLED
        for (size_t lane = 0; lane < DOUBLES_PER_LINE; lane++) {
            sums[lane] += a[at + lane] * b[at + lane];
        }
    }
    for (; at < count; at++) {
        tail += a[at] * b[at];
    }
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
           ((sums[1] + sums[5]) + (sums[3] + sums[7])) + tail;
}

ELEMENTWISE void add_dots(const struct operands *given)
{
    const struct operands all = *given;

    for (size_t i = 0; i < all.rows; i++) {
        all.result[i] += dot(all.count, all.a + i * all.count, all.b);
    }
}

ELEMENTWISE void add(const struct operands *operands)
{
    const double *start = operands->a;
    const double *terms = operands->b;
    const double factor = operands->factor;
    double *result = operands->result;

#pragma omp simd
    for (size_t i = 0; i < operands->count; i++) {
        result[i] = start[i] + factor * terms[i];
    }
}

ELEMENTWISE void centre(const struct operands *operands)
{
    const double *values = operands->a;
    const double *means = operands->b;
    const double factor = operands->factor;
    double *result = operands->result;

#pragma omp simd
    for (size_t i = 0; i < operands->count; i++) {
        result[i] = factor * (values[i] - means[i]);
    }
}

COMPILE_PER_ISA(centre, const struct operands *)
COMPILE_PER_ISA(add_dots, const struct operands *)
COMPILE_PER_ISA(add, const struct operands *)

void drove_doubles_add_dots(enum isa isa, size_t rows, size_t count, const double *matrix,
                            const double *vector, double *result)
{
    static void (*const dots[ISA_COUNT])(const struct operands *) = PER_ISA(add_dots);

    dots[isa](&(struct operands){count, matrix, vector, .result = result, .rows = rows});
}

double drove_doubles_dot(enum isa isa, size_t count, const double *a, const double *b)
{
    double result = 0;

    drove_doubles_add_dots(isa, 1, count, a, b, &result);
    return result;
}

void drove_doubles_add(enum isa isa, size_t count, const double *start, double factor,
                       const double *terms, double *result)
{
    static void (*const adds[ISA_COUNT])(const struct operands *) = PER_ISA(add);

    adds[isa](&(struct operands){count, start, terms, factor, .result = result});
}

void drove_doubles_centre(enum isa isa, size_t count, double factor, const double *values,
                          const double *means, double *result)
{
    static void (*const centres[ISA_COUNT])(const struct operands *) = PER_ISA(centre);

    centres[isa](&(struct operands){count, values, means, factor, .result = result});
}
