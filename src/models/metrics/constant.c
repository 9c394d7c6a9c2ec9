/* A loss is convex, so the best constant is found by bisection on the sign of its slope. */
#include "models/metrics/constant.h"

#include "models/losses/loss.h"

#include <math.h>

#define MOST_HALVINGS 150
#define PRECISION 1e-7

struct tangent {
    double loss;
    double slope;
};

static float scaled_target(const struct scaling *scaling, const struct ranking *targets, size_t bin)
{
    return (drove_ranking_score(targets, bin) - scaling->target_shift) / scaling->target_scale;
}

static struct tangent tangent_at(const struct predictor *predictor, const struct ranking *targets,
                                 float score)
{
    const struct model *model = &predictor->model;
    const struct comparison how = comparison_of(model, NULL);
    struct tangent tangent = {0};

    for (size_t bin = 0; bin < targets->bin_count; bin++) {
        const double share = targets->slots[bin].positives / targets->positives;
        const float target = scaled_target(&predictor->scaling, targets, bin);
        float slope = 0;

        tangent.loss += share * model->loss->compare(&how, &score, target, &slope);
        tangent.slope += share * slope;
    }
    return tangent;
}

double drove_least_constant_loss(const struct predictor *predictor, const struct ranking *targets)
{
    if (targets->bin_count == 0) {
        return NAN;
    }

    const struct loss *loss = predictor->model.loss;
    double low = scaled_target(&predictor->scaling, targets, 0);
    double high = scaled_target(&predictor->scaling, targets, targets->bin_count - 1);
    struct tangent tangent = {0};

    for (int i = 0; i < MOST_HALVINGS; i++) {
        const double middle = (low + high) / 2;
        const double width = score_for(loss, high) - score_for(loss, low);

        tangent = tangent_at(predictor, targets, (float)score_for(loss, middle));
        if (!(fabs(tangent.slope) * width > PRECISION * tangent.loss)) {
            break;
        }
        *(tangent.slope > 0 ? &high : &low) = middle;
    }
    return tangent.loss * drove_units(loss, &predictor->scaling).of_loss;
}
