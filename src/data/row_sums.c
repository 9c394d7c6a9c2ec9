#include "data/row_sums.h"

#include "machine/team.h"
#include "machine/thread_limit.h"

#include <string.h>

#define LEAST_OPERATIONS_PER_WORKER 5e4
#define LEAST_OPERATIONS_PER_CHUNK 2e4
#define MOST_CHUNKS 384

/* The chunks' results take at most one double for so many entries, and this many in all. */
#define ENTRIES_PER_RESULT 8.0
#define MOST_RESULTS 8e6

struct summing {
    const struct row_sum *sum;
    const struct view *view;
    struct row_reader *readers; /* [workers] */
    size_t chunks;
    size_t stride;   /* between the results of two chunks */
    double *partial; /* [chunks x stride] */
    double *results;
};

size_t drove_workers_for(double operations, size_t threads)
{
    const size_t useful = clamp((size_t)(operations / LEAST_OPERATIONS_PER_WORKER), 1, MAX_WORKERS);

    return useful == 1 ? 1 : smaller(useful, threads != 0 ? threads : drove_usable_cores());
}

static double count_operations(const struct row_sum *sum, const struct view *view)
{
    const struct rows *rows = &view->data->rows;

    if (!sum->reads_rows || view->count == 0) {
        return (double)view->count;
    }
    if (rows->layout == LAYOUT_SPARSE) {
        return (double)view->count * (double)rows->starts[rows->count] / (double)rows->count;
    }
    return (double)view->count * (double)view_entries(view, 0);
}

static size_t count_chunks(const struct row_sum *sum, double operations, size_t rows)
{
    const double results = (double)larger(sum->sums + sum->maxima, 1);
    const size_t by_memory = smaller((size_t)(operations / ENTRIES_PER_RESULT / results),
                                     (size_t)(MOST_RESULTS / results));
    const size_t by_work = smaller((size_t)(operations / LEAST_OPERATIONS_PER_CHUNK), rows);

    return clamp(smaller(by_memory, by_work), 1, MOST_CHUNKS);
}

static void combine_chunks(const struct summing *summing, struct range share)
{
    double *results = summing->results;

    memcpy(results + share.first, summing->partial + share.first, share.count * sizeof *results);
    for (size_t chunk = 1; chunk < summing->chunks; chunk++) {
        const double *partial = summing->partial + chunk * summing->stride;

        for (size_t i = share.first; i < share.first + share.count; i++) {
            if (i < summing->sum->sums) {
                results[i] += partial[i];
            } else if (partial[i] > results[i]) {
                results[i] = partial[i];
            }
        }
    }
}

static void sum_chunks(const struct member *member, void *context)
{
    const struct summing *summing = context;
    const struct row_sum *sum = summing->sum;
    const struct range own = share_of(summing->chunks, member->index, member->count);

    for (size_t chunk = own.first; chunk < own.first + own.count; chunk++) {
        double *partial = summing->partial + chunk * summing->stride;

        memset(partial, 0, summing->stride * sizeof *partial);
        sum->add(sum->context, &summing->readers[member->index],
                 share_of(summing->view->count, chunk, summing->chunks), partial);
    }
    drove_team_wait(member);
    combine_chunks(summing, share_of(sum->sums + sum->maxima, member->index, member->count));
}

static bool open_readers(struct summing *summing, size_t workers, struct pool *pool)
{
    summing->readers = drove_pool_take(pool, workers, sizeof *summing->readers);
    for (size_t i = 0; i < workers && !pool->failed; i++) {
        summing->readers[i] = (struct row_reader){.view = summing->view};
        if (summing->sum->reads_rows) {
            drove_row_reader_open(&summing->readers[i], summing->view, pool);
        }
    }
    return !pool->failed;
}

bool drove_sum_rows(const struct row_sum *sum, const struct view *view, size_t threads,
                    const struct ranks *ranks, double *results, drove_error *error)
{
    const double operations = count_operations(sum, view);
    const size_t chunks = count_chunks(sum, operations, view->count);

    /* A file that does not fit in memory is paged in for one reader that goes in order. */
    const bool goes_in_order = sum->reads_rows && is_paged(&view->data->rows);
    const size_t useful =
        goes_in_order ? 1 : smaller(drove_workers_for(operations, threads), chunks);
    const size_t at_hand = smaller(drove_threads_at_hand(), threads != 0 ? threads : MAX_WORKERS);
    const size_t workers = useful > 1 ? larger(useful, at_hand) : 1;
    struct pool pool = {.error = error};
    struct summing summing = {
        .sum = sum,
        .view = view,
        .chunks = sum->is_exact ? useful : chunks,
        .stride = round_up(sum->sums + sum->maxima, CACHE_LINE / sizeof(double)),
        .results = results,
    };
    const struct team_job job = {.workers = workers, .work = sum_chunks, .context = &summing};

    summing.partial = drove_pool_take(&pool, summing.chunks * summing.stride, sizeof(double));

    const bool done = ranks_agree(
        ranks, open_readers(&summing, workers, &pool) && drove_team_run(&job, error), error);

    drove_pool_free(&pool);
    if (done) {
        sum_over_ranks(ranks, results, sum->sums, SUM_DOUBLES);
    }
    if (done && sum->maxima > 0) {
        sum_over_ranks(ranks, results + sum->sums, sum->maxima, LARGEST_OF_DOUBLES);
    }
    return done;
}
