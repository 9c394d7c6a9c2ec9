/* A copy of the entries, cut by columns into a strip for each member. The strips have equal numbers
 * of entries, down to a single hot column, and a strip's sums fit its owner's cache. Its entries
 * keep the order of their rows, so neither the cuts nor the copy change a bit.
 *
 * The whole team makes it, in one counting sort: each member deals its rows' entries to the strips.
 */
#include "train/solve/algebra/strips.h"

#include "machine/memory_limit.h"
#include "train/solve/algebra/doubles.h"
#include "train/solve/algebra/sparse.h"

#include <string.h>

#define COLUMN_COST                                                               \
    2 /* of clearing a column's sums and bringing them into the cache, in entries \
       */

struct strips {
    size_t count;
    size_t *first_columns;        /* [count + 1] */
    size_t *lengths;              /* [count] */
    struct placed_entry *entries; /* the strips end to end */

    /* While they are made: */
    size_t *costs;    /* [count]: of even shares of the columns */
    uint16_t *owners; /* [features] */
    size_t *places;   /* [count x stride]: where a member's rows start in each strip */
    size_t stride;
};

static size_t count_entries(const struct view *view)
{
    size_t entries = 0;

    if (view->subset == NULL) {
        return view->data->rows.starts[view->count];
    }
    for (size_t position = 0; position < view->count; position++) {
        entries += view_entries(view, view->subset[position]);
    }
    return entries;
}

static bool has_room(const struct view *view, size_t entries)
{
    const double bytes = (double)entries * sizeof(struct placed_entry);
    drove_error refusal = {0};

    return !is_paged(&view->data->rows) &&
           drove_memory_require(2 * bytes, "a copy by columns", &refusal);
}

struct strips *drove_strips_take(const struct matrix *matrix, size_t workers, struct pool *pool)
{
    if (workers <= matrix->groups) {
        return NULL;
    }

    const size_t entries = count_entries(matrix->view);
    struct strips *strips =
        has_room(matrix->view, entries) ? drove_pool_take(pool, 1, sizeof *strips) : NULL;

    if (strips == NULL) {
        return NULL;
    }
    strips->count = workers;
    strips->first_columns = drove_pool_take(pool, workers + 1, sizeof(size_t));
    strips->lengths = drove_pool_take(pool, workers, sizeof(size_t));
    strips->entries = drove_pool_take(pool, entries, sizeof *strips->entries);
    strips->costs = drove_pool_take(pool, workers, sizeof(size_t));
    strips->owners = drove_pool_take(pool, matrix->features, sizeof(uint16_t));
    strips->stride = round_up(workers, DOUBLES_PER_LINE);
    strips->places = drove_pool_take(pool, workers * strips->stride, sizeof(size_t));
    return strips;
}

static size_t sum_of(const size_t *counts, size_t count)
{
    size_t sum = 0;

    for (size_t i = 0; i < count; i++) {
        sum += counts[i];
    }
    return sum;
}

/* The first column before which the columns cost at least `wanted`. */
static size_t find_cut(const struct matrix *matrix, size_t workers, size_t wanted)
{
    const size_t *costs = matrix->strips->costs;
    size_t share = 0;
    size_t cost = 0;

    while (share + 1 < workers && cost + costs[share] < wanted) {
        cost += costs[share++];
    }

    size_t column = share_of(matrix->features, share, workers).first;

    while (cost < wanted) {
        cost += (size_t)matrix->profile->frequencies[column++] + COLUMN_COST;
    }
    return column;
}

static void cut_columns(const struct matrix *matrix, const struct crew *crew)
{
    const struct strips *strips = matrix->strips;
    const struct member *member = crew->member;
    const struct range share = crew_share(crew, matrix->features);
    size_t cost = 0;

    for (size_t j = share.first; j < range_end(share); j++) {
        cost += (size_t)matrix->profile->frequencies[j] + COLUMN_COST;
    }
    strips->costs[member->index] = cost;
    crew_wait(crew);

    const size_t total = sum_of(strips->costs, member->count);

    strips->first_columns[member->index] =
        find_cut(matrix, member->count, crew_share(crew, total).first);
    if (crew_leads(crew)) {
        strips->first_columns[strips->count] = matrix->features;
    }
    crew_wait(crew);
}

static struct range strip_columns(const struct strips *strips, size_t strip)
{
    const size_t first = strips->first_columns[strip];

    return (struct range){first, strips->first_columns[strip + 1] - first};
}

/* Leaves in `places` how many entries each member's rows have in each strip. */
static void count_by_strip(const struct matrix *matrix, const struct crew *crew)
{
    const struct strips *strips = matrix->strips;
    const struct range columns = strip_columns(strips, crew->member->index);
    const struct range own = drove_crew_part(crew, &matrix->rows);
    size_t *counts = strips->places + crew->member->index * strips->stride;

    for (size_t j = columns.first; j < range_end(columns); j++) {
        strips->owners[j] = (uint16_t)crew->member->index;
    }
    memset(counts, 0, strips->count * sizeof *counts);
    crew_wait(crew);

    for (size_t position = own.first; position < range_end(own); position++) {
        const struct sparse_row row = sparse_row_at(matrix, crew, position);

        for (size_t i = 0; i < row.count; i++) {
            counts[strips->owners[row.columns[i]]]++;
        }
    }
    crew_wait(crew);
}

static struct range strip_entries(const struct strips *strips, size_t strip)
{
    return (struct range){sum_of(strips->lengths, strip), strips->lengths[strip]};
}

/* Turns the counts into places within the member's strip. */
static void lay_out_strip(const struct strips *strips, const struct crew *crew)
{
    const size_t strip = crew->member->index;
    size_t length = 0;

    for (size_t member = 0; member < strips->count; member++) {
        size_t *place = &strips->places[member * strips->stride + strip];
        const size_t count = *place;

        *place = length;
        length += count;
    }
    strips->lengths[strip] = length;
    crew_wait(crew);
}

static void deal_entries(const struct matrix *matrix, const struct crew *crew)
{
    const struct strips strips = *matrix->strips;
    const struct range own = drove_crew_part(crew, &matrix->rows);
    size_t *places = strips.places + crew->member->index * strips.stride;
    size_t strip_start = 0;

    for (size_t strip = 0; strip < strips.count; strip++) {
        places[strip] += strip_start;
        strip_start += strips.lengths[strip];
    }
    for (size_t position = own.first; position < range_end(own); position++) {
        const struct sparse_row row = sparse_row_at(matrix, crew, position);

        for (size_t i = 0; i < row.count; i++) {
            strips.entries[places[strips.owners[row.columns[i]]]++] =
                (struct placed_entry){(uint32_t)position, row.columns[i], row.values[i]};
        }
    }
    crew_wait(crew);
}

void drove_strips_prepare(const struct matrix *matrix, const struct crew *crew)
{
    cut_columns(matrix, crew);
    count_by_strip(matrix, crew);
    lay_out_strip(matrix->strips, crew);
    deal_entries(matrix, crew);
}

static size_t entries_before(const struct placed_entry *entries, size_t count, size_t position)
{
    size_t low = 0;

    for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;

        if (entries[middle].position < position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void drove_strips_sum(const struct matrix *matrix, const struct crew *crew, struct range rows,
                      const struct column_sums *job)
{
    const struct strips *strips = matrix->strips;
    const struct range own = strip_entries(strips, crew->member->index);
    const struct placed_entry *entries = strips->entries + own.first;
    const size_t first = entries_before(entries, own.count, rows.first);
    const size_t end = entries_before(entries, own.count, range_end(rows));

    clear_columns(job, strip_columns(strips, crew->member->index), matrix->width);
    drove_sparse_add_entries(crew->kernels->isa, entries + first, end - first, matrix->width, job);
}
