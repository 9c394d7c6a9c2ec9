/* The best constant guess for values, under any loss. */
#ifndef DROVE_MODELS_METRICS_CONSTANT_H
#define DROVE_MODELS_METRICS_CONSTANT_H

#include "models/metrics/ranking.h"
#include "models/predictor.h"

/* Its mean loss, in the data's units. The targets are the positive rows of a sorted ranking. */
double drove_least_constant_loss(const struct predictor *predictor, const struct ranking *targets);

#endif
