/* Training runs in a line each. Everything here lives until the test's process ends. */
#ifndef DROVE_TESTS_TRAINING_H
#define DROVE_TESTS_TRAINING_H

#include "support/generated.h"
#include "support/support.h"
#include "train/modes/mode.h"

#include <stdatomic.h>

/* The textbook's method, with nothing left to a default. Later options override these. */
#define PLAIN "--optimizer sgd --schedule constant --scale none --l2 0 "

#define MOST_NOTED_EPOCHS 64

struct outcome {
    bool succeeded;
    drove_error error;
    struct heard warnings;
    struct predictor predictor;
    struct report report;
    struct progress epochs[MOST_NOTED_EPOCHS + 1]; /* as each ended, from 1 */
    struct observer observer;                      /* the job's own, which is still called */
};

/* Options are written as on the command line. There is one thread unless they say otherwise. */
struct job job_of(const struct dataset *data, const char *options, ...) PRINTF_LIKE(2);

const struct outcome *attempt(struct job job);

/* These assert that the run succeeds. */
const struct outcome *fit(struct job job);
#define train(...) fit(job_of(__VA_ARGS__))

/* This asserts that it fails. */
const struct outcome *assert_refused(struct job job, drove_status status, const char *part);

/* Each of `count` fake ranks takes one of the jobs. */
const struct outcome **attempt_on_ranks(size_t count, const struct job *jobs);

/* Asserts that all ranks succeed with the same weights. */
const struct outcome *fit_on_ranks(size_t count, const struct job *jobs);

#define RUN_CHECKPOINT "run.checkpoint"

/* An observer. A full-batch pass counts as an epoch. */
void interrupt_after_an_epoch(void *context, const struct progress *progress,
                              struct steering *steering);

/* Interrupts the run after every epoch, and resumes it from RUN_CHECKPOINT on another team. */
const struct outcome *fit_in_pieces(struct job job);

/* A caller's own model over the rows x of a dense set: the loss is the sum over j of
 * curvatures[j] (w[j] - x[j])^2 / 2, and so is least at their mean. */
struct bowl {
    struct custom_model model;
    const struct dataset *centres;
    double *curvatures;  /* all 1 at first */
    atomic_uint *visits; /* of each row */
};

struct bowl *bowl_of(const struct dataset *centres);

/* The job with the bowl in place of its data. */
struct job in_bowl(const struct bowl *bowl, struct job job);

static inline const float *parameters_of(const struct outcome *outcome)
{
    return outcome->predictor.model.parameters;
}

/* A linear model's weights and then its bias, as support/reference.h lays them out. */
double *linear_weights(const struct outcome *outcome);

/* The largest difference between two models' parameters; infinite if any is NaN. */
double distance_between(const struct outcome *a, const struct outcome *b);

void assert_same_bits(const struct outcome *a, const struct outcome *b, const char *what);

/* A NaN is near nothing. */
#define assert_near(actual, expected, tolerance) \
    assert_near_at(actual, expected, tolerance, #actual, __FILE__, __LINE__)

void assert_near_at(double actual, double expected, double tolerance, const char *what,
                    const char *file, int line);

#endif
