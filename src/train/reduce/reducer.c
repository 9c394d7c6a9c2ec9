#include "train/reduce/reducer.h"

#include "train/reduce/panels.h"

const struct reducer *drove_choose_reducer(const struct plan *plan)
{
    const bool is_tall = drove_is_tall(plan->model, plan->rows, plan->settings.steps.batch);
    const bool gives_whole_gradients = plan->model->settings.kind->sum_gradient != NULL;

    if (plan->settings.parallel.reduction == REDUCE_CLAUSE) {
        return &drove_clause_reducer;
    }
    if (drove_count_panel_layers(plan) > 0) {
        return &drove_column_reducer;
    }
    return is_tall || gives_whole_gradients ? &drove_tree_reducer : &drove_ordered_reducer;
}
