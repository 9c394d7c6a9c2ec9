#include "data/weighting.h"

static bool balance_classes(struct view *view, const struct ranks *ranks, struct pool *pool)
{
    const size_t classes = view->data->schema.classes.count;
    double *totals = drove_pool_take_zeroed(pool, classes, sizeof *totals);
    float *weights = drove_pool_take(pool, classes, sizeof *weights);

    if (!ranks_agree(ranks, !pool->failed, pool->error)) {
        return false;
    }

    for (size_t position = 0; position < view->count; position++) {
        const size_t row = view_row(view, position);
        const float target = view->data->rows.targets[row];

        if (target != UNSEEN_CLASS) {
            totals[(size_t)target] += view_weight(view, row);
        }
    }
    sum_over_ranks(ranks, totals, classes, SUM_DOUBLES);

    for (size_t i = 0; i < classes; i++) {
        weights[i] = totals[i] > 0 ? (float)(1 / totals[i]) : 0;
    }
    view->class_weights = weights;
    return true;
}

static double sum_weights(const struct view *view)
{
    double sum = 0;

    if (view->data->rows.weights == NULL && view->class_weights == NULL) {
        return (double)view->count * view->weight_factor;
    }
    for (size_t position = 0; position < view->count; position++) {
        sum += view_weight(view, view_row(view, position));
    }
    return sum;
}

bool drove_weigh_rows(struct view *view, bool balance, const struct ranks *ranks, struct pool *pool)
{
    double weight_and_rows[2] = {0, (double)view->count};

    if (balance && !balance_classes(view, ranks, pool)) {
        return false;
    }

    weight_and_rows[0] = sum_weights(view);
    sum_over_ranks(ranks, weight_and_rows, 2, SUM_DOUBLES);

    if (weight_and_rows[0] == 0) {
        return FAIL(pool->error, DROVE_BAD_INPUT, "every row has a weight of 0");
    }
    view->weight_factor = (float)(weight_and_rows[1] / weight_and_rows[0]);
    return true;
}
