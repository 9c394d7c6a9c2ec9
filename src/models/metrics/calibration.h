/* Whether probabilities can be taken at their word: of the rows that were given about 0.8, did
 * about 0.8 come true? Of two classes, the probability is the second's. Of more, it is that of the
 * predicted class. */
#ifndef DROVE_MODELS_METRICS_CALIBRATION_H
#define DROVE_MODELS_METRICS_CALIBRATION_H

#include <stddef.h>

/* Of equal width, each closed above. */
#define CALIBRATION_BINS 10

/* Weighted sums. */
struct calibration_bin {
    double weight;
    double promised;
    double came_true;
};

/* Starts as {0}. */
struct calibration {
    struct calibration_bin bins[CALIBRATION_BINS];
};

/* The scores are logits. `actual` may be a number past the last class. */
void drove_calibration_add(struct calibration *calibration, const float *scores, size_t outputs,
                           size_t actual, double weight);

/* The expected calibration error: the mean over the rows of their bin's distance between its mean
 * probability and the share that came true. NaN without rows. */
double drove_calibration_error(const struct calibration *calibration);

#endif
