#include "features/crosses.h"

#include "base/memory.h"
#include "features/pair_count.h"
#include "features/parts.h"

#define NO_FEATURE UINT32_MAX

/* A row has at most one feature of each column, in the columns' order. */
static void find_features(const struct schema *schema, const struct rows *plain, size_t row,
                          uint32_t *features)
{
    size_t entry = plain->starts[row];

    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];
        const size_t width = column->kind == COLUMN_NUMBER ? 1 : column->categories.count;
        const bool is_there =
            entry < plain->starts[row + 1] && plain->columns[entry] - column->first_feature < width;

        features[i] = is_there ? plain->columns[entry++] : NO_FEATURE;
    }
}

size_t drove_crosses_of_row(const struct schema *schema, const struct rows *plain, size_t row,
                            uint32_t *features, struct pair *pairs)
{
    const struct pairs *crosses = &schema->derived.crosses;
    size_t count = 0;

    find_features(schema, plain, row, features);
    for (size_t i = 0; i < crosses->count; i++) {
        const struct pair pair = {features[crosses->items[i].first],
                                  features[crosses->items[i].second]};

        if (pair.first != NO_FEATURE && pair.second != NO_FEATURE) {
            pairs[count++] = pair;
        }
    }
    return count;
}

static bool list_pairs(void *context, size_t part, struct pair_bins *bins, drove_error *error)
{
    const struct parts *parts = context;
    const struct schema *schema = parts->schema;
    const struct range rows = drove_part_rows(parts, part);
    uint32_t *features = drove_allocate(schema->column_count, sizeof *features, error);
    struct pair *pairs = drove_allocate(schema->derived.crosses.count, sizeof *pairs, error);
    bool done = features != NULL && pairs != NULL;

    for (size_t row = rows.first; done && row < rows.first + rows.count; row++) {
        const size_t count = drove_crosses_of_row(schema, parts->plain, row, features, pairs);

        for (size_t i = 0; done && i < count; i++) {
            done = drove_bin_pair(bins, pairs[i], row, error);
        }
    }
    free(features);
    free(pairs);
    return done;
}

bool drove_crosses_learn(struct schema *schema, const struct rows *plain,
                         const struct feature_settings *settings, drove_error *error)
{
    struct parts parts = drove_parts_of(schema, plain, settings, settings->workers);
    const struct pair_search search = {
        .parts = parts.count,
        .most_occurrences = plain->count * schema->derived.crosses.count,
        .list = list_pairs,
        .context = &parts,
        .least_rows = 1,
        .what = "pairs of categories",
    };

    return drove_find_frequent_pairs(&schema->derived.crossed, NULL, &search, settings, error);
}
