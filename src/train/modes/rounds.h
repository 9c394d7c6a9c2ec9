/* An epoch in rounds, between which the replicas, or the ranks, are averaged. */
#ifndef DROVE_TRAIN_MODES_ROUNDS_H
#define DROVE_TRAIN_MODES_ROUNDS_H

#include "train/step/async.h"

struct round {
    struct range own; /* this rank's positions */
    size_t end;       /* among all ranks' */
};

/* Sets the plan's round_rows, and returns the most of them that can be this rank's. */
size_t drove_divide_into_rounds(struct plan *plan);

/* An empty round, which ends where the epoch is taken up. */
static inline struct round first_round(const struct worker *worker)
{
    return (struct round){.end = worker->epoch->start};
}

/* Called by all members after a barrier. False at the epoch's end, or if a poll says to stop. */
bool drove_next_round(const struct worker *worker, struct round *round);

/* Draws the worker's even share of a round's batches as its chunk. */
void drove_draw_share(struct worker *worker, struct range round);

/* Called by all members after a barrier: the shared weights become their mean over the ranks. */
void drove_average_ranks(struct worker *worker);

#endif
