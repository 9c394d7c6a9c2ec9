/* The arithmetic, once for each instruction set. Kernels know nothing of threads or models.
 *
 * Within one instruction set, each result depends only on its own operands: never on where it
 * falls in a tile, on alignment, or on how many others the call computes. That is what lets
 * workers cut a batch anywhere and reach the same bits. Nothing is read or written past an end.
 *
 * Operands marked "racy" may be weights that Hogwild! workers are writing; see racy.h. */
#ifndef DROVE_KERNELS_KERNELS_H
#define DROVE_KERNELS_KERNELS_H

#include "base/error.h"
#include "base/sizes.h"

#include <stdint.h>

enum isa {
    ISA_SCALAR,
    ISA_AVX2,
    ISA_AVX512,
    ISA_NEON,
    ISA_COUNT,
};

/* result[rows x columns] = start + left[rows x depth] right[depth x columns]. Strides in floats. */
struct product {
    size_t rows;
    size_t columns;
    size_t depth;
    const float *left;
    size_t left_row_stride;
    size_t left_depth_stride; /* exchange the two strides to transpose; 0 repeats a value */
    const float *right;       /* racy */
    size_t right_stride;
    const float *start;  /* racy; NULL for zero; may be `result` */
    size_t start_stride; /* 0 starts every row alike: a bias */
    float *result;
    size_t result_stride;
    const float
        *next_written; /* a hint: NULL, or an array like `result` that will soon be written */
};

struct sparse_row {
    size_t count;
    const uint32_t *columns; /* distinct, in any order */
    const float *values;
};

/* A matrix with one row a feature, of which a step touches few. Racy. The first `hot_rows` rows
 * are those of a worker's private copy. */
struct embedding {
    float *shared;
    float *hot;
    size_t hot_rows;
    size_t width;
};

/* For a width that may be a constant. Whether a row is hot is as good as a coin toss, so this must
 * become a conditional move; taking the embedding by value lets it. */
static inline float *look_up(struct embedding embedding, size_t row, size_t width)
{
    const bool hot = __builtin_expect_with_probability(row < embedding.hot_rows, true, 0.5);

    return (hot ? embedding.hot : embedding.shared) + row * width;
}

static inline float *embedding_row(const struct embedding *embedding, size_t row)
{
    return look_up(*embedding, row, embedding->width);
}

/* Plain SGD on ratings, one at a time. Each row of the embedding is [factors..., bias]:
 *     e = p.q + p_bias + q_bias - target
 *     p <- p - rate (e q + l2 p)        p_bias <- p_bias - rate (e + l2 p_bias)
 * and q alike, from the old p. */
struct rating_steps {
    size_t count;
    const uint32_t *pairs; /* [count x 2]: the user's row and the item's */
    const float *targets;
    float rate;
    float l2;
};

/* Plain SGD on the weights of one sparse row's columns:
 *     change = pull x_j - min(shrink penalty_j, most_shrink) w_j        w_j <- w_j + share_j change
 */
struct sparse_step {
    struct sparse_row row;
    struct embedding weights; /* of width 1 */
    float pull;
    float shrink;
    float most_shrink;

    const float *penalties;
    const uint32_t *penalty_lines; /* NULL, or how far before its place each line of them lies */
    const float *shares;           /* NULL for whole steps */
    size_t last_share;             /* its column stands for all later ones */

    struct sparse_row upcoming; /* a hint: entries that will soon be read */
};

static inline float column_penalty(const struct sparse_step *step, uint32_t column)
{
    const uint32_t *lines = step->penalty_lines;

    return step->penalties[lines != NULL ? column - lines[column / FLOATS_PER_LINE] : column];
}

static inline float column_share(const struct sparse_step *step, size_t column)
{
    return step->shares != NULL ? step->shares[smaller(column, step->last_share)] : 1;
}

/* Where picked entries go. Up to LIST_SLACK places after the last may be overwritten; `sweep`
 * leaves zeros in those of the values and the hits. */
struct lists {
    uint32_t *columns;
    float *values;
    float *hits; /* for `sweep` only */
};

#define LIST_SLACK 16

struct kernels {
    const char *name;
    enum isa isa;

    /* Each element is summed along the depth, in order. */
    void (*multiply)(const struct product *product);

    /* The same with `right` stored as [columns x depth]. left_depth_stride must be 1. A product of
     * one column is summed as `dot` sums: so cut the rows freely, but not the columns. */
    void (*multiply_transposed)(const struct product *product);

    float (*dot)(size_t count, const float *a, const float *b);

    /* sums += factor * terms */
    void (*add_scaled)(size_t count, float factor, const float *terms, float *sums);

    /* In place, within a few units in the last place. NaN stays NaN. */
    void (*exp)(size_t count, float *values);
    void (*tanh)(size_t count, float *values);

    /* values = bytes / 255 */
    void (*widen)(size_t count, const uint8_t *bytes, float *values);

    /* Both ends are racy. */
    void (*copy)(size_t count, const float *from, float *to);

    /* To the nearest, and a tie to the even one. Subnormal numbers become zeros. `from` is racy,
     * and may be `to`. */
    void (*round_to_bfloat16)(size_t count, const float *from, float *to);

    /* sums[width] += row x embedding */
    void (*sparse_multiply)(const struct sparse_row *row, const struct embedding *embedding,
                            float *sums);

    /* Between distinct rows of an embedding and a packed [count x width] matrix. */
    void (*gather)(const struct embedding *embedding, size_t count, const uint32_t *rows,
                   float *packed);
    void (*scatter)(const struct embedding *embedding, size_t count, const uint32_t *rows,
                    const float *packed);

    /* Lists the row's entries that lie in these columns, in order, and returns their number. */
    size_t (*pick)(const struct sparse_row *row, struct range columns, const struct lists *lists);

    /* Lists the entries in columns below the boundary, and apart from them the rest, in order.
     * Returns how many are below. */
    size_t (*split)(const struct sparse_row *row, uint32_t boundary, const struct lists *below,
                    const struct lists *rest);

    /* Returns the sum of the squared changes. */
    float (*step_sparse)(const struct sparse_step *step);

    /* Each column's cell is a value and its hits. Moves those of these columns that have hits to
     * the lists, in order, leaving zeros, and returns their number. The LIST_SLACK cells after the
     * last must be zeros that nobody else uses. */
    size_t (*sweep)(float *cells, struct range columns, const struct lists *lists);

    /* Prefetches ahead of itself. Returns the sum of e^2 / 2. */
    float (*step_ratings)(const struct rating_steps *steps, const struct embedding *embedding);
};

/* By name; NULL or "auto" gives the best that this CPU runs. Fails for a set that it cannot run. */
const struct kernels *drove_kernels_choose(const char *name, drove_error *error);

#endif
