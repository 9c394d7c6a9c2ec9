#include "data/profile.h"

#include "data/row_sums.h"

/* Results: the rows, the entries, and the most in one row. */
static void add_lengths(const void *context, const struct row_reader *reader,
                        struct range positions, double *results)
{
    const struct view *view = reader->view;
    size_t entries = 0;
    size_t longest = 0;

    (void)context;
    for (size_t i = 0; i < positions.count; i++) {
        const size_t length = view_entries(view, view_row(view, positions.first + i));

        entries += length;
        longest = larger(longest, length);
    }
    results[0] = (double)positions.count;
    results[1] = (double)entries;
    results[2] = (double)longest;
}

static bool count_entries(struct profile *profile, const struct view *view, size_t threads,
                          const struct ranks *ranks, drove_error *error)
{
    const struct row_sum lengths = {.sums = 2, .maxima = 1, .is_exact = true, .add = add_lengths};
    double counts[3];

    if (!drove_sum_rows(&lengths, view, threads, ranks, counts, error)) {
        return false;
    }
    profile->rows = (size_t)counts[0];
    profile->entries = (size_t)counts[1];
    profile->longest_row = (size_t)counts[2];
    return true;
}

static void add_class_weights(const void *context, const struct row_reader *reader,
                              struct range positions, double *results)
{
    const struct view *view = reader->view;

    (void)context;
    for (size_t i = 0; i < positions.count; i++) {
        const size_t row = view_row(view, positions.first + i);
        const float target = view->data->rows.targets[row];

        if (target != UNSEEN_CLASS) {
            results[(size_t)target] += view_weight(view, row);
        }
    }
}

/* Results: the weighted sums of the values and of their squares. */
static void add_values(const void *context, const struct row_reader *reader, struct range positions,
                       double *results)
{
    const struct view *view = reader->view;

    (void)context;
    for (size_t i = 0; i < positions.count; i++) {
        const size_t row = view_row(view, positions.first + i);
        const double target = view_target(view, row);

        results[0] += view_weight(view, row) * target;
        results[1] += view_weight(view, row) * target * target;
    }
}

/* It takes every row, as a sample could miss a rare class, or an outlier that holds most of the
 * mean square. The view's mean weight is 1. */
static bool summarize_targets(struct profile *profile, const struct view *view, size_t threads,
                              const struct ranks *ranks, struct pool *pool)
{
    const struct schema *schema = &view->data->schema;
    const bool classifies = schema->task == TASK_CLASSIFY;
    const struct row_sum sum = {.sums = classifies ? schema->classes.count : 2,
                                .add = classifies ? add_class_weights : add_values};
    double *means = drove_pool_take(pool, sum.sums, sizeof *means);

    if (!ranks_agree(ranks, means != NULL, pool->error) ||
        !drove_sum_rows(&sum, view, threads, ranks, means, pool->error)) {
        return false;
    }
    for (size_t i = 0; i < sum.sums; i++) {
        means[i] /= (double)larger(profile->rows, 1);
    }
    if (classifies) {
        profile->class_shares = means;
    } else {
        profile->target_mean = means[0];
        profile->target_mean_square = means[1];
    }
    return true;
}

static void add_occurrences(const void *context, const struct row_reader *reader,
                            struct range positions, double *results)
{
    (void)context;
    for (size_t i = 0; i < positions.count; i++) {
        const struct sparse_row row =
            drove_read_row(reader, view_row(reader->view, positions.first + i));

        for (size_t entry = 0; entry < row.count; entry++) {
            results[row.columns[entry]]++;
        }
    }
}

static const uint32_t *count_frequencies(const struct view *view, size_t threads,
                                         const struct ranks *ranks, struct pool *pool)
{
    const size_t features = view->data->schema.features;
    const struct row_sum occurrences = {
        .sums = features, .reads_rows = true, .is_exact = true, .add = add_occurrences};
    uint32_t *frequencies = drove_pool_take(pool, features, sizeof *frequencies);
    double *counts = drove_allocate(features, sizeof *counts, pool->error);
    struct view raw = *view;

    raw.scaling = NO_SCALING;

    const bool done = ranks_agree(ranks, frequencies != NULL && counts != NULL, pool->error) &&
                      drove_sum_rows(&occurrences, &raw, threads, ranks, counts, pool->error);

    for (size_t j = 0; done && j < features; j++) {
        frequencies[j] = (uint32_t)counts[j];
    }
    free(counts);
    return done ? frequencies : NULL;
}

bool drove_profile(struct profile *profile, const struct view *view, bool is_whole, size_t threads,
                   const struct ranks *ranks, struct pool *pool)
{
    const struct dataset *data = view->data;
    size_t top = 1;

    *profile = (struct profile){.top_share = 1};
    if (!count_entries(profile, view, threads, ranks, pool->error) ||
        (data->schema.task != TASK_NONE &&
         !summarize_targets(profile, view, threads, ranks, pool))) {
        return false;
    }
    if (has_whole_rows(view)) {
        return true;
    }

    profile->frequencies = is_whole && data->frequencies != NULL
                               ? data->frequencies
                               : count_frequencies(view, threads, ranks, pool);
    if (profile->frequencies == NULL) {
        return false;
    }
    for (size_t j = 0; j < data->schema.features; j++) {
        top = larger(top, profile->frequencies[j]);
    }
    profile->top_share = (double)top / (double)larger(profile->rows, 1);
    return true;
}
