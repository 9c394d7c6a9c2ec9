#include "kernels/harness.h"

#include <math.h>
#include <string.h>

#define TABLE_ROWS ((size_t)41)

static const size_t widths[] = {1, 2, 3, 4, 8, 9, 16, 17, 20, 33, 50, 64, 65, 100, 131};
static const size_t hot_row_counts[] = {0, 13, TABLE_ROWS};

struct trial {
    struct operands operands;
    struct embedding embedding;
    size_t size;
    float *before; /* [TABLE_ROWS x width]: the embedding as a kernel should see it */
    struct sparse_row row;
};

/* A hot row's shared copy is NaN, which spoils any result that reads it. */
static void draw_embedding(struct trial *trial, size_t width)
{
    const size_t hot_rows = hot_row_counts[draw_below(&trial->operands, COUNT_OF(hot_row_counts))];

    trial->size = TABLE_ROWS * width;
    trial->before = take_floats(&trial->operands, trial->size);
    trial->embedding = (struct embedding){
        .shared = take_copy(&trial->operands, trial->before, trial->size),
        .hot = hot_rows > 0 ? take_copy(&trial->operands, trial->before, hot_rows * width) : NULL,
        .hot_rows = hot_rows,
        .width = width,
    };
    for (size_t i = 0; i < hot_rows * width; i++) {
        trial->embedding.shared[i] = NAN;
    }
}

static void draw_row(struct trial *trial, size_t count)
{
    const struct permutation order = drove_permutation(trial->operands.key, TABLE_ROWS);
    uint32_t *columns = take_bytes(&trial->operands, count * sizeof *columns);

    for (size_t i = 0; i < count; i++) {
        columns[i] = drove_permute(&order, i);
    }
    trial->row = (struct sparse_row){count, columns, take_floats(&trial->operands, count)};
}

/* Every width with every length of row. */
static void run_trials(const struct kernels *kernels,
                       void (*check)(const struct kernels *, struct trial *))
{
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        for (size_t count = 0; count <= TABLE_ROWS; count++) {
            struct trial trial = {.operands.key = 2 * (i * (TABLE_ROWS + 1) + count)};

            draw_embedding(&trial, widths[i]);
            draw_row(&trial, count);
            check(kernels, &trial);
            release_operands(&trial.operands);
        }
    }
}

static void check_sparse_multiply(const struct kernels *kernels, struct trial *trial)
{
    const struct sparse_row *row = &trial->row;
    const size_t width = trial->embedding.width;
    const struct embedding all_shared = {.shared = trial->before, .width = width};
    const float *start = take_floats(&trial->operands, width);
    float *sums = take_copy(&trial->operands, start, width);
    float *shared_sums = take_copy(&trial->operands, start, width);

    kernels->sparse_multiply(row, &trial->embedding, sums);
    kernels->sparse_multiply(row, &all_shared, shared_sums);
    assert_same_bits(sums, shared_sums, width);

    for (size_t i = 0; i < width; i++) {
        struct reference reference = {0};

        add_term(&reference, start[i]);
        for (size_t entry = 0; entry < row->count; entry++) {
            add_term(&reference,
                     (double)row->values[entry] * trial->before[row->columns[entry] * width + i]);
        }
        assert_close(sums[i], reference);
    }
}

static void check_gather(const struct kernels *kernels, struct trial *trial)
{
    const struct sparse_row *row = &trial->row;
    const size_t width = trial->embedding.width;
    float *packed = take_floats(&trial->operands, row->count * width);

    kernels->gather(&trial->embedding, row->count, row->columns, packed);
    for (size_t i = 0; i < row->count; i++) {
        assert_same_bits(packed + i * width, trial->before + row->columns[i] * width, width);
    }
}

static void check_scatter(const struct kernels *kernels, struct trial *trial)
{
    const struct sparse_row *row = &trial->row;
    const size_t width = trial->embedding.width;
    const float *packed = take_floats(&trial->operands, row->count * width);
    float *expected = take_copy(&trial->operands, trial->before, trial->size);

    for (size_t i = 0; i < row->count; i++) {
        memcpy(expected + row->columns[i] * width, packed + i * width, width * sizeof *packed);
    }

    kernels->scatter(&trial->embedding, row->count, row->columns, packed);
    for (size_t i = 0; i < TABLE_ROWS; i++) {
        assert_same_bits(embedding_row(&trial->embedding, i), expected + i * width, width);
    }
}

/* Some penalties reach the limit. Their last line repeats the one before, and is kept once. */
static void check_step_sparse(const struct kernels *kernels, struct trial *trial, bool has_lines,
                              bool has_shares)
{
    static const uint32_t lines[] = {0, 0, FLOATS_PER_LINE};
    const struct sparse_step step = {
        .row = trial->row,
        .weights = trial->embedding,
        .pull = -0.7F,
        .shrink = 0.5F,
        .most_shrink = 0.25F,
        .penalties = take_floats(&trial->operands, TABLE_ROWS),
        .penalty_lines = has_lines ? lines : NULL,
        .shares = has_shares ? take_floats(&trial->operands, 21) : NULL,
        .last_share = 20,
        .upcoming = trial->row,
    };
    const float squares = kernels->step_sparse(&step);
    struct reference expected = {.size = 1};

    for (size_t i = 0; i < step.row.count; i++) {
        const size_t j = step.row.columns[i];
        const size_t place = has_lines && j >= 2 * FLOATS_PER_LINE ? j - FLOATS_PER_LINE : j;
        const double old = trial->before[j];
        const double change =
            -0.7 * step.row.values[i] - fmin(0.5 * step.penalties[place], 0.25) * old;
        const double share = has_shares ? step.shares[smaller(j, 20)] : 1;

        assert_close(*embedding_row(&step.weights, j), (struct reference){old + share * change, 2});
        add_term(&expected, change * change);
        *embedding_row(&step.weights, j) = trial->before[j];
    }
    assert_close(squares, expected);
    for (size_t j = 0; j < TABLE_ROWS; j++) {
        assert_same_bits(embedding_row(&step.weights, j), trial->before + j, 1);
    }
}

START_TEST(a_sparse_step_follows_the_formula_and_moves_no_other_weight)
{
    for (size_t count = 0; count <= TABLE_ROWS; count++) {
        for (size_t variant = 0; variant < 4; variant++) {
            struct trial trial = {.operands.key = 2 * (4 * count + variant)};

            draw_embedding(&trial, 1);
            draw_row(&trial, count);
            check_step_sparse(set_at(_i), &trial, variant % 2 == 1, variant / 2 == 1);
            release_operands(&trial.operands);
        }
    }
}
END_TEST

/* The formula in kernels.h, in double. Returns the loss. */
static double step_in_double(const struct rating_steps *steps, size_t width, double *embedding)
{
    const size_t rank = width - 1;
    double loss = 0;

    for (size_t i = 0; i < steps->count; i++) {
        double *p = embedding + steps->pairs[2 * i] * width;
        double *q = embedding + steps->pairs[2 * i + 1] * width;
        double error = p[rank] + q[rank] - steps->targets[i];

        for (size_t k = 0; k < rank; k++) {
            error += p[k] * q[k];
        }
        for (size_t k = 0; k < rank; k++) {
            const double old = p[k];

            p[k] -= steps->rate * (error * q[k] + steps->l2 * p[k]);
            q[k] -= steps->rate * (error * old + steps->l2 * q[k]);
        }
        p[rank] -= steps->rate * (error + steps->l2 * p[rank]);
        q[rank] -= steps->rate * (error + steps->l2 * q[rank]);
        loss += error * error / 2;
    }
    return loss;
}

/* Users take the even rows and items the odd ones; rows repeat, so the order of steps matters. */
static void check_step_ratings(const struct kernels *kernels, struct trial *trial)
{
    const size_t count = trial->row.count;
    const size_t width = trial->embedding.width;
    uint32_t *pairs = take_bytes(&trial->operands, 2 * count * sizeof *pairs);
    double *expected = take_bytes(&trial->operands, trial->size * sizeof *expected);
    const struct rating_steps steps = {count, pairs, trial->row.values, 0.01F, 0.3F};

    for (size_t i = 0; i < 2 * count; i++) {
        pairs[i] = (uint32_t)(2 * draw_below(&trial->operands, TABLE_ROWS / 2) + i % 2);
    }
    for (size_t i = 0; i < trial->size; i++) {
        expected[i] = trial->before[i];
    }

    const double loss = step_in_double(&steps, width, expected);

    assert_close(kernels->step_ratings(&steps, &trial->embedding),
                 (struct reference){loss, 10 + loss});
    for (size_t i = 0; i < trial->size; i++) {
        assert_close(embedding_row(&trial->embedding, i / width)[i % width],
                     (struct reference){expected[i], 2});
    }
}

START_TEST(a_sparse_product_agrees_with_double_whichever_rows_are_hot)
{
    run_trials(set_at(_i), check_sparse_multiply);
}
END_TEST

START_TEST(gather_reads_hot_and_shared_rows)
{
    run_trials(set_at(_i), check_gather);
}
END_TEST

START_TEST(scatter_writes_its_rows_and_no_others)
{
    run_trials(set_at(_i), check_scatter);
}
END_TEST

START_TEST(rating_steps_follow_the_formula_in_order)
{
    run_trials(set_at(_i), check_step_ratings);
}
END_TEST

TCase *embedding_tests(void)
{
    TCase *tests = tcase_create("embedding");

    add_for_each_set(tests, a_sparse_product_agrees_with_double_whichever_rows_are_hot);
    add_for_each_set(tests, gather_reads_hot_and_shared_rows);
    add_for_each_set(tests, scatter_writes_its_rows_and_no_others);
    add_for_each_set(tests, a_sparse_step_follows_the_formula_and_moves_no_other_weight);
    add_for_each_set(tests, rating_steps_follow_the_formula_in_order);
    return tests;
}
