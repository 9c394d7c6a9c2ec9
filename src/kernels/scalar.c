/* The reference kernels: what each one computes, in plain C that runs anywhere. */
#include "kernels/float_bits.h"
#include "kernels/racy.h"
#include "kernels/sets.h"

#include <math.h>
#include <string.h>

/* right[step][column] is at step * depth_stride + column * column_stride. */
static void multiply_strided(const struct product *product, size_t depth_stride,
                             size_t column_stride)
{
    for (size_t row = 0; row < product->rows; row++) {
        const float *left = product->left + row * product->left_row_stride;
        float *sums = product->result + row * product->result_stride;

        for (size_t column = 0; column < product->columns; column++) {
            const size_t at = row * product->start_stride + column;

            sums[column] = product->start != NULL ? racy_load(&product->start[at]) : 0;
        }

        for (size_t step = 0; step < product->depth; step++) {
            const float factor = left[step * product->left_depth_stride];
            const float *right = product->right + step * depth_stride;

            for (size_t column = 0; column < product->columns; column++) {
                sums[column] += factor * racy_load(&right[column * column_stride]);
            }
        }
    }
}

static void multiply(const struct product *product)
{
    multiply_strided(product, product->right_stride, 1);
}

static void multiply_transposed(const struct product *product)
{
    multiply_strided(product, 1, product->right_stride);
}

static float dot(size_t count, const float *a, const float *b)
{
    float sum = 0;

    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

static void add_scaled(size_t count, float factor, const float *terms, float *sums)
{
    for (size_t i = 0; i < count; i++) {
        sums[i] += factor * terms[i];
    }
}

static void exp_each(size_t count, float *values)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = expf(values[i]);
    }
}

static void tanh_each(size_t count, float *values)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = tanhf(values[i]);
    }
}

static void widen(size_t count, const uint8_t *bytes, float *values)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)bytes[i] / 255;
    }
}

static void copy(size_t count, const float *from, float *to)
{
    for (size_t i = 0; i < count; i++) {
        racy_store(&to[i], racy_load(&from[i]));
    }
}

/* Adding just under half of the last kept bit, and that bit itself, sends a tie to the even side.
 */
static float nearest_bfloat16(float value)
{
    uint32_t bits = 0;

    memcpy(&bits, &value, sizeof bits);
    if (isnan(value)) {
        bits |= FLOAT_QUIET_BIT;
    } else if ((bits & FLOAT_EXPONENT_BITS) == 0) {
        bits &= FLOAT_SIGN_BIT;
    } else {
        bits += 0x7FFF + (bits >> 16 & 1);
    }
    bits &= BFLOAT16_BITS;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

static void round_to_bfloat16(size_t count, const float *from, float *to)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = nearest_bfloat16(racy_load(&from[i]));
    }
}

static void sparse_multiply(const struct sparse_row *row, const struct embedding *embedding,
                            float *sums)
{
    for (size_t entry = 0; entry < row->count; entry++) {
        const float *weights = embedding_row(embedding, row->columns[entry]);

        for (size_t i = 0; i < embedding->width; i++) {
            sums[i] += row->values[entry] * racy_load(&weights[i]);
        }
    }
}

static void gather(const struct embedding *embedding, size_t count, const uint32_t *rows,
                   float *packed)
{
    for (size_t i = 0; i < count; i++) {
        copy(embedding->width, embedding_row(embedding, rows[i]), packed + i * embedding->width);
    }
}

static void scatter(const struct embedding *embedding, size_t count, const uint32_t *rows,
                    const float *packed)
{
    for (size_t i = 0; i < count; i++) {
        copy(embedding->width, packed + i * embedding->width, embedding_row(embedding, rows[i]));
    }
}

static size_t pick(const struct sparse_row *row, struct range columns, const struct lists *lists)
{
    size_t found = 0;

    for (size_t i = 0; i < row->count; i++) {
        if (row->columns[i] - columns.first < columns.count) {
            lists->columns[found] = row->columns[i];
            lists->values[found++] = row->values[i];
        }
    }
    return found;
}

/* Each entry is written to both lists, so that nothing branches on its column. */
static size_t split(const struct sparse_row *row, uint32_t boundary, const struct lists *below,
                    const struct lists *rest)
{
    size_t found = 0;

    for (size_t i = 0; i < row->count; i++) {
        const uint32_t column = row->columns[i];

        below->columns[found] = rest->columns[i - found] = column;
        below->values[found] = rest->values[i - found] = row->values[i];
        found += column < boundary;
    }
    return found;
}

static float step_sparse(const struct sparse_step *given)
{
    const struct sparse_step step = *given;
    float squares = 0;

    for (size_t i = 0; i < step.row.count; i++) {
        const uint32_t column = step.row.columns[i];
        const float wanted = step.shrink * column_penalty(&step, column);
        const float shrink = wanted < step.most_shrink ? wanted : step.most_shrink;
        float *weight = look_up(step.weights, column, 1);
        const float old = racy_load(weight);
        const float change = step.pull * step.row.values[i] - shrink * old;

        racy_store(weight, old + column_share(&step, column) * change);
        squares += change * change;
    }
    return squares;
}

static size_t sweep(float *cells, struct range columns, const struct lists *lists)
{
    size_t found = 0;

    for (size_t column = columns.first; column < columns.first + columns.count; column++) {
        float *cell = cells + 2 * column;

        if (cell[1] != 0) {
            lists->columns[found] = (uint32_t)column;
            lists->values[found] = cell[0];
            lists->hits[found++] = cell[1];
            cell[0] = cell[1] = 0;
        }
    }
    return found;
}

/* Returns the error before the step. */
static float step_rating(const struct rating_steps *steps, size_t rank, float target, float *user,
                         float *item)
{
    float error = racy_load(&user[rank]) + racy_load(&item[rank]) - target;

    for (size_t i = 0; i < rank; i++) {
        error += racy_load(&user[i]) * racy_load(&item[i]);
    }

    for (size_t i = 0; i <= rank; i++) {
        const float p = racy_load(&user[i]);
        const float q = racy_load(&item[i]);
        const bool is_bias = i == rank;

        racy_store(&user[i], p - steps->rate * (error * (is_bias ? 1 : q) + steps->l2 * p));
        racy_store(&item[i], q - steps->rate * (error * (is_bias ? 1 : p) + steps->l2 * q));
    }
    return error;
}

static float step_ratings(const struct rating_steps *steps, const struct embedding *embedding)
{
    float squares = 0;

    for (size_t i = 0; i < steps->count; i++) {
        float *user = embedding_row(embedding, steps->pairs[2 * i]);
        float *item = embedding_row(embedding, steps->pairs[2 * i + 1]);
        const float error = step_rating(steps, embedding->width - 1, steps->targets[i], user, item);

        squares += error * error;
    }
    return squares / 2;
}

const struct kernels drove_scalar_kernels = {
    .name = "scalar",
    .isa = ISA_SCALAR,
    .multiply = multiply,
    .multiply_transposed = multiply_transposed,
    .dot = dot,
    .add_scaled = add_scaled,
    .exp = exp_each,
    .tanh = tanh_each,
    .widen = widen,
    .copy = copy,
    .round_to_bfloat16 = round_to_bfloat16,
    .sparse_multiply = sparse_multiply,
    .gather = gather,
    .scatter = scatter,
    .pick = pick,
    .split = split,
    .step_sparse = step_sparse,
    .sweep = sweep,
    .step_ratings = step_ratings,
};
