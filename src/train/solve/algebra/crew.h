/* The team as the full-batch methods see it.
 *
 * Every member runs the whole method, with a copy of its own of every scalar, on its own part of
 * the shared arrays. The copies agree because they all come from sums, and a sum is made over
 * blocks that depend on the data alone: a block is added up by one member, and then every member
 * adds the blocks in order. So any team takes the same decisions and reaches the same bits.
 *
 * A function that takes a crew is called by all of its members, and on all ranks. */
#ifndef DROVE_TRAIN_SOLVE_ALGEBRA_CREW_H
#define DROVE_TRAIN_SOLVE_ALGEBRA_CREW_H

#include "base/memory.h"
#include "base/ranks.h"
#include "base/sizes.h"
#include "kernels/kernels.h"
#include "machine/team.h"

#define MOST_BLOCKS ((size_t)256)

struct blocks {
    size_t count;
    size_t starts[MOST_BLOCKS + 1];
    bool span_ranks; /* each rank has things of its own, as with rows, and not a copy of all */
};

struct crew {
    const struct member *member; /* NULL until drove_crew_join */
    const struct ranks *ranks;
    const struct kernels *kernels;
    size_t workers;

    size_t widest_sum;
    double *partial_sums; /* [2 x (MOST_BLOCKS + 1) x widest_sum], of which sums use each in turn */
    size_t turn;

    size_t scratch_size;
    double *scratch; /* [scratch_size], the member's own; no function leaves anything in it */
};

/* Those who will use a crew say what they need, before its memory is taken. */
static inline void crew_needs(struct crew *crew, size_t sum_width, size_t scratch_size)
{
    crew->widest_sum = larger(crew->widest_sum, sum_width);
    crew->scratch_size = larger(crew->scratch_size, scratch_size);
}

/* The same team, for other users, with no memory yet. */
static inline struct crew fresh_crew(const struct crew *crew)
{
    return (struct crew){.ranks = crew->ranks, .kernels = crew->kernels, .workers = crew->workers};
}

/* By one thread. The memory is left for its users to touch first. */
void drove_crew_take(struct crew *crew, struct pool *pool);

/* Makes a copy of that crew the member's own. */
void drove_crew_join(struct crew *crew, const struct member *member);

/* A member can work by itself, as a crew of one that has no team. */
static inline void crew_wait(const struct crew *crew)
{
    if (crew->member->team != NULL) {
        drove_team_wait(crew->member);
    }
}

static inline bool crew_leads(const struct crew *crew)
{
    return crew->member->index == 0;
}

/* The member's part of things whose results do not depend on where they are cut. */
static inline struct range crew_share(const struct crew *crew, size_t total)
{
    return share_of(total, crew->member->index, crew->member->count);
}

static inline size_t range_end(struct range range)
{
    return range.first + range.count;
}

/* How many blocks suit `total` things that each cost about `cost` operations. */
size_t drove_block_count(size_t total, double cost);

struct blocks drove_cut_evenly(size_t total, size_t count);

static inline struct blocks even_blocks(size_t total, double cost)
{
    return drove_cut_evenly(total, drove_block_count(total, cost));
}

/* The things in the member's blocks. */
struct range drove_crew_part(const struct crew *crew, const struct blocks *blocks);

/* Works on one block, and adds to `sums`, which start at zero. */
typedef void block_work(const void *context, struct range block, double *sums);

/* Does the work on every block, and leaves its `width` totals with every member. A barrier. */
void drove_crew_sum(struct crew *crew, const struct blocks *blocks, block_work *work,
                    const void *context, size_t width, double *totals);

/* The same for the largest of one number, of at least 0. The blocks must not span ranks. */
double drove_crew_largest(struct crew *crew, const struct blocks *blocks, block_work *work,
                          const void *context);

/* Whether it is true for the leader of every rank. A barrier. */
bool drove_crew_agree(struct crew *crew, bool is_true);

/* Waits until a shared array is complete, and adds it up over the ranks. */
void drove_crew_exchange(const struct crew *crew, double *shared, size_t count);

#endif
