#include "train/plan/data_checks.h"

#include <float.h>
#include <math.h>

#define SAMPLE_ROWS 256
#define LEAST_SAMPLE_ROWS 8
#define MOST_SUSPECTS 8

/* From here on a float cannot even count in ones. */
#define LEAST_ROUNDED ((float)(1 << FLT_MANT_DIG))

/* Numbers that span fewer of a float's steps than this have lost most of their digits. */
#define FEWEST_STEPS 1000

struct extent {
    float least;
    float greatest;
    size_t count;
};

static void widen(struct extent *extent, float value)
{
    extent->least = extent->count == 0 ? value : fminf(extent->least, value);
    extent->greatest = extent->count == 0 ? value : fmaxf(extent->greatest, value);
    extent->count++;
}

static bool is_coarse(struct extent extent)
{
    const float distance = fmaxf(extent.least, -extent.greatest);

    return extent.count >= LEAST_SAMPLE_ROWS && distance > LEAST_ROUNDED &&
           extent.greatest - extent.least < FEWEST_STEPS * FLT_EPSILON * distance;
}

/* The stored values of a row, of which a dense one has no columns. */
static struct sparse_row stored_values(const struct view *view, size_t row)
{
    const struct dataset *data = view->data;

    if (data->rows.layout == LAYOUT_SPARSE) {
        return stored_row(&data->rows, row);
    }
    return (struct sparse_row){data->schema.features, NULL,
                               data->rows.values + row * data->schema.features};
}

static struct extent sample_extent(const struct view *view, size_t feature)
{
    const size_t count = smaller(view->count, SAMPLE_ROWS);
    struct extent extent = {0};

    for (size_t i = 0; i < count; i++) {
        const struct sparse_row row = stored_values(view, view_sample(view, i, count));
        size_t entry = row.columns == NULL ? feature : 0;

        while (row.columns != NULL && entry < row.count && row.columns[entry] != feature) {
            entry++;
        }
        if (entry < row.count) {
            widen(&extent, row.values[entry]);
        }
    }
    return extent;
}

/* A table's offsets are taken out as it is read, but other formats' are not. */
static void warn_of_rounded_features(const struct view *view, const struct warnings *warnings)
{
    const struct dataset *data = view->data;
    size_t suspects = 0;

    if (view->count == 0 || data->rows.values == NULL || data->schema.source == SOURCE_TABLE) {
        return;
    }

    const struct sparse_row first = stored_values(view, view_row(view, 0));

    for (size_t entry = 0; entry < first.count && suspects < MOST_SUSPECTS; entry++) {
        const size_t feature = first.columns != NULL ? first.columns[entry] : entry;
        const bool is_suspect = fabsf(first.values[entry]) > LEAST_ROUNDED;
        char name[64];

        suspects += is_suspect;
        if (is_suspect && is_coarse(sample_extent(view, feature))) {
            drove_schema_feature_name(&data->schema, feature, name, sizeof name);
            drove_warn(warnings,
                       "feature %s stays so near %.7g that a float's seven digits lose how it "
                       "varies; subtract that from it, or give the data as a table",
                       name, first.values[entry]);
        }
    }
}

static struct extent sample_targets(const struct view *view)
{
    const size_t count = smaller(view->count, SAMPLE_ROWS);
    struct extent extent = {0};

    for (size_t i = 0; i < count; i++) {
        widen(&extent, view->data->rows.targets[view_sample(view, i, count)]);
    }
    return extent;
}

static bool has_one_target(const struct view *view, const struct ranks *ranks)
{
    const float *targets = view->data->rows.targets;
    double extremes[2] = {-INFINITY, -INFINITY}; /* the greatest target, and minus the least */

    for (size_t position = 0; position < view->count && extremes[0] <= -extremes[1]; position++) {
        extremes[0] = fmax(extremes[0], targets[view_row(view, position)]);
        extremes[1] = fmax(extremes[1], -targets[view_row(view, position)]);
    }
    sum_over_ranks(ranks, extremes, COUNT_OF(extremes), LARGEST_OF_DOUBLES);
    return extremes[0] == -extremes[1];
}

static void warn_of_targets(const struct view *view, const struct job *job)
{
    const struct schema *schema = &view->data->schema;
    const bool is_constant = has_one_target(view, job->ranks);
    const struct extent extent = sample_targets(view);

    if (is_coarse(extent)) {
        drove_warn(&job->warnings,
                   "the labels stay so near %.7g that a float's seven digits lose how they vary; "
                   "subtract that from them",
                   extent.least);
    } else if (is_constant && schema->source == SOURCE_RATINGS) {
        drove_warn(&job->warnings,
                   "every rating is %.7g, so the model can predict nothing else; for clicks or "
                   "purchases, give --implicit",
                   extent.least);
    } else if (is_constant) {
        drove_warn(&job->warnings, "every label is %.7g, so the model can predict nothing else",
                   extent.least + schema->target_offset);
    }
}

void drove_check_data(const struct problem *problem, const struct job *job)
{
    const struct view *view = &problem->training;

    warn_of_rounded_features(view, &job->warnings);
    if (view->data->schema.task == TASK_REGRESS && problem->profile.rows > 1) {
        warn_of_targets(view, job);
    }
}
