/* Scoring rows with the team. Sums are exact, so the figures do not depend on its size. */
#ifndef DROVE_TRAIN_CONTROL_EVALUATE_H
#define DROVE_TRAIN_CONTROL_EVALUATE_H

#include "train/control/control.h"

/* One member's sums. */
struct scores {
    struct exact_sum losses;
    struct exact_sum weights;
    struct exact_sum metric;      /* right classes or squared errors, by the rows' own weights */
    struct exact_sum own_weights; /* without the classes' */
    int64_t broken_off;           /* 1 if it left rows out, for an interruption */
};

struct evaluation {
    double loss;  /* the weighted mean, on scaled targets */
    double score; /* accuracy for classes, RMSE in the data's units for values, or NaN */
};

/* Called by all members, and over all ranks. Only the leader gets the result. A failure is left in
 * a worker's error. In an epoch's review, an interruption cuts it short and halts the run. */
struct evaluation drove_evaluate(struct control *control, struct worker *worker,
                                 const struct view *view, const float *weights);

/* The memory that this takes, for all members together. */
size_t drove_evaluation_bytes(const struct problem *problem, size_t members);

/* A mean loss on the training rows plus the weights' penalties, in the data's units. */
double drove_objective(const struct problem *problem, double loss, const float *weights);

/* Called by all members: puts the validation figures of these weights, and if asked their
 * objective, in the monitor's progress. */
void drove_measure(struct control *control, struct worker *worker, const float *weights,
                   bool wants_objective);

#endif
