/* What workers are told of the epoch that they run. The leader owns it, and they only read. */
#ifndef DROVE_TRAIN_STEP_EPOCH_H
#define DROVE_TRAIN_STEP_EPOCH_H

#include "train/sampling/sampler.h"

#include <stdatomic.h>

/* Atomic where Hogwild! workers read while the leader steers. */
struct learning_rate {
    _Atomic double initial; /* before the schedule */
    _Atomic double momentum;
    _Atomic bool is_automatic; /* drove chose it, and may lower it */
    double plateau_share;
};

/* Now and then the leader lets the monitor report progress, and hear whether to stop. When that is
 * due is counted in rows, so that steps read no clock and all ranks poll together. */
struct poll {
    size_t due; /* a position in the epoch */
    atomic_bool must_stop;
    void (*call)(void *monitor, size_t position);
    void *monitor;

    /* In place of `call`, for ranks that do not move in step: each polls by itself, and stops if it
     * has news. When all have stopped, they agree on it. */
    void (*call_alone)(void *monitor, size_t position);
    void (*agree)(void *monitor);
};

struct epoch {
    size_t number;   /* from 0 */
    size_t start;    /* the position, among all ranks' rows, at which the workers take it up */
    size_t restarts; /* how often the weights were set from outside the steps */
    struct sampler sampler;
    const struct learning_rate *rate;
    struct poll poll;
};

#endif
