#include "data/scaling.h"

#include "data/row_reader.h"

#include <float.h>
#include <math.h>

/* Sparse rows whose typical length lies in this band suit the default rates as they are. */
#define SHORTEST_PLAIN_ROW 0.5
#define LONGEST_PLAIN_ROW 16.0
#define WANTED_ROW_LENGTH 4.0
#define LENGTH_SAMPLE_ROWS 256

/* One number a feature. A left-out entry counts as a zero, and a missing one not at all. */
struct moments {
    double *counts;
    double *means;
    double *squares; /* the sum of squared distances from the mean */
    double *largest; /* magnitude */
};

static void find_means(struct moments *moments, const struct row_reader *reader,
                       const struct ranks *ranks)
{
    const struct view *view = reader->view;
    const size_t features = view->data->schema.features;

    for (size_t j = 0; j < features; j++) {
        moments->counts[j] = (double)view->count;
    }
    for (size_t position = 0; position < view->count; position++) {
        const struct sparse_row row = drove_read_row(reader, view_row(view, position));

        for (size_t i = 0; i < row.count; i++) {
            const uint32_t j = row.columns[i];

            if (isnan(row.values[i])) {
                moments->counts[j]--;
            } else {
                moments->means[j] += row.values[i];
                moments->largest[j] = fmax(moments->largest[j], fabsf(row.values[i]));
            }
        }
    }

    sum_over_ranks(ranks, moments->counts, features, SUM_DOUBLES);
    sum_over_ranks(ranks, moments->means, features, SUM_DOUBLES);
    sum_over_ranks(ranks, moments->largest, features, LARGEST_OF_DOUBLES);
    for (size_t j = 0; j < features; j++) {
        moments->means[j] /= fmax(moments->counts[j], 1);
    }
}

/* A second pass, since E[x^2] - E[x]^2 would lose the spread of a column such as a timestamp. */
static void find_squares(struct moments *moments, double *left_out, const struct row_reader *reader,
                         const struct ranks *ranks)
{
    const struct view *view = reader->view;
    const size_t features = view->data->schema.features;

    for (size_t j = 0; j < features; j++) {
        left_out[j] = (double)view->count;
    }
    for (size_t position = 0; position < view->count; position++) {
        const struct sparse_row row = drove_read_row(reader, view_row(view, position));

        for (size_t i = 0; i < row.count; i++) {
            const uint32_t j = row.columns[i];
            const double distance = isnan(row.values[i]) ? 0 : row.values[i] - moments->means[j];

            moments->squares[j] += distance * distance;
            left_out[j]--;
        }
    }
    for (size_t j = 0; j < features; j++) {
        moments->squares[j] += left_out[j] * moments->means[j] * moments->means[j];
    }
    sum_over_ranks(ranks, moments->squares, features, SUM_DOUBLES);
}

static float inverse_or_one(double size)
{
    return size >= FLT_MIN ? (float)(1 / size) : 1;
}

static void scale_features(struct scaling *scaling, enum scale_method method,
                           const struct moments *moments, struct range features, bool may_shift)
{
    for (size_t j = features.first; j < features.first + features.count; j++) {
        const double deviation = sqrt(moments->squares[j] / fmax(moments->counts[j], 1));

        scaling->fill[j] = (float)moments->means[j];
        scaling->shift[j] = method == SCALE_STANDARD && may_shift ? (float)moments->means[j] : 0;
        scaling->scale[j] = 1;
        if (method == SCALE_STANDARD && deviation > 0) {
            scaling->scale[j] = inverse_or_one(deviation);
        } else if (method != SCALE_NONE) {
            scaling->scale[j] = inverse_or_one(moments->largest[j]);
        }
    }
}

/* A table's categories stay 0 or 1: dividing by a rare one's deviation would make it shout. */
static void scale_all_features(struct scaling *scaling, enum scale_method method,
                               const struct moments *moments, const struct dataset *data)
{
    const struct schema *schema = &data->schema;
    const struct range all = {0, schema->features};

    if (schema->source != SOURCE_TABLE) {
        scale_features(scaling, method, moments, all, data->rows.layout != LAYOUT_SPARSE);
        return;
    }

    scale_features(scaling, SCALE_NONE, moments, all, false);
    for (size_t c = 0; c < schema->column_count; c++) {
        if (schema->columns[c].kind == COLUMN_NUMBER) {
            scale_features(scaling, method, moments,
                           (struct range){schema->columns[c].first_feature, 1}, true);
        }
    }
}

static bool take_arrays(struct scaling *scaling, size_t features, drove_error *error)
{
    scaling->shift = drove_allocate(features, sizeof(float), error);
    scaling->scale = drove_allocate(features, sizeof(float), error);
    scaling->fill = drove_allocate(features, sizeof(float), error);
    return scaling->shift != NULL && scaling->scale != NULL && scaling->fill != NULL;
}

static bool fit_each_feature(struct scaling *scaling, enum scale_method method,
                             const struct view *view, const struct ranks *ranks, struct pool *pool)
{
    const size_t features = view->data->schema.features;
    struct moments moments = {
        .counts = drove_pool_take_zeroed(pool, features, sizeof(double)),
        .means = drove_pool_take_zeroed(pool, features, sizeof(double)),
        .squares = drove_pool_take_zeroed(pool, features, sizeof(double)),
        .largest = drove_pool_take_zeroed(pool, features, sizeof(double)),
    };
    double *left_out = drove_pool_take(pool, features, sizeof(double));
    struct row_reader reader;
    const bool ready =
        drove_row_reader_open(&reader, view, pool) && take_arrays(scaling, features, pool->error);

    if (!ranks_agree(ranks, ready, pool->error)) {
        return false;
    }
    find_means(&moments, &reader, ranks);
    if (method == SCALE_STANDARD) {
        find_squares(&moments, left_out, &reader, ranks);
    }
    scale_all_features(scaling, method, &moments, view->data);
    return true;
}

/* By its place in the whole file, so that a checkpoint's factor is found again on other ranks. */
static bool is_sampled(const struct view *view, size_t row, size_t total, const struct ranks *ranks)
{
    const size_t place = view->data->sharded ? row * rank_count(ranks) + rank_index(ranks) : row;

    return random_below(FOR_SAMPLES, place, total) < LENGTH_SAMPLE_ROWS;
}

/* The typical length is the geometric mean, which a few wild rows cannot drag far. The factor is a
 * power of two, so that applying it rounds nothing. */
static float fit_factor(const struct view *view, const struct ranks *ranks)
{
    int64_t total = (int64_t)view->count;
    double logs_and_count[2] = {0, 0};

    sum_over_ranks(ranks, &total, 1, SUM_INT64S);
    for (size_t position = 0; position < view->count; position++) {
        if (!is_sampled(view, view_row(view, position), (size_t)total, ranks)) {
            continue;
        }

        const struct sparse_row row = drove_view_sparse(view, view_row(view, position), NULL);
        double square = 0;

        for (size_t entry = 0; entry < row.count; entry++) {
            square += (double)row.values[entry] * row.values[entry];
        }
        if (square > 0) {
            logs_and_count[0] += log2(square) / 2;
            logs_and_count[1]++;
        }
    }
    sum_over_ranks(ranks, logs_and_count, 2, SUM_DOUBLES);

    const double length = exp2(logs_and_count[0] / fmax(logs_and_count[1], 1));

    if (length >= SHORTEST_PLAIN_ROW && length <= LONGEST_PLAIN_ROW) {
        return 1;
    }
    return (float)exp2(fmin(fmax(round(log2(WANTED_ROW_LENGTH / length)), -120), 120));
}

static void fit_target(struct scaling *scaling, const struct view *view, const struct ranks *ranks)
{
    const float *targets = view->data->rows.targets;
    double sum_and_count[2] = {0, (double)view->count};
    double squares = 0;

    for (size_t position = 0; position < view->count; position++) {
        sum_and_count[0] += targets[view_row(view, position)];
    }
    sum_over_ranks(ranks, sum_and_count, 2, SUM_DOUBLES);

    const double mean = sum_and_count[0] / sum_and_count[1];

    for (size_t position = 0; position < view->count; position++) {
        const double distance = targets[view_row(view, position)] - mean;

        squares += distance * distance;
    }
    sum_over_ranks(ranks, &squares, 1, SUM_DOUBLES);

    const double deviation = sqrt(squares / sum_and_count[1]);

    scaling->target_shift = (float)mean;
    scaling->target_scale = deviation >= FLT_MIN ? (float)deviation : 1;
}

/* Words and crosses stay as they are, and are too many to carry a scale of 1 each for nothing. */
static bool has_nothing_to_scale(const struct schema *schema)
{
    for (size_t c = 0; c < schema->column_count; c++) {
        if (schema->columns[c].kind == COLUMN_NUMBER) {
            return false;
        }
    }
    return derives_features(&schema->derived);
}

bool drove_scaling_fit(struct scaling *scaling, enum scale_method method, const struct view *view,
                       const struct ranks *ranks, drove_error *error)
{
    const enum layout layout = view->data->rows.layout;
    const bool is_table = view->data->schema.source == SOURCE_TABLE;
    struct pool pool = {.error = error};
    struct view raw = *view;
    bool fitted = true;

    raw.scaling = *scaling = NO_SCALING;
    if (method != SCALE_NONE && view->data->schema.task == TASK_REGRESS) {
        fit_target(scaling, &raw, ranks);
    }
    if (has_nothing_to_scale(&view->data->schema)) {
        return true;
    }
    if (method == SCALE_AUTO && (is_table || layout == LAYOUT_DENSE)) {
        method = SCALE_STANDARD;
    }

    if (method == SCALE_AUTO && layout == LAYOUT_SPARSE) {
        scaling->factor = fit_factor(&raw, ranks);
    } else if (layout != LAYOUT_PAIRS && method != SCALE_AUTO &&
               (method != SCALE_NONE || is_table)) { /* a table's gaps are filled regardless */
        fitted = fit_each_feature(scaling, method, &raw, ranks, &pool);
    }

    drove_pool_free(&pool);
    if (!fitted) {
        drove_scaling_free(scaling);
    }
    return fitted;
}

bool drove_scaling_copy(struct scaling *copy, const struct scaling *scaling, size_t features,
                        drove_error *error)
{
    *copy = *scaling;
    if (scaling->scale == NULL) {
        return true;
    }

    copy->shift = drove_duplicate(scaling->shift, features, sizeof(float), error);
    copy->scale = drove_duplicate(scaling->scale, features, sizeof(float), error);
    copy->fill = drove_duplicate(scaling->fill, features, sizeof(float), error);
    if (copy->shift == NULL || copy->scale == NULL || copy->fill == NULL) {
        drove_scaling_free(copy);
        return false;
    }
    return true;
}

void drove_scaling_free(struct scaling *scaling)
{
    free(scaling->shift);
    free(scaling->scale);
    free(scaling->fill);
    *scaling = (struct scaling){0};
}
