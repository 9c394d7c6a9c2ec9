/* A mode is a way for workers to share an epoch. It sees the plan, the epoch, the shared weights
 * and its own worker, and nothing of how the run is judged, saved or stopped. */
#ifndef DROVE_TRAIN_MODES_MODE_H
#define DROVE_TRAIN_MODES_MODE_H

#include "models/recipe.h"
#include "train/step/worker.h"

/* An option that not every mode takes, by the place of its setting in struct train_settings. */
struct mode_option {
    size_t offset;
    bool needs_ranks; /* it has an effect only among several */
};

#define SETTING(member) .offset = offsetof(struct train_settings, member)

struct mode {
    const char *name;
    const char *variant; /* NULL, or what marks the checkpoints of a mode from `specialize` */
    const struct mode_option *options;
    size_t option_count;

    /* Where --average keeps its sum: STATE_LAG to count every step, STATE_MEAN every epoch. */
    enum state_part averaging;

    /* Optional: the mode that does this one's work on such a problem, under the same name. */
    const struct mode *(*specialize)(const struct problem *problem, const struct job *job);

    /* Optional: refuses what the mode cannot do, and changes the model's defaults to suit it. */
    bool (*check)(const struct problem *problem, drove_error *error);
    void (*adapt_recipe)(const struct problem *problem, const struct ranks *ranks,
                         struct recipe *recipe);

    /* What --threads auto stands for. */
    size_t (*choose_threads)(const struct problem *problem, size_t cores,
                             const struct warnings *warnings);

    /* Optional: settles whatever in the plan depends on the number of workers. */
    void (*divide)(struct plan *plan);

    /* These take memory from a pool, and fail with it. A worker's is taken on its own thread. */
    void *(*init_shared)(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool);
    void (*init_worker)(struct worker *worker);

    /* What each worker does from the epoch's start until its end, or until a poll says to stop.
     * Returns the position that was reached. */
    size_t (*run_epoch)(struct worker *worker);

    /* Optional: about how many bytes that other workers wrote this one reads, for each of its
     * steps. */
    double (*fetched_bytes)(const struct worker *worker);

    /* Like run_epoch, for all workers on the leader's thread; see simulate.h. NULL where the
     * workers take each step together, so that there is no order of events to simulate. */
    size_t (*simulate_epoch)(struct worker *leader);
};

extern const struct mode drove_sync;

#define MAX_MODES 16

/* Ends with NULL. */
extern const struct mode *const drove_modes[];

/* NULL for an unknown name. */
const struct mode *drove_mode_named(const char *name);

/* Whether each worker takes whole steps of its own. */
static inline bool is_asynchronous(const struct mode *mode)
{
    return mode->simulate_epoch != NULL;
}

#endif
