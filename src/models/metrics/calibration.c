#include "models/metrics/calibration.h"

#include "models/score.h"

#include <math.h>

static double softmax_of(const float *scores, size_t outputs, size_t best)
{
    double sum = 0;

    for (size_t k = 0; k < outputs; k++) {
        sum += expf(scores[k] - scores[best]);
    }
    return 1 / sum;
}

void drove_calibration_add(struct calibration *calibration, const float *scores, size_t outputs,
                           size_t actual, double weight)
{
    const size_t class = outputs == 1 ? 1 : drove_best_class(scores, outputs);
    const double chance =
        outputs == 1 ? 1 / (1 + exp(-(double)*scores)) : softmax_of(scores, outputs, class);
    const double place = fmax(ceil(chance * CALIBRATION_BINS) - 1, 0);
    struct calibration_bin *bin = &calibration->bins[(size_t)place];

    bin->weight += weight;
    bin->promised += weight * chance;
    bin->came_true += actual == class ? weight : 0;
}

double drove_calibration_error(const struct calibration *calibration)
{
    double distance = 0;
    double weight = 0;

    for (size_t i = 0; i < CALIBRATION_BINS; i++) {
        const struct calibration_bin *bin = &calibration->bins[i];

        distance += fabs(bin->promised - bin->came_true);
        weight += bin->weight;
    }
    return distance / weight;
}
