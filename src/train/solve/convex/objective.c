#include "train/solve/convex/objective.h"

#include "train/solve/algebra/doubles.h"
#include "train/solve/convex/risk.h"

static size_t notes_size(const struct objective *objective)
{
    return round_up(NOTES_PER_OUTPUT * (objective->problem.outputs + 1), DOUBLES_PER_LINE);
}

void drove_objective_take(struct objective *objective, const struct convex_problem *problem,
                          const struct crew *crew, struct pool *pool)
{
    const struct view *view = problem->view;
    const size_t features = view->data->schema.features;

    *objective = (struct objective){
        .problem = *problem,
        .crew = *crew,
        .space = drove_space(features + 1, problem->outputs),
        .intercept = features * problem->outputs,
        .targets = drove_pool_take(pool, view->count, sizeof(float)),
        .row_weights = drove_pool_take(pool, view->count, sizeof(double)),
    };
    objective->slopes = take_scores(objective, pool);
    objective->curvatures = take_scores(objective, pool);
    objective->notes = drove_pool_take(pool, crew->workers, notes_size(objective) * sizeof(double));

    objective->matrix = (struct matrix){
        .view = view,
        .profile = problem->profile,
        .width = problem->outputs,
        .may_copy = !problem->is_brief,
    };
    drove_matrix_take(&objective->matrix, &objective->crew, pool);
    crew_needs(&objective->crew, 4 * (problem->outputs + 1), risk_scratch(problem->outputs));
}

static void copy_rows(const void *context, struct range block, double *total_weight)
{
    const struct objective *objective = context;
    const struct view view = *objective->problem.view;
    const bool classifies = view.data->schema.task == TASK_CLASSIFY;
    double total = 0;

    for (size_t i = block.first; i < range_end(block); i++) {
        const size_t row = view_row(&view, i);
        const float target = view_target(&view, row);
        const bool counts = !(classifies && target == UNSEEN_CLASS);

        objective->targets[i] = counts ? target : 0;
        objective->row_weights[i] = counts ? view_weight(&view, row) : 0;
        total += objective->row_weights[i];
    }
    *total_weight = total;
}

void drove_objective_join(struct objective *objective, const struct member *member)
{
    struct crew *crew = &objective->crew;
    double total = 0;

    drove_crew_join(crew, member);
    objective->notes += member->index * notes_size(objective);
    drove_matrix_prepare(&objective->matrix, crew);
    drove_crew_sum(crew, &objective->matrix.rows, copy_rows, objective, 1, &total);

    const struct range own = drove_crew_part(crew, &objective->matrix.rows);
    const double inverse_total = total > 0 ? 1 / total : 0;

    for (size_t i = own.first; i < range_end(own); i++) {
        objective->row_weights[i] *= inverse_total;
    }
}

struct penalized {
    const struct objective *objective;
    const double *weights;
};

static void penalize_block(const void *context, struct range block, double *sum)
{
    const struct penalized *of = context;
    double total = 0;

    for (size_t j = block.first; j < range_end(block); j++) {
        total += penalty_value(penalty_at(of->objective, j), of->weights[j]);
    }
    *sum = total;
}

double drove_penalty_of(struct objective *objective, const double *weights)
{
    double sum = 0;

    drove_crew_sum(&objective->crew, &objective->space.blocks, penalize_block,
                   &(struct penalized){objective, weights}, 1, &sum);
    return sum;
}
