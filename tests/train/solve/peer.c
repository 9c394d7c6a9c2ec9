#include "train/solve/peer.h"

#include "support/support.h"

#include <math.h>
#include <string.h>

#define MOST_OUTPUTS 4

/* The objective with its kinks rounded by `softness`, and its derivatives. */
struct model_of_objective {
    double value;
    double gradient[MOST_PEER_WEIGHTS];
    double hessian[MOST_PEER_WEIGHTS][MOST_PEER_WEIGHTS];
};

struct row_loss {
    double value;
    double slopes[MOST_OUTPUTS];
    double bends[MOST_OUTPUTS][MOST_OUTPUTS];
};

struct peer {
    const struct peer_problem *problem;
    size_t features;
    size_t outputs;
    size_t size;
    double softness;
    double means[MOST_PEER_WEIGHTS]; /* by which the features are centred */
    double *row_weights;
};

size_t peer_outputs(const struct peer_problem *problem)
{
    const size_t classes = problem->data->schema.classes.count;

    return classes > 2 ? classes : 1;
}

static struct peer peer_of(const struct peer_problem *problem)
{
    const struct rows *rows = &problem->data->rows;
    struct peer peer = {.problem = problem,
                        .features = problem->data->schema.features,
                        .outputs = peer_outputs(problem),
                        .row_weights = lasting(rows->count, sizeof(double))};
    double totals[MOST_OUTPUTS] = {0};
    double total = 0;

    peer.size = (peer.features + 1) * peer.outputs;
    ck_assert_uint_le(peer.size, MOST_PEER_WEIGHTS);
    for (size_t i = 0; i < rows->count; i++) {
        peer.row_weights[i] = rows->weights != NULL ? rows->weights[i] : 1;
        totals[problem->balances_classes ? (size_t)rows->targets[i] : 0] += peer.row_weights[i];
    }
    for (size_t i = 0; i < rows->count; i++) {
        peer.row_weights[i] /= totals[problem->balances_classes ? (size_t)rows->targets[i] : 0];
        total += peer.row_weights[i];
    }
    for (size_t i = 0; i < rows->count; i++) {
        peer.row_weights[i] /= total;
    }
    return peer;
}

/* max(u, 0) as (u + sqrt(u^2 + softness^2)) / 2. */
static double soft_ramp(double u, double softness, double *slope, double *bend)
{
    const double root = sqrt(u * u + softness * softness);
    const double value = u >= 0 ? (u + root) / 2 : softness * softness / (root - u) / 2;

    *slope = root > 0 ? value / root : 0;
    *bend = root > 0 ? softness * softness / (2 * root * root * root) : 0;
    return value;
}

/* With two classes, the first has a score of zero. */
static struct row_loss cross_entropy(size_t outputs, const double *scores, size_t target)
{
    const size_t hidden = outputs == 1;
    struct row_loss loss = {0};
    double all[MOST_OUTPUTS + 1] = {0};
    double largest = -INFINITY;
    double total = 0;
    double others = 0;

    memcpy(all + hidden, scores, outputs * sizeof *scores);
    for (size_t k = 0; k < outputs + hidden; k++) {
        largest = fmax(largest, all[k]);
    }
    loss.value = largest - all[target];
    for (size_t k = 0; k < outputs + hidden; k++) {
        all[k] = exp(all[k] - largest);
        total += all[k];
        others += k != target ? all[k] : 0;
    }
    loss.value += log1p(others + (all[target] - 1));

    for (size_t k = 0; k < outputs; k++) {
        const double p = all[k + hidden] / total;

        loss.slopes[k] = k + hidden == target ? -others / total : p;
        for (size_t l = 0; l < outputs; l++) {
            loss.bends[k][l] = k == l && k + hidden == target
                                   ? p * others / total
                                   : p * ((k == l) - all[l + hidden] / total);
        }
    }
    return loss;
}

/* Huber's loss is 1/2 r^2 less 1/2 (|r| - 1)^2 beyond 1. Where it is straight, the steps are damped
 * by a curvature that is not there. */
static struct row_loss loss_of_value(const struct peer *peer, double score, double target)
{
    const double miss = score - target;
    const double beyond = fmax(fabs(miss) - 1, 0);
    const double mean = exp(score);
    struct row_loss loss = {0};

    switch (peer->problem->loss) {
    case PEER_HUBER:
        return (struct row_loss){(miss * miss - beyond * beyond) / 2,
                                 {miss - copysign(beyond, miss)},
                                 {{beyond > 0 ? peer->softness / fabs(miss) : 1}}};
    case PEER_QUANTILE:
        loss.value = soft_ramp(miss, peer->softness, &loss.slopes[0], &loss.bends[0][0]) -
                     PEER_QUANTILE_SHARE * miss;
        loss.slopes[0] -= PEER_QUANTILE_SHARE;
        return loss;
    case PEER_POISSON:
        return (struct row_loss){(target > 0 ? target * log(target / mean) : 0) - target + mean,
                                 {mean - target},
                                 {{mean}}};
    default:
        return (struct row_loss){miss * miss / 2, {miss}, {{1}}};
    }
}

static struct row_loss loss_of_row(const struct peer *peer, const double *scores, double target)
{
    struct row_loss loss = {0};

    if (peer->problem->loss == PEER_CROSS_ENTROPY) {
        return cross_entropy(peer->outputs, scores, (size_t)target);
    }
    if (peer->problem->data->schema.task == TASK_REGRESS) {
        return loss_of_value(peer, scores[0], target);
    }
    for (size_t k = 0; k < peer->outputs; k++) {
        const double sign = (double)(peer->outputs == 1 ? 1 : k) == target ? 1 : -1;
        const double hinge =
            soft_ramp(1 - sign * scores[k], peer->softness, &loss.slopes[k], &loss.bends[k][k]);
        const bool is_squared = peer->problem->loss == PEER_SQUARED_HINGE;

        if (is_squared) {
            loss.bends[k][k] = 2 * (loss.slopes[k] * loss.slopes[k] + hinge * loss.bends[k][k]);
            loss.slopes[k] *= 2 * hinge;
        }
        loss.value += is_squared ? hinge * hinge : hinge;
        loss.slopes[k] *= -sign;
    }
    return loss;
}

static void add_row(const struct peer *peer, const double *weights, size_t row, bool wants_hessian,
                    struct model_of_objective *model)
{
    const struct rows *rows = &peer->problem->data->rows;
    const size_t outputs = peer->outputs;
    double x[MOST_PEER_WEIGHTS];
    double scores[MOST_OUTPUTS] = {0};

    for (size_t j = 0; j <= peer->features; j++) {
        x[j] = j < peer->features ? rows->values[row * peer->features + j] - peer->means[j] : 1;
        for (size_t k = 0; k < outputs; k++) {
            scores[k] += x[j] * weights[j * outputs + k];
        }
    }

    const struct row_loss loss = loss_of_row(peer, scores, rows->targets[row]);

    model->value += peer->row_weights[row] * loss.value;
    for (size_t a = 0; wants_hessian && a < peer->size; a++) {
        const double weighted = peer->row_weights[row] * x[a / outputs];

        model->gradient[a] += weighted * loss.slopes[a % outputs];
        for (size_t j = 0; j <= peer->features; j++) {
            for (size_t l = 0; l < outputs; l++) {
                model->hessian[a][j * outputs + l] += weighted * x[j] * loss.bends[a % outputs][l];
            }
        }
    }
}

static void expand(const struct peer *peer, const double *weights, bool wants_hessian,
                   struct model_of_objective *model)
{
    const struct peer_problem *problem = peer->problem;

    memset(model, 0, wants_hessian ? sizeof *model : offsetof(struct model_of_objective, hessian));
    for (size_t row = 0; row < problem->data->rows.count; row++) {
        add_row(peer, weights, row, wants_hessian, model);
    }
    for (size_t a = 0; a < peer->features * peer->outputs; a++) {
        const double charge = problem->l1 * weights[a];
        double slope = 0;
        double bend = 0;
        const double size = 2 * soft_ramp(charge, peer->softness, &slope, &bend) - charge;

        model->value += problem->l2 / 2 * weights[a] * weights[a] + (problem->l1 > 0 ? size : 0);
        model->gradient[a] += problem->l2 * weights[a] + problem->l1 * (2 * slope - 1);
        model->hessian[a][a] += problem->l2 + 2 * problem->l1 * problem->l1 * bend;
    }
}

double peer_objective(const struct peer_problem *problem, const double *weights)
{
    const struct peer peer = peer_of(problem);
    static struct model_of_objective model;

    expand(&peer, weights, false, &model);
    return model.value;
}

/* Gauss's elimination, which needs no pivoting on such a matrix. Returns the slope along the step.
 */
static double newton_step(size_t size, struct model_of_objective *model, double *step)
{
    double slope = 0;

    for (size_t a = 0; a < size; a++) {
        model->hessian[a][a] = model->hessian[a][a] * (1 + 1e-12) + 1e-200;
        step[a] = -model->gradient[a];
    }
    for (size_t a = 0; a < size; a++) {
        for (size_t b = 0; b < size; b++) {
            const double factor = b != a ? model->hessian[b][a] / model->hessian[a][a] : 0;

            for (size_t c = a; c < size; c++) {
                model->hessian[b][c] -= factor * model->hessian[a][c];
            }
            step[b] -= factor * step[a];
        }
    }
    for (size_t a = 0; a < size; a++) {
        step[a] /= model->hessian[a][a];
        slope += step[a] * model->gradient[a];
    }
    return slope;
}

static bool improve(const struct peer *peer, double *weights)
{
    static struct model_of_objective model;
    double step[MOST_PEER_WEIGHTS];
    double tried[MOST_PEER_WEIGHTS];

    expand(peer, weights, true, &model);

    const double value = model.value;
    const double slope = newton_step(peer->size, &model, step);

    for (int halvings = 0; halvings < 60 && -slope > 1e-14 * value; halvings++) {
        for (size_t a = 0; a < peer->size; a++) {
            tried[a] = weights[a] + ldexp(step[a], -halvings);
        }
        expand(peer, tried, false, &model);
        if (model.value < value + ldexp(slope, -halvings) / 4) {
            memcpy(weights, tried, peer->size * sizeof *weights);
            return true;
        }
    }
    return false;
}

void peer_solve(const struct peer_problem *problem, double *weights)
{
    const struct rows *rows = &problem->data->rows;
    const bool has_kinks = (problem->loss != PEER_CROSS_ENTROPY && problem->loss != PEER_SQUARED &&
                            problem->loss != PEER_POISSON) ||
                           problem->l1 > 0;
    struct peer peer = peer_of(problem);

    memset(weights, 0, peer.size * sizeof *weights);
    for (size_t j = 0; j < peer.features; j++) {
        peer.means[j] = rows->values[(rows->count - 1) * peer.features + j];
    }

    for (int digits = 0; digits <= (has_kinks ? 13 : 0); digits++) {
        peer.softness = pow(10, -digits);
        for (int steps = 0; steps < 100 && improve(&peer, weights); steps++) {
        }
    }
    for (size_t a = 0; a < peer.features * peer.outputs; a++) {
        weights[peer.features * peer.outputs + a % peer.outputs] -=
            peer.means[a / peer.outputs] * weights[a];
    }
}
