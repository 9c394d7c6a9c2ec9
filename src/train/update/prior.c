/* Near the old weights v, the old rows' summed loss is about a parabola (a Laplace approximation).
 * Of its Hessian a model keeps the diagonal, and the entries that couple each weight with its
 * intercept. Those give each feature's curvature-weighted mean m. With the means taken off the
 * features the couplings vanish, and the intercept becomes the score of the mean row, b + m'w. It
 * is that score which keeps a batch of one class from dragging all common features one way.
 *
 * Each weight w then has a parabola of its own, with C the curvature that is left:
 *
 *     g (w - v) + C/2 (w - v)^2
 *
 * The slope g needs no keeping: v was the optimum, so g cancelled the old penalties, and
 * g = -(a v + b sign(v)), with a and b the old L2 and L1 of the summed loss. With the new L2
 * penalty a'/2 w^2, the sum is
 *
 *     (C + a')/2 (w - centre)^2            centre = ((C + a) v + b sign(v)) / (C + a')
 *
 * plus a constant. The solver minimises a mean, so all is divided by the number of new rows. */
#include "train/update/prior.h"

#include "models/losses/loss.h"

#include <math.h>

/* The solver's proof needs every weight to be held, however lightly. */
#define LEAST_PRECISION 1e-6

/* Centring leaves no less of a curvature than this share, which is what floats can tell. */
#define LEAST_SHARE_LEFT 1e-6

/* How far a new class scores below the others' mean on the mean old row. */
#define NEW_LOGIT_SHORTFALL 5.0
#define NEW_MARGIN_SHORTFALL 1.5

/* Where things are in a linear model's parameters. */
struct places {
    size_t features;
    size_t outputs;
    size_t weights;
    size_t bias;
};

static struct places places_of(const struct model *model)
{
    const struct tensor *weights = feature_tensor(model);

    return (struct places){weights->rows, weights->width, weights->offset,
                           drove_model_tensor(model, "bias")->offset};
}

/* From the data's units to the weights of scaled features and targets. */
static struct penalty_factors factors_of(const struct predictor *old)
{
    const struct penalty_factors of_targets = drove_penalty_factors(old->model.loss, &old->scaling);
    const double factor = old->scaling.factor;

    return (struct penalty_factors){of_targets.l2 * factor * factor, of_targets.l1 * factor};
}

void drove_prior_take(struct prior *prior, const struct model *model,
                      struct inheritance *inheritance, const struct row_counts *counts, double l2,
                      struct pool *pool)
{
    const size_t size = (feature_tensor(model)->rows + 1) * model->outputs;

    *prior = (struct prior){
        .model = model,
        .inheritance = inheritance,
        .counts = *counts,
        .l2 = l2 * factors_of(inheritance->old).l2 * (counts->old_rows + counts->new_rows),
        .is_assumed = inheritance->curvature.diagonal == NULL,
        .precisions = drove_pool_take_zeroed(pool, size, sizeof *prior->precisions),
        .centres = drove_pool_take_zeroed(pool, size, sizeof *prior->centres),
        .means = drove_pool_take_zeroed(pool, size, sizeof *prior->means),
    };
    if (prior->is_assumed) {
        inheritance->curvature = take_curvature(model, pool);
    }
}

/* The old rows are taken to be like the new ones. A feature that those lack was still seen once. */
static void assume_curvature(const struct prior *prior, const struct places *at,
                             const struct weight_curvature *measured)
{
    const struct weight_curvature *old = &prior->inheritance->curvature;
    const float *diagonal = measured->diagonal;
    const double old_rows = prior->counts.old_rows;
    double least = INFINITY;

    for (size_t i = at->weights; i < at->weights + at->features * at->outputs; i++) {
        least = diagonal[i] > 0 ? fmin(least, diagonal[i] * prior->counts.new_rows) : least;
    }
    for (size_t i = 0; i < prior->model->size; i++) {
        if (prior->inheritance->is_old[i]) {
            old->diagonal[i] = (float)(diagonal[i] * old_rows + (isinf(least) ? 0 : least));
            old->couplings[i] = (float)(measured->couplings[i] * old_rows);
        }
    }
}

static void average_into_new_classes(float *row, const bool *is_old_class, size_t classes)
{
    double sum = 0;
    double count = 0;

    for (size_t k = 0; k < classes; k++) {
        sum += is_old_class[k] ? row[k] : 0;
        count += is_old_class[k];
    }
    for (size_t k = 0; k < classes; k++) {
        row[k] = is_old_class[k] ? row[k] : (float)(sum / count);
    }
}

/* The old rows hold a new class as firmly as they hold the average old one. */
static void assume_new_classes(const struct prior *prior, const struct places *at)
{
    const struct weight_curvature *old = &prior->inheritance->curvature;
    const bool *is_old_class = prior->inheritance->is_old + at->bias;

    average_into_new_classes(old->diagonal + at->bias, is_old_class, at->outputs);
    for (size_t j = 0; j < at->features; j++) {
        const size_t row = at->weights + j * at->outputs;

        average_into_new_classes(old->diagonal + row, is_old_class, at->outputs);
        average_into_new_classes(old->couplings + row, is_old_class, at->outputs);
    }
}

static void hold_weights(const struct prior *prior, const struct places *at)
{
    const struct inheritance *inheritance = prior->inheritance;
    const struct predictor *old = inheritance->old;
    const struct penalty_factors factors = factors_of(old);
    const double l2 = drove_recorded_number(old, "l2") * prior->counts.old_rows * factors.l2;
    const double l1 = drove_recorded_number(old, "l1") * prior->counts.old_rows * factors.l1;

    for (size_t i = 0; i < at->features * at->outputs; i++) {
        const double total = inheritance->curvature.diagonal[at->bias + i % at->outputs];
        const double diagonal = inheritance->curvature.diagonal[at->weights + i];
        const double coupling = inheritance->curvature.couplings[at->weights + i];
        const double mean = coupling / (total + LEAST_PRECISION);
        const double curvature =
            fmax(diagonal - mean * coupling, LEAST_SHARE_LEFT * diagonal) + LEAST_PRECISION;
        const double weight = inheritance->parameters[at->weights + i];
        const double pull = (curvature + l2) * weight + (weight != 0 ? copysign(l1, weight) : 0);

        prior->means[i] = mean;
        prior->precisions[i] = (curvature + prior->l2) / prior->counts.new_rows;
        prior->centres[i] = pull / (curvature + prior->l2);
    }
}

/* What the old weights of one class give the mean row of another. */
static double score_of_mean(const struct prior *prior, const struct places *at, size_t scoring,
                            size_t of)
{
    const float *parameters = prior->inheritance->parameters;
    double score = parameters[at->bias + scoring];

    for (size_t j = 0; j < at->features; j++) {
        score += prior->means[j * at->outputs + of] *
                 parameters[at->weights + j * at->outputs + scoring];
    }
    return score;
}

/* All that is known of a new class is that no old row had it. All new classes have one mean row. */
static double score_of_new_class(const struct prior *prior, const struct places *at, size_t output)
{
    const bool *is_old_class = prior->inheritance->is_old + at->bias;
    const bool has_logits = prior->model->loss->exact.probabilities != NULL;
    double sum = 0;
    double count = 0;

    for (size_t k = 0; k < at->outputs; k++) {
        sum += is_old_class[k] ? score_of_mean(prior, at, k, output) : 0;
        count += is_old_class[k];
    }
    return sum / count - (has_logits ? NEW_LOGIT_SHORTFALL : NEW_MARGIN_SHORTFALL);
}

static void hold_intercepts(const struct prior *prior, const struct places *at)
{
    const struct inheritance *inheritance = prior->inheritance;
    const size_t first = at->features * at->outputs;
    double of_new_class = NAN;

    for (size_t k = 0; k < at->outputs; k++) {
        const double total = inheritance->curvature.diagonal[at->bias + k];
        const bool is_old = inheritance->is_old[at->bias + k];

        if (!is_old && isnan(of_new_class)) {
            of_new_class = score_of_new_class(prior, at, k);
        }
        prior->precisions[first + k] = (total + LEAST_PRECISION) / prior->counts.new_rows;
        prior->centres[first + k] = is_old ? score_of_mean(prior, at, k, k) : of_new_class;
    }
}

void drove_prior_settle(const struct prior *prior, const struct weight_curvature *measured)
{
    const struct places at = places_of(prior->model);

    if (prior->is_assumed) {
        assume_curvature(prior, &at, measured);
    }
    if (at.outputs != prior->inheritance->old->model.outputs) {
        assume_new_classes(prior, &at);
    }
    hold_weights(prior, &at);
    hold_intercepts(prior, &at);
}
