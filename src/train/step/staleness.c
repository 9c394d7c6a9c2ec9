#include "train/step/staleness.h"

static uint64_t count_others_steps(const struct worker *worker)
{
    uint64_t steps = 0;

    for (size_t i = 0; i < worker->plan->workers; i++) {
        if (i != worker->index) {
            steps += atomic_load_explicit(&async_of(worker->shared->workers[i])->published_steps,
                                          memory_order_relaxed);
        }
    }
    return steps;
}

void drove_note_read(struct worker *worker)
{
    if (is_timing(&worker->stopwatch)) {
        async_of(worker)->others_steps = count_others_steps(worker);
        skip_lap(&worker->stopwatch);
    }
}

void drove_note_writes(struct worker *worker, size_t steps)
{
    struct async_worker *own = async_of(worker);

    if (worker->stopwatch.stride == 0) {
        return;
    }

    const size_t before = atomic_load_explicit(&own->published_steps, memory_order_relaxed);

    atomic_store_explicit(&own->published_steps, before + steps, memory_order_relaxed);
    if (is_timing(&worker->stopwatch)) {
        worker->staleness += (double)(count_others_steps(worker) - own->others_steps);
        worker->stale_steps += (double)steps;
    }
}
