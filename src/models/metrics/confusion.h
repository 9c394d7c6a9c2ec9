/* Which classes are taken for which, and the precision, recall and F1 that follow. */
#ifndef DROVE_MODELS_METRICS_CONFUSION_H
#define DROVE_MODELS_METRICS_CONFUSION_H

#include "base/error.h"

#include <stdint.h>

/* With more classes there is no matrix, but still each class's own figures. */
#define MAX_MATRIX_CLASSES ((size_t)1000)

/* The actual class of a row whose label the model never saw. */
#define NO_CLASS SIZE_MAX

/* Sums of the rows' weights. */
struct class_tally {
    double actual;
    double predicted;
    double right;
};

struct confusion {
    size_t classes;
    struct class_tally *tallies; /* [classes] */
    double *matrix;              /* NULL, or [actual x predicted] */
};

/* Each is 0 where it would be 0 / 0. */
struct class_figures {
    double precision; /* of the rows predicted to be in the class, the share that are */
    double recall;    /* of the rows in the class, the share predicted to be */
    double f1;        /* their harmonic mean */
};

bool drove_confusion_start(struct confusion *confusion, size_t classes, drove_error *error);
void drove_confusion_add(struct confusion *confusion, size_t actual, size_t predicted,
                         double weight);

struct class_figures drove_class_figures(struct class_tally tally);

/* Of two classes, the second's. Of more, the mean over those that occur or are predicted. */
struct class_figures drove_confusion_summary(const struct confusion *confusion);

/* The same, had each of the rows, which weigh `weight` in all, been given the commonest class. */
struct class_figures drove_confusion_baseline(const struct confusion *confusion, double weight);

/* Harmless on {0}. */
void drove_confusion_free(struct confusion *confusion);

#endif
