/* Some twenty times a second the leader looks up from the steps: it tells the observer how far the
 * run has come, takes any steering, and decides whether to halt. When that happens is counted in
 * rows, so that steps read no clock and all ranks look up together. */
#ifndef DROVE_TRAIN_WATCH_H
#define DROVE_TRAIN_WATCH_H

#include "train/run.h"

/* For the leader, as workers take up an epoch and as they leave it. */
void drove_watch_begin(struct run *run);
void drove_watch_end(struct run *run);

/* For the leader, within an epoch, once it has passed the watch's position. */
void drove_look_up(struct run *run, size_t position);

/* The completed epochs, with nothing measured. */
struct progress drove_blank_progress(const struct run *run);

/* For the leader, after an epoch whose figures are in the run's progress. */
void drove_report_epoch(struct run *run);

/* For workers that move in step, who all call it with the same position after a barrier. Returns
 * whether to go on. */
static inline bool keep_watch(struct run *run, const struct worker *worker, size_t position)
{
    if (position < run->watch.position) {
        return true;
    }

    drove_team_wait(worker->member);
    if (leads(worker)) {
        drove_look_up(run, position);
    }
    drove_team_wait(worker->member);
    return run->halt == HALT_NONE;
}

#endif
