/* Each tensor is cut into slices, of single weights where it is small, and the loss of a few rows
 * is followed along a direction of random signs in each slice. So every weight takes part, at a
 * cost that does not depend on the number of rows.
 *
 * No one step suits all data in float32: a long one bends or crosses a kink of ReLU or the hinge,
 * and a short one drowns in rounding. The step therefore goes down a ladder, and the differences
 * themselves, never the gradient under test, say which rung to believe. */
#include "study/inspect/gradient_check.h"

#include "base/memory.h"
#include "base/random.h"
#include "machine/memory_limit.h"
#include "models/score.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define ROWS_PER_DIRECTION 3
#define ROWS_FOR_WEIGHTS 16
#define MOST_DIRECTIONS 256
#define WORK_LIMIT ((size_t)1 << 25) /* directions times weights */
#define RUNGS 24
#define RUNG_RATIO 4
#define USUAL_SPREAD 0.5
#define FELT_SHARE 0.01
#define RESOLUTION (GRADIENT_TOLERANCE / 5)

struct probe {
    const struct problem *problem;
    struct model model; /* with weights of its own */
    float *gradient;
    float *saved;  /* the slice's weights before any step */
    double spread; /* of the weights around their start */
    uint32_t rows[ROWS_FOR_WEIGHTS];
    size_t row_count;
    struct range slice;
    uint64_t key;
    drove_error *error;
    bool failed;
};

struct slope {
    double value;
    double doubt;
};

static bool has_gradient(const struct tensor *tensor)
{
    return tensor->role != TENSOR_FIXED && !is_statistic(tensor);
}

static void draw_rows(struct probe *probe, size_t count)
{
    const struct view *view = &probe->problem->training;

    probe->key = random_bits(probe->key, 0);
    probe->row_count = count;
    for (size_t i = 0; i < count; i++) {
        const size_t position = random_below(~probe->key, i, view->count);

        probe->rows[i] = view_row(view, position);
    }
}

/* Also adds to the gradient. */
static double loss_now(struct probe *probe)
{
    const struct problem *problem = probe->problem;
    double loss = 0;

    probe->failed =
        probe->failed ||
        !drove_sum_gradient(&probe->model, &problem->training, problem->settings.parallel.kernels,
                            probe->rows, probe->row_count, probe->gradient, &loss, probe->error);
    return loss;
}

static void scatter_weights(struct probe *probe, double spread)
{
    const struct model *model = &probe->model;
    const float *start = probe->problem->model.parameters;

    for (size_t t = 0; t < model->tensor_count; t++) {
        const struct tensor *tensor = &model->tensors[t];
        const size_t end = tensor->offset + tensor->rows * tensor->width;

        for (size_t i = tensor->offset; has_gradient(tensor) && i < end; i++) {
            model->parameters[i] =
                start[i] + (float)(spread * (2 * random_uniform(probe->key, i) - 1));
        }
    }
    if (model->settings.kind->project != NULL) {
        model->settings.kind->project(model, probe->problem->settings.parallel.kernels,
                                      model->parameters);
    }
}

static double loss_at_spread(struct probe *probe, double spread)
{
    probe->spread = spread;
    scatter_weights(probe, spread);
    return loss_now(probe);
}

/* Zero weights hide most mistakes, and so do weights that saturate the loss. So noise is added to
 * the start. It grows until the loss changes, and then shrinks until the loss is back at its old
 * order of magnitude. */
static void choose_weights(struct probe *probe)
{
    draw_rows(probe, ROWS_FOR_WEIGHTS);

    const double start = loss_now(probe);
    const double limit = 2 * fabs(start) + 0.5 * ROWS_FOR_WEIGHTS;
    double loss = loss_at_spread(probe, USUAL_SPREAD);

    for (int rung = 0; rung < RUNGS / 2 && fabs(loss - start) < FELT_SHARE * fabs(start); rung++) {
        loss = loss_at_spread(probe, probe->spread * RUNG_RATIO);
    }
    for (int rung = 0; rung < RUNGS && !(fabs(loss) <= limit); rung++) {
        loss = loss_at_spread(probe, probe->spread / RUNG_RATIO);
    }
}

static float sign_at(const struct probe *probe, size_t index)
{
    return index == 0 || random_bits(probe->key, index) >> 63 ? 1.0F : -1.0F;
}

static double loss_after(struct probe *probe, double step)
{
    float *weights = probe->model.parameters + probe->slice.first;

    for (size_t i = 0; i < probe->slice.count; i++) {
        weights[i] = probe->saved[i] + (float)step * sign_at(probe, i);
    }
    return loss_now(probe);
}

/* On a smooth loss the central difference settles, and the gap between the forward and the
 * backward one shrinks with the step. At a kink the gap stays. */
static struct slope numeric_slope(struct probe *probe, double loss)
{
    struct slope best = {0, INFINITY};
    double best_share = INFINITY;
    double last_central = NAN;
    double last_gap = NAN;

    for (int rung = 0; rung < RUNGS; rung++) {
        const double step = 32 * fmax(probe->spread, USUAL_SPREAD) * pow(RUNG_RATIO, -rung);
        const double forward = (loss_after(probe, step) - loss) / step;
        const double backward = (loss - loss_after(probe, -step)) / step;
        const double central = (forward + backward) / 2;
        const double gap = forward - backward;
        const double rounding = FLT_EPSILON * fabs(loss) / step;
        const double doubt =
            fabs(central - last_central) + fabs(gap - last_gap / RUNG_RATIO) + rounding;

        if (forward == 0 && backward == 0) {
            return best_share <= RESOLUTION ? best : (struct slope){0, rounding};
        }
        if (doubt / fabs(central) < best_share) {
            best = (struct slope){central, doubt};
            best_share = doubt / fabs(central);
        }
        if (RUNG_RATIO * rounding > best_share * fabs(central) && best_share < 1) {
            break;
        }
        last_central = central;
        last_gap = gap;
    }
    return best;
}

/* The slope that the gradient claims, and in `*length` the size to expect of such a slope. */
static double analytic_slope(const struct probe *probe, double *length)
{
    const float *gradient = probe->gradient + probe->slice.first;
    double slope = 0;
    double squares = 0;

    for (size_t i = 0; i < probe->slice.count; i++) {
        slope += gradient[i] * sign_at(probe, i);
        squares += (double)gradient[i] * gradient[i];
    }
    *length = sqrt(squares);
    return slope;
}

static void compare_slice(struct probe *probe, const struct tensor *tensor, struct range slice,
                          struct gradient_check *check)
{
    float *weights = probe->model.parameters + tensor->offset + slice.first;
    double length = 0;

    probe->slice = (struct range){tensor->offset + slice.first, slice.count};
    draw_rows(probe, ROWS_PER_DIRECTION);
    memcpy(probe->saved, weights, slice.count * sizeof *weights);
    memset(probe->gradient + probe->slice.first, 0, slice.count * sizeof *weights);

    const double loss = loss_now(probe);
    const double analytic = analytic_slope(probe, &length);
    const struct slope numeric = numeric_slope(probe, loss);
    const double size = fmax(length, fabs(numeric.value));
    const double error = isfinite(analytic) ? fabs(analytic - numeric.value) / size : INFINITY;

    memcpy(weights, probe->saved, slice.count * sizeof *weights);
    if (analytic == 0 && size == 0) {
        return; /* these rows do not reach these weights */
    }
    if (isfinite(analytic) && !(numeric.doubt <= RESOLUTION * size)) {
        check->undecided++;
        return;
    }

    if (check->compared++ == 0 || error > check->error) {
        check->error = error;
        check->analytic = analytic;
        check->numeric = numeric.value;
        check->parameters = slice;
        snprintf(check->tensor, sizeof check->tensor, "%s", tensor->name);
    }
}

static void compare_tensors(struct probe *probe, struct gradient_check *check)
{
    const struct model *model = &probe->model;
    const size_t directions = smaller(WORK_LIMIT / larger(model->size, 1), MOST_DIRECTIONS);
    const size_t each = larger(directions / model->tensor_count, 4);

    for (size_t t = 0; t < model->tensor_count; t++) {
        const struct tensor *tensor = &model->tensors[t];
        const size_t size = has_gradient(tensor) ? tensor->rows * tensor->width : 0;
        const size_t slices = smaller(size, each);

        /* A small tensor is gone over several times, with other rows. */
        for (size_t i = 0; size > 0 && i < each && !probe->failed; i++) {
            compare_slice(probe, tensor, share_of(size, i % slices, slices), check);
        }
    }
}

bool drove_check_gradient(const struct problem *problem, struct gradient_check *check,
                          drove_error *error)
{
    const size_t size = problem->model.size;
    struct pool pool = {.error = error};
    struct probe probe = {
        .problem = problem,
        .model = problem->model,
        .key = random_key(problem->settings.steps.seed, FOR_SAMPLES, 0),
        .error = error,
    };

    *check = (struct gradient_check){0};
    if (problem->training.count == 0) {
        return true; /* a rank with no rows has nothing to compare */
    }
    if (!drove_memory_require(2.25 * sizeof(float) * (double)size, "the gradient check", error)) {
        return false;
    }
    probe.model.parameters = drove_pool_take(&pool, size, sizeof(float));
    probe.gradient = drove_pool_take_zeroed(&pool, size, sizeof(float));
    probe.saved = drove_pool_take(&pool, size / 4 + 1, sizeof(float));

    if (!pool.failed) {
        memcpy(probe.model.parameters, problem->model.parameters, size * sizeof(float));
        choose_weights(&probe);
        compare_tensors(&probe, check);
        check->passed = check->compared > 0 && check->error <= GRADIENT_TOLERANCE;
    }

    const bool succeeded = !pool.failed && !probe.failed;

    drove_pool_free(&pool);
    return succeeded;
}
