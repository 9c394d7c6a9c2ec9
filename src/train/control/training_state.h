/* How far a run has come and what it has learnt of itself. With the weights and the optimiser's
 * state, this is all that a checkpoint has to hold. */
#ifndef DROVE_TRAIN_CONTROL_TRAINING_STATE_H
#define DROVE_TRAIN_CONTROL_TRAINING_STATE_H

#include "train/step/epoch.h"
#include "train/step/tally.h"

struct training_state {
    int64_t epoch;    /* completed */
    int64_t position; /* within the next, over all ranks */
    int64_t ending;   /* an enum ending, once the data has decided one */
    double seconds;   /* in the epochs alone */
    struct tally tally;
    struct learning_rate rate;

    double plateau_loss; /* the lowest so far */
    int64_t plateau_epochs;

    double best_loss; /* on the validation rows */
    int64_t best_epoch;

    double baseline;        /* the loss of having learnt nothing */
    int64_t rollbacks;      /* so far */
    int64_t snapshot_epoch; /* the last whose weights were sound */
};

#endif
