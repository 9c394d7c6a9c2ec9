/* Scoring rows with the team. Sums are exact, so the figures do not depend on its size. */
#ifndef DROVE_TRAIN_EVALUATE_H
#define DROVE_TRAIN_EVALUATE_H

#include "train/run.h"

struct evaluation {
    double loss;  /* the weighted mean, on scaled targets */
    double score; /* accuracy for classes, RMSE in the data's units for values, or NaN */
};

/* Called by all members, and over all ranks. Only the leader gets the result. A failure is left in
 * a worker's error. */
struct evaluation drove_evaluate(struct run *run, struct worker *worker, const struct view *view,
                                 const float *weights);

/* A mean loss on the training rows plus the weights' penalties, in the data's units. */
double drove_objective(const struct problem *problem, double loss, const float *weights);

#endif
