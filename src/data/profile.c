#include "data/profile.h"

#include "data/row_reader.h"

static void count_entries(struct profile *profile, const struct view *view,
                          const struct ranks *ranks)
{
    int64_t rows_and_entries[2] = {(int64_t)view->count, 0};
    size_t longest = 0;

    for (size_t position = 0; position < view->count; position++) {
        const size_t entries = view_entries(view, view_row(view, position));

        rows_and_entries[1] += (int64_t)entries;
        longest = larger(longest, entries);
    }

    double longest_anywhere = (double)longest;

    sum_over_ranks(ranks, rows_and_entries, 2, SUM_INT64S);
    sum_over_ranks(ranks, &longest_anywhere, 1, LARGEST_OF_DOUBLES);
    profile->rows = (size_t)rows_and_entries[0];
    profile->entries = (size_t)rows_and_entries[1];
    profile->longest_row = (size_t)longest_anywhere;
}

static const uint32_t *count_frequencies(const struct view *view, const struct ranks *ranks,
                                         struct pool *pool)
{
    const size_t features = view->data->schema.features;
    uint32_t *frequencies = drove_pool_take_zeroed(pool, features, sizeof *frequencies);
    struct row_reader reader;

    if (!ranks_agree(ranks, drove_row_reader_open(&reader, view, pool), pool->error)) {
        return NULL;
    }

    for (size_t position = 0; position < view->count; position++) {
        const struct sparse_row row = drove_read_row(&reader, view_row(view, position));

        for (size_t i = 0; i < row.count; i++) {
            frequencies[row.columns[i]]++;
        }
    }
    sum_over_ranks(ranks, frequencies, features, SUM_UINT32S);
    return frequencies;
}

bool drove_profile(struct profile *profile, const struct view *view, bool is_whole,
                   const struct ranks *ranks, struct pool *pool)
{
    const struct dataset *data = view->data;
    size_t top = 1;

    *profile = (struct profile){.top_share = 1};
    count_entries(profile, view, ranks);
    if (data->rows.layout != LAYOUT_SPARSE && data->rows.layout != LAYOUT_PAIRS) {
        return true;
    }

    profile->frequencies = is_whole && data->frequencies != NULL
                               ? data->frequencies
                               : count_frequencies(view, ranks, pool);
    if (profile->frequencies == NULL) {
        return false;
    }
    for (size_t j = 0; j < data->schema.features; j++) {
        top = larger(top, profile->frequencies[j]);
    }
    profile->top_share = (double)top / (double)larger(profile->rows, 1);
    return true;
}
