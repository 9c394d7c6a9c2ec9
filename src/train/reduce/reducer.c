#include "train/reduce/reducer.h"

#include "train/reduce/panels.h"

/* With a batch this large and a model this small, the weights offer too few tiles to share. */
#define LARGE_BATCH 512
#define SMALL_MODEL 8192

const struct reducer *drove_choose_reducer(const struct plan *plan)
{
    const bool is_tall = !is_sparse(plan) && plan->settings.steps.batch >= LARGE_BATCH &&
                         plan->model->size <= SMALL_MODEL && !plan->model->couples_rows;
    const bool gives_whole_gradients = plan->model->settings.kind->sum_gradient != NULL;

    if (plan->settings.parallel.reduction == REDUCE_CLAUSE) {
        return &drove_clause_reducer;
    }
    if (drove_count_panel_layers(plan) > 0) {
        return &drove_column_reducer;
    }
    return is_tall || gives_whole_gradients ? &drove_tree_reducer : &drove_ordered_reducer;
}
