/* The weights that matter most to a model. */
#ifndef DROVE_STUDY_INSPECT_HEAVIEST_H
#define DROVE_STUDY_INSPECT_HEAVIEST_H

#include "models/predictor.h"

struct heavy_weight {
    size_t feature;
    size_t output;
    double weight; /* in the data file's units */
    double scaled; /* as the model sees it, where features of different units can be compared */
};

struct heaviest {
    struct heavy_weight *weights; /* by falling size of `scaled` */
    size_t count;
    size_t nonzeros; /* among all the weights that were ranked */
    size_t total;
    size_t outputs;
    double *intercepts; /* [outputs]; NULL for an MLP */
};

/* The `most` heaviest, leaving out zeros. A factorisation ranks its biases. An MLP has no one
 * weight for a feature, so there the length of a feature's weights into the first layer stands in.
 * Free the result also after a failure. */
bool drove_heaviest(const struct predictor *predictor, size_t most, struct heaviest *heaviest,
                    drove_error *error);
void drove_heaviest_free(struct heaviest *heaviest);

#endif
