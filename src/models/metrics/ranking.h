/* Rows in the order of their scores, in bounded memory, and the figures that need that order.
 *
 * Rows of one score share a bin. That is exact up to MAX_RANKING_BINS distinct scores. Beyond
 * them, scores lose their last bits, one at a time, until they fit again. */
#ifndef DROVE_MODELS_METRICS_RANKING_H
#define DROVE_MODELS_METRICS_RANKING_H

#include "base/error.h"

#include <stdint.h>

#define MAX_RANKING_BINS ((size_t)1 << 17)

/* The weights of the rows that have one score. */
struct ranking_bin {
    uint32_t key;
    bool used;
    double negatives;
    double positives;
};

/* Starts as {0}. */
struct ranking {
    struct ranking_bin *slots; /* a hash table, at most half full, until it is sorted */
    size_t slot_count;
    size_t bin_count;
    unsigned lost_bits;
    double negatives; /* of all bins, once sorted */
    double positives;
};

/* The weight is above 0. */
bool drove_ranking_add(struct ranking *ranking, float score, bool positive, double weight,
                       drove_error *error);

/* Puts the bins in slots[bin_count], by ascending score. No rows may be added afterwards, and the
 * functions below need it. */
void drove_ranking_sort(struct ranking *ranking);

float drove_ranking_score(const struct ranking *ranking, size_t bin);

/* The area under the ROC curve: the chance that a positive row outscores a negative one, a tie
 * counting half. NaN without rows of both kinds. */
double drove_ranking_area(const struct ranking *ranking);

/* The mean, over the positive rows, of the precision among the rows that score at least as high.
 * NaN without positive rows. */
double drove_ranking_average_precision(const struct ranking *ranking);

/* The mean distance of the positive rows' scores from their median. */
double drove_ranking_median_distance(const struct ranking *ranking);

void drove_ranking_free(struct ranking *ranking);

#endif
