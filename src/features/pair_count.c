#include "features/pair_count.h"

#include "base/memory.h"
#include "machine/memory_limit.h"
#include "machine/tasks.h"

/* The same for every team, since it decides the order of equally frequent pairs. */
#define SHARD_BITS 8
#define SHARDS ((size_t)1 << SHARD_BITS)

struct occurrence {
    struct pair pair;
    uint32_t row;
};

struct bin {
    size_t count;
    struct occurrence *items;
    size_t capacity;
};

struct pair_bins {
    struct bin of_shard[SHARDS];
};

/* Distinct pairs, with their frequencies. */
struct counted {
    struct pair *pairs;
    struct tally tally;
};

struct counter {
    const struct pair_search *search;
    struct pair_bins *parts;
    struct counted shards[SHARDS];
};

bool drove_bin_pair(struct pair_bins *bins, struct pair pair, size_t row, drove_error *error)
{
    struct bin *bin = &bins->of_shard[hash_pair(pair) >> (64 - SHARD_BITS)];

    if (bin->count == bin->capacity &&
        !drove_reserve(&bin->items, &bin->capacity, bin->count + 1, sizeof *bin->items, error)) {
        return false;
    }
    bin->items[bin->count++] = (struct occurrence){pair, (uint32_t)row};
    return true;
}

static bool bin_part(void *context, size_t part, drove_error *error)
{
    struct counter *counter = context;

    return counter->search->list(counter->search->context, part, &counter->parts[part], error);
}

static bool count_bin(struct pairs *seen, struct tally *tally, const struct bin *bin,
                      drove_error *error)
{
    for (size_t i = 0; i < bin->count; i++) {
        const uint32_t number = drove_pairs_add(seen, bin->items[i].pair, error);

        if (number == NO_PAIR || !tally_note(tally, number, bin->items[i].row, error)) {
            return false;
        }
    }
    return true;
}

static void drop_rare_pairs(struct counted *counted, size_t least_rows)
{
    size_t kept = 0;

    for (size_t i = 0; i < counted->tally.count; i++) {
        counted->pairs[kept] = counted->pairs[i];
        counted->tally.items[kept] = counted->tally.items[i];
        kept += counted->tally.items[i].rows >= least_rows;
    }
    counted->tally.count = kept;
}

static bool count_shard(void *context, size_t shard, drove_error *error)
{
    struct counter *counter = context;
    struct pairs seen = {0};
    struct tally tally = {0};
    bool done = true;

    for (size_t part = 0; done && part < counter->search->parts; part++) {
        struct bin *bin = &counter->parts[part].of_shard[shard];

        done = count_bin(&seen, &tally, bin, error);
        free(bin->items);
        bin->items = NULL;
    }
    free(seen.slots);
    counter->shards[shard] = (struct counted){seen.items, tally};
    drop_rare_pairs(&counter->shards[shard], counter->search->least_rows);
    return done;
}

static bool join_shards(struct counted *all, const struct counted *shards, drove_error *error)
{
    size_t total = 0;

    for (size_t shard = 0; shard < SHARDS; shard++) {
        total += shards[shard].tally.count;
    }
    all->pairs = drove_allocate_aligned(total, sizeof *all->pairs, error);

    for (size_t shard = 0; all->pairs != NULL && shard < SHARDS; shard++) {
        for (size_t i = 0; i < shards[shard].tally.count; i++) {
            all->pairs[all->tally.count] = shards[shard].pairs[i];
            if (!drove_tally_append(&all->tally, shards[shard].tally.items[i], error)) {
                return false;
            }
        }
    }
    return all->pairs != NULL;
}

static bool count_pairs(struct counted *all, const struct pair_search *search, size_t workers,
                        drove_error *error)
{
    struct counter counter = {.search = search};

    counter.parts = drove_allocate(search->parts, sizeof *counter.parts, error);

    const bool done =
        counter.parts != NULL &&
        drove_run_tasks(search->parts, workers, bin_part, &counter, error) &&
        drove_run_tasks(SHARDS, smaller(workers, search->parts), count_shard, &counter, error) &&
        join_shards(all, counter.shards, error);

    for (size_t shard = 0; shard < SHARDS; shard++) {
        for (size_t part = 0; counter.parts != NULL && part < search->parts; part++) {
            free(counter.parts[part].of_shard[shard].items);
        }
        free(counter.shards[shard].pairs);
        free(counter.shards[shard].tally.items);
    }
    free(counter.parts);
    return done;
}

bool drove_find_frequent_pairs(struct pairs *pairs, struct tally *frequencies,
                               const struct pair_search *search,
                               const struct feature_settings *settings, drove_error *error)
{
    const double bytes = 2.0 * sizeof(struct occurrence) * (double)search->most_occurrences;
    struct counted all = {0};
    struct frequency_ranking ranking = {0};
    bool done = drove_memory_require(bytes, "counting the pairs", error) &&
                count_pairs(&all, search, settings->workers, error) &&
                drove_tally_rank(&ranking, &all.tally, search->what, settings, error) &&
                drove_pairs_reserve(pairs, pairs->count + ranking.count, error);

    for (size_t i = 0; done && i < ranking.count; i++) {
        const struct keyed ranked = ranking.items[i];

        done = drove_pairs_add(pairs, all.pairs[ranked.value], error) != NO_PAIR &&
               (frequencies == NULL ||
                drove_tally_append(frequencies, (struct frequency){.rows = ranked.key}, error));
    }
    free(ranking.items);
    free(all.pairs);
    free(all.tally.items);
    return done;
}
