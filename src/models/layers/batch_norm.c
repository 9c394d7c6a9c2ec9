/* Batch normalisation (Ioffe and Szegedy). Each column is standardised over the batch's rows:
 *
 *     z = (x - mean) / sqrt(variance + epsilon)        y = gain z + bias
 *     dx = gain (dy - mean of dy - z mean of (dy z)) / sqrt(variance + epsilon)
 *
 * The bias is the one that the affine layer below would have added, in vain. Outside training, and
 * for a batch of one row, which has no variance, the mean and the variance are running averages. */
#include "kernels/per_isa.h"
#include "models/layers/layer.h"

#include <math.h>
#include <string.h>

#define EPSILON 1e-5
#define STRIP 64 /* columns whose constants are worked out together */

/* Some columns of a pass's rows. */
struct strip {
    size_t rows;
    size_t columns;
    size_t stride;
    float *values;   /* x, or on the way back dy */
    float *standard; /* z */

    double *sums;         /* of the values */
    double *product_sums; /* of x x, or of dy z */

    float mean[STRIP]; /* of the values */
    float inverse_deviation[STRIP];
    float gain[STRIP];
    float bias[STRIP];
    float mean_product[STRIP]; /* of dy z */
};

static bool uses_batch(const struct pass *pass)
{
    return pass->batch_rows > 1;
}

static void aim(struct strip *strip, const struct pass *pass, const struct layer *layer,
                enum direction direction, struct range columns)
{
    float *values =
        direction == FORWARD ? pass_outputs(pass, layer->depth) : pass_deltas(pass, layer->depth);

    strip->rows = pass->count;
    strip->columns = columns.count;
    strip->stride = pass->model->widths[layer->depth + 1];
    strip->values = values + columns.first;
    strip->standard = pass_kept(pass, layer) + columns.first;
    strip->sums = pass_column_sums(pass, layer->depth, direction) + columns.first;
    strip->product_sums = strip->sums + strip->stride;
}

/* In the order of the rows, and in doubles, so that the variance survives a large mean. */
ELEMENTWISE void add_up(const struct strip *strip)
{
    double *sums = strip->sums;
    double *product_sums = strip->product_sums;

    for (size_t row = 0; row < strip->rows; row++) {
        const float *values = strip->values + row * strip->stride;
        const float *factors = strip->standard + row * strip->stride;

#pragma omp simd
        for (size_t k = 0; k < strip->columns; k++) {
            sums[k] += values[k];
            product_sums[k] += (double)values[k] * factors[k];
        }
    }
}

COMPILE_PER_ISA(add_up, const struct strip *)

static void survey(const struct pass *pass, const struct layer *layer, enum direction direction,
                   struct range columns)
{
    static void (*const loops[ISA_COUNT])(const struct strip *) = PER_ISA(add_up);
    struct strip strip;

    aim(&strip, pass, layer, direction, columns);
    if (direction == FORWARD) {
        strip.standard = strip.values; /* which makes the products squares */
    }
    memset(strip.sums, 0, columns.count * sizeof *strip.sums);
    memset(strip.product_sums, 0, columns.count * sizeof *strip.sums);
    loops[pass->kernels->isa](&strip);
}

struct moments {
    double mean;
    double variance;
};

static struct moments batch_moments(const struct pass *pass, size_t depth, size_t column)
{
    const double *sums = pass_column_sums(pass, depth, FORWARD) + column;
    const double share = 1 / (double)pass->batch_rows;
    const double mean = share * sums[0];
    const double variance = share * sums[pass->model->widths[depth + 1]] - mean * mean;

    return (struct moments){mean, variance < 0 ? 0 : variance};
}

/* Workers that merge their copies can take a running variance just below zero. */
static float inverse_deviation(float variance)
{
    return 1 / sqrtf((variance < 0 ? 0 : variance) + (float)EPSILON);
}

static void read_tensor(const struct pass *pass, size_t depth, enum tensor_role role,
                        struct range columns, float *values)
{
    const size_t offset = layer_tensor(pass->model, depth, role)->offset;

    pass->kernels->copy(columns.count, pass->weights + offset + columns.first, values);
}

static void find_constants(struct strip *strip, const struct pass *pass, size_t depth,
                           struct range columns)
{
    float variance[STRIP];

    read_tensor(pass, depth, TENSOR_GAIN, columns, strip->gain);
    read_tensor(pass, depth, TENSOR_BIAS, columns, strip->bias);
    if (uses_batch(pass)) {
        for (size_t k = 0; k < columns.count; k++) {
            const struct moments moments = batch_moments(pass, depth, columns.first + k);

            strip->mean[k] = (float)moments.mean;
            variance[k] = (float)moments.variance;
        }
    } else {
        read_tensor(pass, depth, TENSOR_MEAN, columns, strip->mean);
        read_tensor(pass, depth, TENSOR_VARIANCE, columns, variance);
    }

#pragma omp simd
    for (size_t k = 0; k < columns.count; k++) {
        strip->inverse_deviation[k] = inverse_deviation(variance[k]);
    }
}

ELEMENTWISE void normalize(const struct strip *strip)
{
    for (size_t row = 0; row < strip->rows; row++) {
        float *values = strip->values + row * strip->stride;
        float *standard = strip->standard + row * strip->stride;

#pragma omp simd
        for (size_t k = 0; k < strip->columns; k++) {
            standard[k] = (values[k] - strip->mean[k]) * strip->inverse_deviation[k];
            values[k] = strip->gain[k] * standard[k] + strip->bias[k];
        }
    }
}

ELEMENTWISE void project_deltas(const struct strip *strip)
{
    for (size_t row = 0; row < strip->rows; row++) {
        float *deltas = strip->values + row * strip->stride;
        const float *standard = strip->standard + row * strip->stride;

#pragma omp simd
        for (size_t k = 0; k < strip->columns; k++) {
            deltas[k] = strip->gain[k] * strip->inverse_deviation[k] *
                        (deltas[k] - strip->mean[k] - standard[k] * strip->mean_product[k]);
        }
    }
}

COMPILE_PER_ISA(normalize, const struct strip *)
COMPILE_PER_ISA(project_deltas, const struct strip *)

static void forward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    static void (*const loops[ISA_COUNT])(const struct strip *) = PER_ISA(normalize);
    struct strip strip;

    for (size_t done = 0; done < columns.count; done += STRIP) {
        const struct range part = {columns.first + done, smaller(STRIP, columns.count - done)};

        aim(&strip, pass, layer, FORWARD, part);
        find_constants(&strip, pass, layer->depth, part);
        loops[pass->kernels->isa](&strip);
    }
}

static void backward(const struct pass *pass, const struct layer *layer, struct range columns)
{
    static void (*const loops[ISA_COUNT])(const struct strip *) = PER_ISA(project_deltas);
    const double share = uses_batch(pass) ? 1 / (double)pass->batch_rows : 0;
    struct strip strip;

    for (size_t done = 0; done < columns.count; done += STRIP) {
        const struct range part = {columns.first + done, smaller(STRIP, columns.count - done)};

        aim(&strip, pass, layer, BACKWARD, part);
        find_constants(&strip, pass, layer->depth, part);
        for (size_t k = 0; k < part.count; k++) {
            strip.mean[k] = (float)(share * strip.sums[k]);
            strip.mean_product[k] = (float)(share * strip.product_sums[k]);
        }
        loops[pass->kernels->isa](&strip);
    }
}

/* Over the whole batch. For a statistic it is the rows times an unbiased estimate. */
static double batch_sum(const struct pass *pass, const struct tensor *tensor, size_t column)
{
    const double *delta_sums = pass_column_sums(pass, tensor->layer, BACKWARD);
    const double rows = (double)pass->batch_rows;

    if (!is_statistic(tensor)) {
        return delta_sums[tensor->role == TENSOR_GAIN ? tensor->width + column : column];
    }
    if (!uses_batch(pass)) {
        return 0;
    }

    const struct moments moments = batch_moments(pass, tensor->layer, column);

    return rows *
           (tensor->role == TENSOR_MEAN ? moments.mean : moments.variance * rows / (rows - 1));
}

/* The surveys have added up the rows of all ranks, so each rank gives only its share. */
static void accumulate(const struct pass *pass, size_t count, const struct tile *tile,
                       const float *start, float *sums)
{
    const double share = is_training(pass) ? (double)count / (double)pass->batch_rows : 1;

    for (size_t k = 0; k < tile->columns.count; k++) {
        const double sum = batch_sum(pass, tile->tensor, tile->columns.first + k);

        sums[k] = (start != NULL ? start[k] : 0) + (float)(share * sum);
    }
}

static float *values_of(const struct model *model, size_t depth, enum tensor_role role)
{
    return model->parameters + layer_tensor(model, depth, role)->offset;
}

static void start(struct model *model, size_t depth)
{
    for (size_t k = 0; k < model->widths[depth + 1]; k++) {
        values_of(model, depth, TENSOR_GAIN)[k] = 1;
        values_of(model, depth, TENSOR_VARIANCE)[k] = 1;
    }
}

/* With the running averages the layer is affine:    W <- W f        bias <- bias - mean f */
static void fold(struct model *model, size_t depth)
{
    const size_t width = model->widths[depth + 1];
    const float *mean = values_of(model, depth, TENSOR_MEAN);
    const float *variance = values_of(model, depth, TENSOR_VARIANCE);
    float *factors = values_of(model, depth, TENSOR_GAIN);
    float *bias = values_of(model, depth, TENSOR_BIAS);
    float *weights = values_of(model, depth, TENSOR_WEIGHTS);

    for (size_t k = 0; k < width; k++) {
        factors[k] *= inverse_deviation(variance[k]);
        bias[k] -= mean[k] * factors[k];
    }
    for (size_t row = 0; row < model->widths[depth]; row++) {
        for (size_t k = 0; k < width; k++) {
            weights[row * width + k] *= factors[k];
        }
    }
}

const struct layer_kind drove_batch_norm = {
    .name = "batch-norm",
    .keeps_units = true,
    .forward = forward,
    .backward = backward,
    .survey = survey,
    .accumulate = accumulate,
    .start = start,
    .fold = fold,
};
