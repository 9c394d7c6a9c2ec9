/* A job made definite: rows split and scaled, a model laid out and started, defaults chosen. */
#ifndef DROVE_TRAIN_PROBLEM_H
#define DROVE_TRAIN_PROBLEM_H

#include "train/train.h"

struct problem {
    struct train_settings settings; /* with nothing left to default */
    struct model model;
    struct view training;
    struct view validation;
};

/* Free the problem also after a failure. */
bool drove_problem_prepare(struct problem *problem, const struct job *job, drove_error *error);
void drove_problem_free(struct problem *problem);

#endif
