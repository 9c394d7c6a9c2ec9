#include "train/modes/simulate.h"

/* Returns whether the worker has found a gradient, which it will apply in its next turn. */
static bool take_turn(struct worker *worker, void (*apply)(struct worker *worker),
                      void (*next_chunk)(struct worker *worker))
{
    if (async_of(worker)->chunk.batch.count > 0) {
        apply(worker);
    }

    bool has_batch = drove_next_batch(worker);

    if (!has_batch && next_chunk != NULL) {
        next_chunk(worker);
        has_batch = drove_next_batch(worker);
    }
    if (has_batch) {
        drove_find_gradient(worker);
    }
    return has_batch;
}

void drove_take_turns_to(const struct worker *leader, void (*apply)(struct worker *worker),
                         void (*next_chunk)(struct worker *worker))
{
    for (bool is_busy = true; is_busy;) {
        is_busy = false;
        for (size_t i = 0; i < leader->plan->workers; i++) {
            is_busy |= take_turn(leader->shared->workers[i], apply, next_chunk);
        }
    }
}
