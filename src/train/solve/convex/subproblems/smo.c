/* To keep the sum, a step raises one of u and lowers another by as much, as far as it pays or the
 * bounds allow (Platt 1998). The one that rises has the least gradient, and its partner is the one
 * that gains most (Fan, Chen and Lin 2005). At the minimum no such pair gains anything. */
#include "train/solve/convex/subproblems/smo.h"

#include <math.h>

/* Between equal rows nothing bends, and the step goes to a bound. */
#define LEAST_DISTANCE 1e-200

struct extremes {
    size_t riser;
    double lowest;  /* gradient of those that can rise */
    double highest; /* and of those that can fall */
};

static struct extremes find_extremes(const struct box_problem *problem)
{
    struct extremes found = {.lowest = INFINITY, .highest = -INFINITY};

    for (size_t i = 0; i < problem->order; i++) {
        const double gradient = problem->gradients[i];

        if (gradient < found.lowest && problem->solution[i] < problem->upper[i]) {
            found.lowest = gradient;
            found.riser = i;
        }
        if (gradient > found.highest && problem->solution[i] > problem->lower[i]) {
            found.highest = gradient;
        }
    }
    return found;
}

static double squared_distance(const struct box_problem *problem, size_t i, size_t j)
{
    const double distance =
        problem->diagonal[i] + problem->diagonal[j] - 2 * problem->products[i * problem->order + j];

    return distance > LEAST_DISTANCE ? distance : LEAST_DISTANCE;
}

static size_t find_partner(const struct box_problem *problem, size_t riser)
{
    size_t partner = riser;
    double best = 0;

    for (size_t j = 0; j < problem->order; j++) {
        const double spread = problem->gradients[j] - problem->gradients[riser];
        const double distance = squared_distance(problem, riser, j);

        if (spread * fabs(spread) > best * distance && problem->solution[j] > problem->lower[j]) {
            best = spread * spread / distance;
            partner = j;
        }
    }
    return partner;
}

/* Returns the decrease. */
static double take_step(const struct box_problem *problem, size_t riser, size_t faller)
{
    const double *of_riser = problem->products + riser * problem->order;
    const double *of_faller = problem->products + faller * problem->order;
    double *u = problem->solution;
    double *gradients = problem->gradients;
    const double spread = gradients[faller] - gradients[riser];
    const double curvature = squared_distance(problem, riser, faller) / problem->l2;
    const double room_above = problem->upper[riser] - u[riser];
    const double room_below = u[faller] - problem->lower[faller];
    const double step = fmin(spread / curvature, fmin(room_above, room_below));
    const double factor = step / problem->l2;

    u[riser] = step < room_above ? u[riser] + step : problem->upper[riser];
    u[faller] = step < room_below ? u[faller] - step : problem->lower[faller];
    gradients[riser] += factor * problem->ridge[riser];
    gradients[faller] -= factor * problem->ridge[faller];
#pragma omp simd
    for (size_t i = 0; i < problem->order; i++) {
        gradients[i] += factor * (of_riser[i] - of_faller[i]);
    }
    return step * (spread - step * curvature / 2);
}

double drove_smo_solve(const struct box_problem *problem)
{
    double depth = 0; /* below the value at zero */

    for (size_t i = 0; i < problem->order; i++) {
        problem->solution[i] = 0;
        problem->diagonal[i] = problem->products[i * problem->order + i] + problem->ridge[i];
    }

    struct extremes extremes = find_extremes(problem);

    for (size_t step = 0; step < problem->most_steps &&
                          extremes.highest - extremes.lowest > problem->tolerance * depth;
         step++) {
        depth += take_step(problem, extremes.riser, find_partner(problem, extremes.riser));
        extremes = find_extremes(problem);
    }
    if (isinf(extremes.lowest) || isinf(extremes.highest)) {
        return isinf(extremes.lowest) ? extremes.highest : extremes.lowest;
    }
    return (extremes.lowest + extremes.highest) / 2;
}
