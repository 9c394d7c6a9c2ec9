/* A training run as a public report. Each function starts the report afresh. */
#ifndef DROVE_API_DESCRIBE_H
#define DROVE_API_DESCRIBE_H

#include "api/report.h"
#include "train/train.h"

struct description {
    struct drove_report report;

    /* What the trainer's own progress and report leave out. */
    const struct job *job;
    size_t rows; /* over all ranks */
    double load_seconds;
    size_t timed_epochs;
    double seconds_per_example; /* summed over those epochs */

    char hidden[MAX_HIDDEN_LAYERS * sizeof "16777216"];
    char cpus[MAX_WORKERS * sizeof "-2147483648"];
};

/* Collective. */
void drove_describe_input(struct description *description, const struct job *job,
                          double load_seconds);
void drove_describe_progress(struct description *description, const struct progress *progress);
void drove_describe_result(struct description *description, const struct report *result);

/* Adds nothing for a model with its kind's usual loss. */
void drove_describe_loss(drove_report *report, const struct model_settings *model);

#endif
