#include "train/solve/convex/audit.h"

#include "machine/memory_limit.h"
#include "train/solve/convex/gap.h"
#include "train/solve/convex/linear.h"
#include "train/solve/convex/risk.h"

/* The slope at a kink is anyone's choice, and a rounded one makes the better bound. */
#define SMOOTHING_PER_LOSS 2

struct audit {
    const struct model *model;
    struct objective objective;
    double *weights;
    double *scores;
};

static bool has_room(const struct solve_task *task)
{
    const double rows = (double)task->view->count;
    const double doubles =
        2 * (double)task->model->size + (3 * (double)task->model->outputs + 2) * rows;
    drove_error refusal = {0};

    return drove_memory_require(doubles * sizeof(double), "the gap", &refusal);
}

struct audit *drove_audit_take(const struct solve_task *task, const struct crew *crew,
                               struct pool *pool)
{
    struct convex_problem problem = drove_linear_problem(task);
    struct audit *audit = has_proof(&problem.penalty) && has_room(task)
                              ? drove_pool_take(pool, 1, sizeof *audit)
                              : NULL;

    if (audit != NULL) {
        problem.is_brief = true;
        audit->model = task->model;
        drove_objective_take(&audit->objective, &problem, crew, pool);
        audit->weights = take_vector(&audit->objective.space, pool);
        audit->scores = take_scores(&audit->objective, pool);
        drove_crew_take(&audit->objective.crew, pool);
    }
    return pool->failed ? NULL : audit;
}

double drove_audit_gap(const struct audit *audit, const struct member *member,
                       const float *parameters, double claimed)
{
    struct objective objective = audit->objective;

    objective.smoothing.width = 1;
    drove_objective_join(&objective, member);
    drove_read_linear_weights(&objective, audit->model, parameters, audit->weights);
    drove_matrix_multiply(&objective.matrix, &objective.crew, audit->weights, audit->scores);

    const double risk = drove_risk(&objective, &(struct score_line){.scores = audit->scores}).exact;
    const double value = risk + drove_penalty_of(&objective, audit->weights);

    if (value > 0) {
        objective.smoothing.width = SMOOTHING_PER_LOSS * value / (double)objective.problem.outputs;
    }
    return drove_relative_gap(fmax(value, claimed),
                              drove_lower_bound(&objective, audit->scores, audit->weights));
}
