#include "train/reduce/traffic.h"

#include "train/reduce/panels.h"

#include <math.h>

/* Of floats that all the workers write alike. */
static double others_bytes(const struct plan *plan, double floats)
{
    return floats * sizeof(float) * (1 - 1 / (double)plan->workers);
}

/* The entries in one worker's shard of a sparse batch. */
static double shard_entries(const struct plan *plan)
{
    const double rows = (double)drove_own_batch(plan) / (double)plan->workers;

    return is_sparse(plan) ? rows * entries_per_row(&plan->problem->profile) : 0;
}

/* Those that its shard meets: all the dense ones, and whole cache lines of the embedding. */
static double weights_read(const struct plan *plan)
{
    const struct tensor *embedding = feature_tensor(plan->model);
    const double met = shard_entries(plan) * (double)round_up(embedding->width, FLOATS_PER_LINE);

    return (double)plan->tiles.dense_size + fmin(met, (double)(embedding->rows * embedding->width));
}

double drove_fetched_by_rows(const struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct range tiles = sync_of(worker)->tiles;
    const struct tensor *last = NULL;
    double columns = 0; /* of the batch's activations and deltas */

    for (size_t i = tiles.first; i < tiles.first + tiles.count; i++) {
        const struct tile *tile = &plan->tiles.items[i];

        columns += (double)(tile->rows.count + (tile->tensor != last ? tile->tensor->width : 0));
        last = tile->tensor;
    }
    return others_bytes(plan, weights_read(plan) + columns * (double)drove_own_batch(plan) +
                                  2 * shard_entries(plan));
}

/* The weights, and its share of every worker's sums, which is as much again. */
double drove_fetched_by_tree(const struct worker *worker)
{
    return others_bytes(worker->plan, 2 * weights_read(worker->plan));
}

/* The weights, the running total that it adds its gradient to, and its share of the last total. */
double drove_fetched_by_clause(const struct worker *worker)
{
    const struct plan *plan = worker->plan;

    return others_bytes(plan, (2 + 1 / (double)plan->workers) * weights_read(plan));
}

/* Floats, in the stages of one layer that is in panels. */
static double read_for_layer(const struct worker *worker, size_t depth, bool is_highest)
{
    const size_t *widths = worker->plan->model->widths;
    const size_t batch = drove_own_batch(worker->plan);
    struct stretch outputs = drove_stretch_of_outputs(worker, depth, batch);
    struct stretch weights = drove_stretch_of_weights(worker, depth);
    struct block block;
    size_t panels = 0;
    size_t owned = 0;
    size_t rows = 0;
    size_t columns = 0;
    size_t weight_rows = 0;
    size_t deltas = 0;

    while (drove_next_block(&outputs, &block)) {
        panels += widths[depth] * block.columns.count;
        columns += block.columns.count;
        rows = smaller(rows + block.rows.count, batch);
    }
    while (drove_next_block(&weights, &block)) {
        owned += block.rows.count * block.columns.count;
        weight_rows = smaller(weight_rows + block.rows.count, widths[depth]);
        deltas += batch * block.columns.count;
    }

    const size_t inputs = depth > 0 ? rows * widths[depth] + batch * weight_rows : 0;
    const size_t backward = is_highest ? 0 : (rows + columns) * widths[depth + 2];

    return (double)(panels - smaller(owned, panels) + inputs + deltas + backward);
}

double drove_fetched_by_columns(const struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct model *model = plan->model;
    const size_t panel_layers = drove_count_panel_layers(plan);
    const size_t batch = drove_own_batch(plan);
    double floats = (double)(divide_up(batch, plan->workers) * model->widths[panel_layers]);

    for (size_t depth = 0; depth < panel_layers; depth++) {
        floats += read_for_layer(worker, depth, depth + 1 == panel_layers);
    }

    /* The top layers: all their weights, and the batch's columns for its tiles of them. */
    for (size_t depth = panel_layers; depth < model->layers; depth++) {
        const size_t weights = model->widths[depth] * model->widths[depth + 1];
        const size_t rows = round_up(divide_up(model->widths[depth], plan->workers), TOP_TILE_ROWS);

        floats += (double)(weights + batch * (rows + model->widths[depth + 1]));
    }
    return plan->workers > 1 ? floats * sizeof(float) : 0;
}
