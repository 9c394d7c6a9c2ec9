/* The objective of a linear model, with weights w and scores z = X w:
 *
 *     P(w) = sum over rows of c[i] loss(z[i]) + sum over weights of l2/2 (w - centre)^2 + l1 |w|
 *
 * The rows' weights c add up to 1. The first sum is called the risk. Vectors such as w are
 * [(features + 1) x outputs], and their last row is the intercept, which L1 never touches. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_OBJECTIVE_H
#define DROVE_TRAIN_SOLVE_CONVEX_OBJECTIVE_H

#include "models/losses/exact.h"
#include "train/solve/algebra/matrix.h"
#include "train/solve/algebra/vectors.h"

#include <math.h>

struct convex_penalty {
    double l2; /* around 0, and not on the intercept */
    double l1;

    /* Both NULL, or a Gaussian prior in place of `l2`: the l2 and the centre of every weight. The
     * intercepts' precisions are all 0 or all positive. */
    const double *precisions;
    const double *centres;

    /* NULL, or what is taken off each feature for each output, so that the intercepts are the
     * scores of those rows; see centred.h. */
    const double *means;
};

/* What a user of the solver states. Everything is on the scaled data. */
struct convex_problem {
    const struct view *view;
    const struct profile *profile;
    const struct exact_loss *loss;
    double quantile; /* of the pinball loss */
    size_t outputs;
    struct convex_penalty penalty;
    double tolerance;
    bool is_brief; /* too few products will be made to pay for a copy of the rows */
};

struct smoothing {
    double width;   /* of the stretch over which a kink's slope rises by 1 */
    double caution; /* from 0 to 1: how much rows beside that stretch count as curved */
    double fading;  /* from 0: how much faster than usual that falls with their distance */
};

/* The problem, and what the crew needs to evaluate it. Each member has a copy. */
struct objective {
    struct convex_problem problem;
    struct crew crew;
    struct matrix matrix;
    struct space space;
    size_t intercept; /* where its row starts in a vector */

    float *targets;      /* [rows] */
    double *row_weights; /* [rows]: c */

    /* [rows x outputs], times c: the loss's derivatives where the risk was last evaluated. */
    double *slopes;
    double *curvatures;

    /* For a loss with a kink; see multipliers.c. */
    double *multipliers; /* [rows x outputs], or NULL for zeros */
    struct smoothing smoothing;

    double *notes; /* [NOTES_PER_OUTPUT x (outputs + 1)], the member's own */
};

#define NOTES_PER_OUTPUT 12

/* By one thread, before the crew's memory is taken. */
void drove_objective_take(struct objective *objective, const struct convex_problem *problem,
                          const struct crew *crew, struct pool *pool);

/* On the member's own copy. */
void drove_objective_join(struct objective *objective, const struct member *member);

static inline enum isa isa_of(const struct objective *objective)
{
    return objective->crew.kernels->isa;
}

static inline double *take_scores(const struct objective *objective, struct pool *pool)
{
    const struct convex_problem *problem = &objective->problem;

    return drove_pool_take(pool, problem->view->count, problem->outputs * sizeof(double));
}

/* The member's part of an array of [rows x outputs]. */
static inline struct range own_scores(const struct objective *objective)
{
    const struct range rows = drove_crew_part(&objective->crew, &objective->matrix.rows);
    const size_t outputs = objective->problem.outputs;

    return (struct range){rows.first * outputs, rows.count * outputs};
}

/* The member's part of a vector. */
static inline struct range own_weights(const struct objective *objective)
{
    return drove_crew_part(&objective->crew, &objective->space.blocks);
}

static inline bool owns_intercept(const struct objective *objective)
{
    const struct range own = own_weights(objective);

    return own.count > 0 && range_end(own) == objective->space.size;
}

/* Where the features' weights end in a block of a vector. */
static inline size_t features_end(const struct objective *objective, struct range block)
{
    return smaller(range_end(block), objective->intercept);
}

/* For a loop over a vector that keeps track of each weight's output. */
static inline size_t next_output(size_t output, size_t outputs)
{
    return output + 1 < outputs ? output + 1 : 0;
}

struct weight_penalty {
    double l2;
    double centre;
    double l1;
};

static inline struct weight_penalty penalty_at(const struct objective *objective, size_t index)
{
    const struct convex_penalty *penalty = &objective->problem.penalty;
    const bool is_feature = index < objective->intercept;
    const double l1 = is_feature ? penalty->l1 : 0;

    if (penalty->precisions != NULL) {
        return (struct weight_penalty){penalty->precisions[index], penalty->centres[index], l1};
    }
    return (struct weight_penalty){is_feature ? penalty->l2 : 0, 0, l1};
}

static inline double penalty_value(struct weight_penalty penalty, double weight)
{
    const double distance = weight - penalty.centre;

    return penalty.l2 / 2 * distance * distance + penalty.l1 * fabs(weight);
}

static inline bool intercept_is_free(const struct objective *objective)
{
    return penalty_at(objective, objective->intercept).l2 == 0;
}

/* The x that minimises (x - value)^2 / 2 + threshold |x|. */
static inline double soft_threshold(double value, double threshold)
{
    return fabs(value) > threshold ? value - copysign(threshold, value) : 0;
}

double drove_penalty_of(struct objective *objective, const double *weights);

#endif
