/* The search for the settings that do best on rows they were not trained on. */
#ifndef DROVE_STUDY_TUNE_TUNE_H
#define DROVE_STUDY_TUNE_TUNE_H

#include "study/tune/trials.h"

struct search {
    const struct drove_options *options;
    struct validation validation;

    /* With no axes, l2 is searched, unless the options give it. */
    struct grid grid;

    /* 0 tries the whole grid. Otherwise this many are drawn: an axis of two real numbers is then a
     * range, and if there is none, no combination is drawn twice. */
    size_t random_trials;
};

/* Starts as {0}. */
struct tuning {
    struct trial *trials;
    size_t count;
    size_t capacity;
    size_t best;
    bool by_score; /* the trials' losses are of different kinds, and cannot be compared */

    size_t searched_count;
    const char *searched[MAX_OPTIONS]; /* the options' names */
};

/* Fails if no trial succeeds. Free the tuning also after a failure. */
bool drove_tune(const struct search *search, struct tuning *tuning, drove_error *error);

/* Trains with the best settings on all the rows, but for a holdout that early stopping needs. */
bool drove_refit(const struct search *search, const struct tuning *tuning,
                 struct predictor *predictor, drove_error *error);

void drove_tuning_free(struct tuning *tuning);

#endif
