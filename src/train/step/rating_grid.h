/* Ratings cut into G x G blocks: the users fall into G groups, and so do the items. The grid has
 * its own copy of the factors, in which each group's rows lie together, so that workers on
 * different groups share no cache line. Nothing in it depends on the team. */
#ifndef DROVE_TRAIN_STEP_RATING_GRID_H
#define DROVE_TRAIN_STEP_RATING_GRID_H

#include "models/fused.h"
#include "train/step/worker.h"

#define MOST_GROUPS 256

struct rating_grid {
    size_t groups;
    size_t items;
    struct rating_list ratings; /* block after block, each shuffled; pairs are rows of `factors` */
    struct range *blocks;       /* [user's group x item's group]: their places in that list */
    struct embedding factors;

    uint8_t *group_of; /* [entities] */
    uint32_t *row_of;  /* [entities] */
    uint32_t *entity_at;
    uint32_t *counts;         /* [workers x groups], while the ratings are sorted */
    size_t most_of_a_group;   /* ratings */
    struct rating_list spare; /* room for that many, for each worker that has a group */
};

/* G: blocks must be long enough to pay for a barrier, and no user or item may outweigh a group. */
size_t drove_count_groups(const struct profile *profile);

/* The most that a grid takes. */
double drove_grid_bytes(const struct problem *problem);

/* Forms the groups, and takes room for the rest from the pool. */
void drove_grid_init(struct rating_grid *grid, const struct plan *plan, struct pool *pool);

/* The groups of users whose blocks are the worker's. */
static inline struct range own_groups(const struct rating_grid *grid, const struct worker *worker)
{
    return share_of(grid->groups, worker->index, worker->plan->workers);
}

/* All workers call each of the rest together, and leave it after a barrier. */

void drove_grid_fill(const struct rating_grid *grid, struct worker *worker);

/* Between the shared weights and the grid's factors. */
void drove_grid_take_factors(const struct rating_grid *grid, struct worker *worker);
void drove_grid_return_factors(const struct rating_grid *grid, struct worker *worker);

#endif
