/* Rows are lined up by target, at random among equals, and the line is then sampled at even
 * intervals. Each class, or stretch of values, thus gives up its share to within one row. */
#include "data/split.h"

#include "data/row_sums.h"
#include "data/sort.h"
#include "machine/team.h"

#include <math.h>
#include <string.h>

/* What shuffling, sorting and dividing cost. */
#define OPERATIONS_PER_ROW 20.0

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

/* Positions are those in the whole file, before its rows were shared among the ranks. */
struct splitter {
    const struct view *view;
    const struct ranks *ranks;
    const struct sieve *sieve;
    struct permutation shuffle;
    size_t total;
    const float *all_targets; /* [total] under several ranks, else NULL */

    struct keyed *line; /* [2 x total]: the positions by target, and room to sort them */
    uint32_t *sort_counts;
    bool *held_out;      /* [total], by position */
    size_t *held_counts; /* [workers] */
    struct split *split;
};

static float target_at(const struct splitter *splitter, size_t position)
{
    const struct view *view = splitter->view;
    const float *targets = view->data->rows.targets;

    if (splitter->all_targets != NULL) {
        return splitter->all_targets[position];
    }
    return targets != NULL ? targets[view_row(view, position)] : 0;
}

/* A key that sorts as the number does, with -0 equal to 0. */
static uint32_t key_of(float target)
{
    const uint32_t sign = (uint32_t)1 << 31;
    uint32_t bits = 0;

    memcpy(&bits, &target, sizeof bits);
    return bits > sign ? ~bits : bits | sign;
}

/* The sort is stable, so equal targets keep their shuffled order. */
static void choose_held_out(const struct member *member, const struct splitter *splitter)
{
    const size_t total = splitter->total;
    const struct range own = share_of(total, member->index, member->count);

    for (size_t position = own.first; position < own.first + own.count; position++) {
        splitter->line[drove_permute(&splitter->shuffle, position)] =
            (struct keyed){key_of(target_at(splitter, position)), (uint32_t)position};
    }
    drove_team_wait(member);

    const struct keyed *line = drove_sort_keyed_together(
        member, splitter->line, splitter->line + total, total, splitter->sort_counts);

    for (size_t place = own.first; place < own.first + own.count; place++) {
        splitter->held_out[line[place].value] = is_held_out(splitter->sieve, place);
    }
    drove_team_wait(member);
}

static void divide_rows(const struct member *member, const struct splitter *splitter)
{
    const struct view *view = splitter->view;
    const struct range own = share_of(view->count, member->index, member->count);
    const size_t ranks = rank_count(splitter->ranks);
    const size_t rank = rank_index(splitter->ranks);
    struct split *split = splitter->split;
    size_t held = 0;

    for (size_t i = own.first; i < own.first + own.count; i++) {
        held += splitter->held_out[i * ranks + rank];
    }
    splitter->held_counts[member->index] = held;
    drove_team_wait(member);

    held = 0;
    for (size_t other = 0; other < member->index; other++) {
        held += splitter->held_counts[other];
    }
    for (size_t i = own.first; i < own.first + own.count; i++) {
        if (splitter->held_out[i * ranks + rank]) {
            split->validation[held++] = view_row(view, i);
        } else {
            split->training[i - held] = view_row(view, i);
        }
    }
    if (member->index + 1 == member->count) {
        split->validation_count = held;
        split->training_count = view->count - held;
    }
}

static void split_rows(const struct member *member, void *context)
{
    choose_held_out(member, context);
    divide_rows(member, context);
}

/* `targets` arrives zeroed, so that a sum over the ranks collects them all. */
static void gather_targets(float *targets, size_t total, const struct view *view,
                           const struct ranks *ranks)
{
    const float *own = view->data->rows.targets;

    for (size_t i = 0; own != NULL && i < view->count; i++) {
        targets[i * rank_count(ranks) + rank_index(ranks)] = own[view_row(view, i)];
    }
    sum_over_ranks(ranks, targets, total, SUM_FLOATS);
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
                     uint64_t seed, size_t threads, const struct ranks *ranks, drove_error *error)
{
    const size_t total = count_places(view, ranks);
    const size_t workers = drove_workers_for(OPERATIONS_PER_ROW * (double)total, threads);
    struct pool pool = {.error = error};
    float *targets =
        rank_count(ranks) > 1 ? drove_pool_take_zeroed(&pool, total, sizeof *targets) : NULL;
    struct splitter splitter = {
        .view = view,
        .ranks = ranks,
        .sieve = sieve,
        .shuffle = drove_permutation(random_key(seed, FOR_SPLITS, 0), total),
        .total = total,
        .all_targets = targets,
        .line = drove_pool_take(&pool, 2 * total, sizeof(struct keyed)),
        .sort_counts = drove_pool_take(&pool, workers * SORT_COUNTS_PER_WORKER, sizeof(uint32_t)),
        .held_out = drove_pool_take(&pool, total, sizeof(bool)),
        .held_counts = drove_pool_take(&pool, workers, sizeof(size_t)),
        .split = split,
    };
    const struct team_job job = {.workers = workers, .work = split_rows, .context = &splitter};

    *split = (struct split){
        .training = drove_allocate(view->count, sizeof(uint32_t), error),
        .validation = drove_allocate(view->count, sizeof(uint32_t), error),
    };

    bool done = ranks_agree(
        ranks, !pool.failed && split->training != NULL && split->validation != NULL, error);

    if (done && targets != NULL) {
        gather_targets(targets, total, view, ranks);
    }
    done = done && ranks_agree(ranks, drove_team_run(&job, error), error);
    if (!done) {
        drove_split_free(split);
    }
    drove_pool_free(&pool);
    return done;
}

bool drove_split_holdout(struct split *split, const struct view *view, double share, uint64_t seed,
                         size_t threads, const struct ranks *ranks, drove_error *error)
{
    return split_by(split, view, &(struct sieve){.share = share}, seed, threads, ranks, error);
}

bool drove_split_fold(struct split *split, const struct view *view, size_t fold, size_t folds,
                      uint64_t seed, drove_error *error)
{
    return split_by(split, view, &(struct sieve){.fold = fold, .folds = folds}, seed, 1, NULL,
                    error);
}

void drove_split_free(struct split *split)
{
    free(split->training);
    free(split->validation);
    *split = (struct split){0};
}
