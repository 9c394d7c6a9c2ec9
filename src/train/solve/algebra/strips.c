/* A copy of the entries by columns, cut into a strip for each member. The strips have equal numbers
 * of entries, down to a single hot column, and lie on their owners' NUMA nodes. A column is added
 * up in the order of its rows, so neither the cuts nor the copy change a bit.
 *
 * The whole team transposes, in two counting sorts that keep that order: each member deals its
 * rows' entries to the strips, and then sorts its strip by column. */
#include "train/solve/algebra/strips.h"

#include "machine/memory_limit.h"
#include "train/solve/algebra/doubles.h"
#include "train/solve/algebra/sparse.h"

#include <string.h>

#define COLUMN_COST 8 /* of starting and ending a column, in entries */

/* Arrays of [entries] hold the strips end to end. */
struct strips {
    size_t count;
    size_t *first_columns; /* [count + 1] */
    size_t *lengths;       /* [count] */
    size_t *ends;          /* [features] */
    uint32_t *positions;   /* [entries] */
    float *values;         /* [entries] */

    /* While they are made: */
    size_t *costs;    /* [count]: of even shares of the columns */
    uint16_t *owners; /* [features] */
    size_t *places;   /* [count x stride]: where a member's rows start in each strip */
    size_t stride;
    uint32_t *dealt_positions; /* [entries] */
    uint32_t *dealt_columns;   /* [entries] */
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
    const struct mapping *mapping = view->data->rows.mapping;
    const double bytes = (double)entries * (3 * sizeof(uint32_t) + sizeof(float));
    drove_error refusal = {0};

    return (mapping == NULL || mapping->window_blocks == 0) &&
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
    strips->ends = drove_pool_take(pool, matrix->features, sizeof(size_t));
    strips->positions = drove_pool_take(pool, entries, sizeof(uint32_t));
    strips->values = drove_pool_take(pool, entries, sizeof(float));
    strips->costs = drove_pool_take(pool, workers, sizeof(size_t));
    strips->owners = drove_pool_take(pool, matrix->features, sizeof(uint16_t));
    strips->stride = round_up(workers, DOUBLES_PER_LINE);
    strips->places = drove_pool_take(pool, workers * strips->stride, sizeof(size_t));
    strips->dealt_positions = drove_pool_take(pool, entries, sizeof(uint32_t));
    strips->dealt_columns = drove_pool_take(pool, entries, sizeof(uint32_t));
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

/* Turns the counts into places, and is the first to touch the member's strip. */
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

    const struct range own = strip_entries(strips, strip);

    memset(strips->dealt_positions + own.first, 0, own.count * sizeof(uint32_t));
    memset(strips->dealt_columns + own.first, 0, own.count * sizeof(uint32_t));
    memset(strips->values + own.first, 0, own.count * sizeof(float));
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
            const size_t place = places[strips.owners[row.columns[i]]]++;

            strips.dealt_positions[place] = (uint32_t)position;
            strips.dealt_columns[place] = row.columns[i];
            strips.values[place] = row.values[i];
        }
    }
    crew_wait(crew);
}

/* Leaves each column's start in `ends`. */
static void find_starts(const struct strips *strips, struct range columns, struct range entries)
{
    size_t start = entries.first;

    memset(strips->ends + columns.first, 0, columns.count * sizeof *strips->ends);
    for (size_t i = entries.first; i < range_end(entries); i++) {
        strips->ends[strips->dealt_columns[i]]++;
    }
    for (size_t j = columns.first; j < range_end(columns); j++) {
        const size_t count = strips->ends[j];

        strips->ends[j] = start;
        start += count;
    }
}

/* The positions are moved first, and the values then pass through the room that they have left. */
static void sort_strip(const struct strips *given, size_t strip)
{
    const struct strips strips = *given;
    const struct range columns = strip_columns(&strips, strip);
    const struct range own = strip_entries(&strips, strip);

    find_starts(&strips, columns, own);
    for (size_t i = own.first; i < range_end(own); i++) {
        strips.positions[strips.ends[strips.dealt_columns[i]]++] = strips.dealt_positions[i];
    }

    memcpy(strips.dealt_positions + own.first, strips.values + own.first,
           own.count * sizeof(float));
    for (size_t j = range_end(columns); j-- > columns.first;) {
        strips.ends[j] = j > columns.first ? strips.ends[j - 1] : own.first;
    }
    for (size_t i = own.first; i < range_end(own); i++) {
        memcpy(&strips.values[strips.ends[strips.dealt_columns[i]]++], &strips.dealt_positions[i],
               sizeof(float));
    }
}

void drove_strips_prepare(const struct matrix *matrix, const struct crew *crew)
{
    cut_columns(matrix, crew);
    count_by_strip(matrix, crew);
    lay_out_strip(matrix->strips, crew);
    deal_entries(matrix, crew);
    sort_strip(matrix->strips, crew->member->index);
}

void drove_strips_sum(const struct matrix *matrix, const struct crew *crew,
                      const struct column_sums *job)
{
    const struct strips *strips = matrix->strips;
    const struct sparse_columns columns = {
        .columns = strip_columns(strips, crew->member->index),
        .ends = strips->ends,
        .start = strip_entries(strips, crew->member->index).first,
        .positions = strips->positions,
        .values = strips->values,
        .second_group = group_rows(matrix, 0).count,
    };

    drove_sparse_sum_columns(crew->kernels->isa, &columns, matrix->width, job, crew->scratch);
}
