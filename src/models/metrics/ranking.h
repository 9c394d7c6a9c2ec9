/* The area under the ROC curve, in bounded memory: the chance that a positive row outscores a
 * negative one, a tie counting half.
 *
 * Rows of one score share a bin. That is exact up to MAX_RANKING_BINS distinct scores. Beyond
 * them, scores lose their last bits, one at a time, until they fit again. */
#ifndef DROVE_MODELS_METRICS_RANKING_H
#define DROVE_MODELS_METRICS_RANKING_H

#include "base/error.h"

#define MAX_RANKING_BINS ((size_t)1 << 17)

struct ranking_bin;

/* Starts as {0}. */
struct ranking {
    struct ranking_bin *slots; /* a hash table, at most half full */
    size_t slot_count;
    size_t bin_count;
    unsigned lost_bits;
};

/* The weight is above 0. */
bool drove_ranking_add(struct ranking *ranking, float score, bool positive, double weight,
                       drove_error *error);

/* The area, or NaN without rows of both kinds. No rows may be added afterwards. */
double drove_ranking_finish(struct ranking *ranking);

void drove_ranking_free(struct ranking *ranking);

#endif
