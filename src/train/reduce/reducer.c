#include "train/reduce/reducer.h"

#include "train/reduce/panels.h"

/* With a batch this large and a model this small, the weights offer too few tiles to share. */
#define LARGE_BATCH 512
#define SMALL_MODEL 8192

/* A model this small is about one tile, so one worker would fetch all the others' rows. */
#define MEDIUM_BATCH 256
#define TINY_MODEL 512

static bool is_tall(const struct plan *plan)
{
    const size_t size = plan->model->size;
    const size_t least_batch = size <= TINY_MODEL ? MEDIUM_BATCH : LARGE_BATCH;

    return !is_sparse(plan) && !plan->model->couples_rows && size <= SMALL_MODEL &&
           plan->settings.steps.batch >= least_batch;
}

const struct reducer *drove_choose_reducer(const struct plan *plan)
{
    const bool gives_whole_gradients = plan->model->settings.kind->sum_gradient != NULL;

    if (plan->settings.parallel.reduction == REDUCE_CLAUSE) {
        return &drove_clause_reducer;
    }
    if (drove_count_panel_layers(plan) > 0) {
        return &drove_column_reducer;
    }
    return is_tall(plan) || gives_whole_gradients ? &drove_tree_reducer : &drove_ordered_reducer;
}
