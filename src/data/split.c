/* Rows are lined up by target, at random among equals, and the line is then sampled at even
 * intervals. Each class, or stretch of values, thus gives up its share to within one row. */
#include "data/split.h"

#include "base/memory.h"

#include <math.h>

struct place {
    float target;
    uint32_t luck;
    uint32_t position; /* in the whole file's rows, before they were sharded */
};

/* Holds out the places in the line at which a counter that rises by `share` passes a whole number,
 * or for a fold every `folds`-th place. */
struct sieve {
    double share;
    size_t fold;
    size_t folds;
};

static bool is_held_out(const struct sieve *sieve, size_t place)
{
    if (sieve->folds > 0) {
        return place % sieve->folds == sieve->fold;
    }
    return floor((double)(place + 1) * sieve->share + 0.5) >
           floor((double)place * sieve->share + 0.5);
}

static int compare_places(const void *first, const void *second)
{
    const struct place *a = first;
    const struct place *b = second;

    if (a->target != b->target) {
        return a->target < b->target ? -1 : 1;
    }
    return (a->luck > b->luck) - (a->luck < b->luck);
}

/* `targets` arrives zeroed, so that a sum over the ranks collects them all. */
static void line_up(struct place *line, float *targets, size_t total, const struct view *view,
                    uint64_t seed, const struct ranks *ranks)
{
    const struct permutation luck = drove_permutation(random_key(seed, FOR_SPLITS, 0), total);
    const float *own = view->data->rows.targets;

    for (size_t i = 0; own != NULL && i < view->count; i++) {
        targets[i * rank_count(ranks) + rank_index(ranks)] = own[view_row(view, i)];
    }
    sum_over_ranks(ranks, targets, total, SUM_FLOATS);

    for (size_t i = 0; i < total; i++) {
        line[i] = (struct place){targets[i], drove_permute(&luck, i), (uint32_t)i};
    }
    qsort(line, total, sizeof *line, compare_places);
}

static void divide_rows(struct split *split, const bool *held_out, const struct view *view,
                        const struct ranks *ranks)
{
    for (size_t i = 0; i < view->count; i++) {
        if (held_out[i * rank_count(ranks) + rank_index(ranks)]) {
            split->validation[split->validation_count++] = view_row(view, i);
        } else {
            split->training[split->training_count++] = view_row(view, i);
        }
    }
}

/* The whole file's rows if they were sharded in turn, and enough places for any other division. */
static size_t count_places(const struct view *view, const struct ranks *ranks)
{
    double places = 0;

    if (view->count > 0) {
        places = (double)((view->count - 1) * rank_count(ranks) + rank_index(ranks) + 1);
    }
    sum_over_ranks(ranks, &places, 1, LARGEST_OF_DOUBLES);
    return (size_t)places;
}

static bool split_by(struct split *split, const struct view *view, const struct sieve *sieve,
                     uint64_t seed, const struct ranks *ranks, drove_error *error)
{
    const size_t total = count_places(view, ranks);
    struct pool pool = {.error = error};
    struct place *line = drove_pool_take(&pool, total, sizeof *line);
    float *targets = drove_pool_take_zeroed(&pool, total, sizeof *targets);
    bool *held_out = drove_pool_take(&pool, total, sizeof *held_out);

    *split = (struct split){
        .training = drove_allocate(view->count, sizeof(uint32_t), error),
        .validation = drove_allocate(view->count, sizeof(uint32_t), error),
    };

    const bool ready = ranks_agree(
        ranks, !pool.failed && split->training != NULL && split->validation != NULL, error);

    if (ready) {
        line_up(line, targets, total, view, seed, ranks);
        for (size_t place = 0; place < total; place++) {
            held_out[line[place].position] = is_held_out(sieve, place);
        }
        divide_rows(split, held_out, view, ranks);
    } else {
        drove_split_free(split);
    }
    drove_pool_free(&pool);
    return ready;
}

bool drove_split_holdout(struct split *split, const struct view *view, double share, uint64_t seed,
                         const struct ranks *ranks, drove_error *error)
{
    return split_by(split, view, &(struct sieve){.share = share}, seed, ranks, error);
}

bool drove_split_fold(struct split *split, const struct view *view, size_t fold, size_t folds,
                      uint64_t seed, drove_error *error)
{
    return split_by(split, view, &(struct sieve){.fold = fold, .folds = folds}, seed, NULL, error);
}

void drove_split_free(struct split *split)
{
    free(split->training);
    free(split->validation);
    *split = (struct split){0};
}
