#include "data/scaling.h"

#include "data/row_sums.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Sparse rows whose typical length lies in this band suit the default rates as they are. */
#define SHORTEST_PLAIN_ROW 0.5
#define LONGEST_PLAIN_ROW 16.0
#define WANTED_ROW_LENGTH 4.0
#define LENGTH_SAMPLE_ROWS 256

/* What all steps of one fit share. */
struct fit {
    struct view raw; /* unscaled */
    size_t threads;
    const struct ranks *ranks;
    drove_error *error;
};

/* One number a feature. A left-out entry counts as a zero, and a missing one not at all. */
struct moments {
    double *counts;
    double *means;
    double *squares; /* the sum of squared distances from the mean */
    double *largest; /* magnitude */
};

/* A row of weight 0 is as good as absent. */
static bool counts_in_fit(const struct view *view, size_t row)
{
    const float *weights = view->data->rows.weights;

    return weights == NULL || weights[row] > 0;
}

static bool sum_rows(const struct fit *fit, struct row_sum sum, double *results)
{
    return drove_sum_rows(&sum, &fit->raw, fit->threads, fit->ranks, results, fit->error);
}

static inline void add_value(const struct moments *sums, size_t feature, double value)
{
    const double largest = sums->largest[feature];

    sums->counts[feature] -= isnan(value) ? 1.0 : 0.0;
    sums->means[feature] += isnan(value) ? 0 : value;
    sums->largest[feature] = fabs(value) > largest ? fabs(value) : largest;
}

static inline void add_square(const struct moments *sums, size_t feature, double distance)
{
    sums->squares[feature] += isnan(distance) ? 0 : distance * distance;
    sums->counts[feature] += isnan(distance) ? 0.0 : 1.0;
}

/* Results: the counts, the sums and the largest magnitudes. */
static void add_values(const void *context, const struct row_reader *reader, struct range positions,
                       double *results)
{
    const struct view *view = reader->view;
    const size_t features = view->data->schema.features;
    const struct moments sums = {
        .counts = results, .means = results + features, .largest = results + 2 * features};
    double rows = 0;

    (void)context;
    for (size_t position = positions.first; position < positions.first + positions.count;
         position++) {
        if (!counts_in_fit(view, view_row(view, position))) {
            continue;
        }

        const struct sparse_row row = drove_read_row(reader, view_row(view, position));

        rows++;
        if (has_whole_rows(view)) {
#pragma omp simd
            for (size_t j = 0; j < row.count; j++) {
                add_value(&sums, j, row.values[j]);
            }
            continue;
        }
        for (size_t i = 0; i < row.count; i++) {
            add_value(&sums, row.columns[i], row.values[i]);
        }
    }
    for (size_t j = 0; j < features; j++) {
        sums.counts[j] += rows;
    }
}

/* A second pass, since E[x^2] - E[x]^2 would lose the spread of a column such as a timestamp.
 * Results: the squared distances from the means, and how many stored numbers they are of. */
static void add_squares(const void *context, const struct row_reader *reader,
                        struct range positions, double *results)
{
    const struct view *view = reader->view;
    const double *means = context;
    const struct moments sums = {.squares = results,
                                 .counts = results + view->data->schema.features};

    for (size_t position = positions.first; position < positions.first + positions.count;
         position++) {
        if (!counts_in_fit(view, view_row(view, position))) {
            continue;
        }

        const struct sparse_row row = drove_read_row(reader, view_row(view, position));

        if (has_whole_rows(view)) {
#pragma omp simd
            for (size_t j = 0; j < row.count; j++) {
                add_square(&sums, j, row.values[j] - means[j]);
            }
            continue;
        }
        for (size_t i = 0; i < row.count; i++) {
            add_square(&sums, row.columns[i], row.values[i] - means[row.columns[i]]);
        }
    }
}

/* `room` holds five numbers a feature. */
static bool find_moments(struct moments *moments, const struct fit *fit, bool with_squares,
                         double *room)
{
    const size_t features = fit->raw.data->schema.features;
    const double *stored = room + 4 * features;

    *moments = (struct moments){
        .counts = room,
        .means = room + features,
        .largest = room + 2 * features,
        .squares = room + 3 * features,
    };

    const struct row_sum values = {
        .sums = 2 * features, .maxima = features, .reads_rows = true, .add = add_values};
    const struct row_sum squares = {
        .sums = 2 * features, .reads_rows = true, .add = add_squares, .context = moments->means};

    if (!sum_rows(fit, values, moments->counts)) {
        return false;
    }
    for (size_t j = 0; j < features; j++) {
        moments->means[j] /= fmax(moments->counts[j], 1);
    }
    if (with_squares && !sum_rows(fit, squares, moments->squares)) {
        return false;
    }
    for (size_t j = 0; with_squares && j < features; j++) {
        const double left_out = moments->counts[j] - stored[j];

        moments->squares[j] += left_out * moments->means[j] * moments->means[j];
    }
    return true;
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
                             const struct fit *fit)
{
    const size_t features = fit->raw.data->schema.features;
    double *room = drove_allocate(5 * features, sizeof *room, fit->error);
    const bool ready = room != NULL && take_arrays(scaling, features, fit->error);
    struct moments moments;
    const bool done = ranks_agree(fit->ranks, ready, fit->error) &&
                      find_moments(&moments, fit, method == SCALE_STANDARD, room);

    if (done) {
        scale_all_features(scaling, method, &moments, fit->raw.data);
    }
    free(room);
    return done;
}

struct length_sample {
    const struct ranks *ranks;
    size_t total_rows;
};

/* By its place in the whole file, so that a checkpoint's factor is found again on other ranks. */
static bool is_sampled(const struct length_sample *sample, const struct view *view, size_t row)
{
    const struct ranks *ranks = sample->ranks;
    const size_t place = view->data->sharded ? row * rank_count(ranks) + rank_index(ranks) : row;

    return random_below(FOR_SAMPLES, place, sample->total_rows) < LENGTH_SAMPLE_ROWS;
}

/* Results: the sum of the logarithms of the sampled rows' lengths, and their count. */
static void add_log_lengths(const void *context, const struct row_reader *reader,
                            struct range positions, double *results)
{
    const struct view *view = reader->view;

    for (size_t position = positions.first; position < positions.first + positions.count;
         position++) {
        const size_t number = view_row(view, position);

        if (!is_sampled(context, view, number) || !counts_in_fit(view, number)) {
            continue;
        }

        const struct sparse_row row = stored_row(&view->data->rows, number);
        double square = 0;

        for (size_t entry = 0; entry < row.count; entry++) {
            square += (double)row.values[entry] * row.values[entry];
        }
        if (square > 0) {
            results[0] += log2(square) / 2;
            results[1]++;
        }
    }
}

/* The typical length is the geometric mean, which a few wild rows cannot drag far. The factor is a
 * power of two, so that applying it rounds nothing. */
static bool fit_factor(struct scaling *scaling, const struct fit *fit)
{
    int64_t total = (int64_t)fit->raw.count;
    double logs_and_count[2];

    sum_over_ranks(fit->ranks, &total, 1, SUM_INT64S);

    const struct length_sample sample = {fit->ranks, (size_t)total};

    if (!sum_rows(fit, (struct row_sum){.sums = 2, .add = add_log_lengths, .context = &sample},
                  logs_and_count)) {
        return false;
    }

    const double length = exp2(logs_and_count[0] / fmax(logs_and_count[1], 1));

    if (length < SHORTEST_PLAIN_ROW || length > LONGEST_PLAIN_ROW) {
        scaling->factor =
            (float)exp2(fmin(fmax(round(log2(WANTED_ROW_LENGTH / length)), -120), 120));
    }
    return true;
}

/* Results: the count, and the sums of the targets' distances from a centre and of their squares. */
static void add_targets(const void *context, const struct row_reader *reader,
                        struct range positions, double *results)
{
    const struct view *view = reader->view;
    const double centre = *(const double *)context;
    double sums[3] = {0};

    for (size_t position = positions.first; position < positions.first + positions.count;
         position++) {
        const size_t row = view_row(view, position);
        const double distance = view->data->rows.targets[row] - centre;

        if (counts_in_fit(view, row)) {
            sums[0]++;
            sums[1] += distance;
            sums[2] += distance * distance;
        }
    }
    memcpy(results, sums, sizeof sums);
}

static bool fit_target(struct scaling *scaling, const struct fit *fit)
{
    double mean = 0;
    double sums[3];
    const struct row_sum about_mean = {.sums = 3, .add = add_targets, .context = &mean};

    if (!sum_rows(fit, about_mean, sums)) {
        return false;
    }
    mean = sums[1] / fmax(sums[0], 1);
    if (!sum_rows(fit, about_mean, sums)) {
        return false;
    }

    const double deviation = sqrt(sums[2] / fmax(sums[0], 1));

    scaling->target_shift = (float)mean;
    scaling->target_scale = deviation >= FLT_MIN ? (float)deviation : 1;
    return true;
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

static bool fit_features(struct scaling *scaling, enum scale_method method, const struct fit *fit)
{
    const struct dataset *data = fit->raw.data;
    const enum layout layout = data->rows.layout;
    const bool is_table = data->schema.source == SOURCE_TABLE;

    if (layout == LAYOUT_PAIRS || has_nothing_to_scale(&data->schema)) {
        return true;
    }
    if (method == SCALE_AUTO && (is_table || layout == LAYOUT_DENSE)) {
        return fit_each_feature(scaling, SCALE_STANDARD, fit);
    }
    if (method == SCALE_AUTO) {
        return layout != LAYOUT_SPARSE || fit_factor(scaling, fit);
    }

    /* A table's gaps are filled even if it is not scaled. */
    return (method == SCALE_NONE && !is_table) || fit_each_feature(scaling, method, fit);
}

bool drove_scaling_fit(struct scaling *scaling, enum scale_method method, const struct view *view,
                       size_t threads, const struct ranks *ranks, drove_error *error)
{
    const bool scales_target = method != SCALE_NONE && view->data->schema.task == TASK_REGRESS;
    struct fit fit = {*view, threads, ranks, error};

    fit.raw.scaling = *scaling = NO_SCALING;
    if ((scales_target && !fit_target(scaling, &fit)) || !fit_features(scaling, method, &fit)) {
        drove_scaling_free(scaling);
        return false;
    }
    return true;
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
