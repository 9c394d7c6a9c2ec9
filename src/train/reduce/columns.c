/* The ordered reduction for a wide network: weights stay, and activations move.
 *
 * Shared by rows alone, every worker would fetch all the new weights in every step. Here a worker
 * computes the panel of columns whose weights it updates (panels.h), and reads the batch's rows
 * from the data by itself. The narrow layers at the top are shared by rows. No sum is cut, so the
 * bits are those of ordered.c. */
#include "models/network.h"
#include "train/reduce/panels.h"
#include "train/reduce/reducer.h"

#include <string.h>

#define TILE_ROWS ((size_t)48) /* their sums fit in L1 */

struct columns {
    size_t panel_layers;
    struct activations activations;
    struct weight_state panels; /* where the weights are during an epoch */
};

struct column_worker {
    struct tile *tiles; /* that it owns */
    size_t tile_count;
    float *tile_sums;
    bool *has_row; /* [batch]: whether all of that row is in its inputs */
};

static struct column_worker *own_of(const struct worker *worker)
{
    return sync_of(worker)->reduction;
}

static const struct pass *pass_over(struct worker *worker, struct range rows)
{
    worker->pass.first = rows.first;
    worker->pass.rows = worker->rows + rows.first;
    worker->pass.count = rows.count;
    return &worker->pass;
}

/* Into the worker's own inputs, unless they are there already. */
static void fetch_inputs(struct worker *worker, struct range rows, struct range features)
{
    const struct plan *plan = worker->plan;
    const size_t width = plan->model->widths[0];
    const size_t end = rows.first + rows.count;
    bool *has_row = own_of(worker)->has_row;

    for (size_t i = rows.first; i < end; i++) {
        if (has_row[i]) {
            continue;
        }
        has_row[i] = features.count == width;
        if (has_row[i] && i + ROWS_AHEAD < end) {
            drove_view_prefetch(plan->rows, worker->rows[i + ROWS_AHEAD]);
        }
        drove_view_dense_part(plan->rows, plan->kernels, worker->rows[i], features,
                              worker->activations.inputs[0] + i * width);
    }
}

static void forward_by_panels(struct worker *worker, size_t depth, size_t rows)
{
    struct stretch stretch = drove_stretch_of_outputs(worker, depth, rows);
    struct block block;

    while (drove_next_block(&stretch, &block)) {
        if (depth == 0) {
            fetch_inputs(worker, block.rows, (struct range){0, worker->plan->model->widths[0]});
        }
        drove_network_forward_stage(pass_over(worker, block.rows), depth, block.columns);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

/* Forward to the loss, and back to the deltas of the highest layer that is in panels. */
static void backpropagate_top_by_rows(struct worker *worker, size_t panel_layers, size_t rows)
{
    const struct model *model = worker->plan->model;
    const struct pass *pass =
        pass_over(worker, share_of(rows, worker->index, worker->plan->workers));

    if (pass->count == 0) {
        return;
    }
    for (size_t depth = panel_layers; depth < model->layers; depth++) {
        drove_network_forward_stage(pass, depth, output_columns(model, depth));
    }
    drove_network_compare(pass);
    for (size_t depth = model->layers - 1; depth-- > panel_layers - 1;) {
        drove_network_backward_stage(pass, depth, output_columns(model, depth));
    }

    for (size_t i = 0; i < pass->count; i++) {
        exact_sum_add(&worker->tally.losses, pass->losses[i]);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

static void backward_by_panels(struct worker *worker, size_t depth, size_t rows)
{
    struct stretch stretch = drove_stretch_of_outputs(worker, depth, rows);
    struct block block;

    while (drove_next_block(&stretch, &block)) {
        drove_network_backward_stage(pass_over(worker, block.rows), depth, block.columns);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

static void update_tiles(struct worker *worker, size_t rows)
{
    const struct column_worker *own = own_of(worker);

    for (const struct tile *tile = own->tiles; tile < own->tiles + own->tile_count; tile++) {
        if (tile->tensor == feature_tensor(worker->plan->model)) {
            fetch_inputs(worker, (struct range){0, rows}, tile->rows);
        }
        drove_accumulate(&worker->pass, rows, tile, NULL, own->tile_sums);
        drove_apply_tile(worker, tile, own->tile_sums);
    }
}

static struct gradient_slice sum(struct worker *worker, void *shared, struct range batch)
{
    const size_t panel_layers = ((const struct columns *)shared)->panel_layers;

    drove_sample(&worker->epoch->sampler, batch, worker->rows);
    memset(own_of(worker)->has_row, false, batch.count);

    for (size_t depth = 0; depth < panel_layers; depth++) {
        forward_by_panels(worker, depth, batch.count);
        wait_for_team(worker);
    }
    backpropagate_top_by_rows(worker, panel_layers, batch.count);
    wait_for_team(worker);
    for (size_t depth = panel_layers - 1; depth-- > 0;) {
        backward_by_panels(worker, depth, batch.count);
        wait_for_team(worker);
    }

    update_tiles(worker, batch.count);
    return (struct gradient_slice){0}; /* nothing is left to apply */
}

/* The owner is the first to write a tile, which puts it on the owner's NUMA node. */
static void take_weights(struct worker *worker)
{
    const struct column_worker *own = own_of(worker);

    for (size_t i = 0; i < own->tile_count; i++) {
        drove_copy_to_panels(&own->tiles[i], &worker->shared->state, &worker->updater.shared);
    }
    drove_team_wait(worker->member);
}

static void return_weights(struct worker *worker)
{
    const struct column_worker *own = own_of(worker);

    for (size_t i = 0; i < own->tile_count; i++) {
        drove_copy_from_panels(&own->tiles[i], &worker->updater.shared, &worker->shared->state);
    }
}

static void *init_shared(const struct plan *plan, const struct weight_state *state,
                         struct pool *pool)
{
    const size_t batch = drove_own_batch(plan);

    drove_require_of_workers(plan, (double)(batch * plan->model->widths[0] * sizeof(float)), pool);

    struct columns *columns = drove_pool_take_zeroed(pool, 1, sizeof *columns);

    if (columns == NULL) {
        return NULL;
    }
    columns->panel_layers = drove_count_panel_layers(plan);
    drove_activations_take(&columns->activations, plan->model, plan->rows, batch, pool);
    for (size_t part = 0; part < STATE_COUNT; part++) {
        if (state->of[part] != NULL) {
            columns->panels.of[part] = drove_pool_take(pool, plan->model->size, sizeof(float));
        }
    }
    return columns;
}

static void add_tile(struct column_worker *own, struct tile tile)
{
    if (own->tiles != NULL) {
        own->tiles[own->tile_count] = tile;
    }
    own->tile_count++;
}

/* Its stretch of each layer in panels, and every n-th of the plan's other tiles. Until there is
 * room for them, it only counts. */
static void list_tiles(const struct worker *worker, size_t panel_layers)
{
    const struct plan *plan = worker->plan;
    struct column_worker *own = own_of(worker);
    size_t others = 0;

    own->tile_count = 0;
    for (const struct tile *tile = plan->tiles.items; tile < plan->tiles.items + plan->tiles.count;
         tile++) {
        const bool is_in_panels =
            tile->tensor->role == TENSOR_WEIGHTS && tile->tensor->layer < panel_layers;

        if (!is_in_panels && others++ % plan->workers == worker->index) {
            add_tile(own, *tile);
        }
    }
    for (size_t depth = 0; depth < panel_layers; depth++) {
        const struct tensor *weights = layer_tensor(plan->model, depth, TENSOR_WEIGHTS);
        struct stretch stretch = drove_stretch_of_weights(worker, depth);
        struct block block;

        while (drove_next_block(&stretch, &block)) {
            for (size_t done = 0; done < block.rows.count; done += TILE_ROWS) {
                const struct range rows = {block.rows.first + done,
                                           smaller(TILE_ROWS, block.rows.count - done)};

                add_tile(own, (struct tile){weights, rows, block.columns});
            }
        }
    }
}

static void init_worker(struct worker *worker, void *shared)
{
    const struct plan *plan = worker->plan;
    const struct columns *columns = shared;
    const size_t batch = drove_own_batch(plan);
    struct pool *pool = &worker->pool;
    struct column_worker *own = sync_of(worker)->reduction =
        drove_pool_take_zeroed(pool, 1, sizeof *own);

    if (own == NULL) {
        return;
    }
    list_tiles(worker, columns->panel_layers);
    own->tiles = drove_pool_take(pool, own->tile_count, sizeof *own->tiles);
    list_tiles(worker, columns->panel_layers);
    own->tile_sums =
        drove_pool_take(pool, larger(plan->tiles.largest, TILE_ROWS * WIDEST_PANEL), sizeof(float));
    own->has_row = drove_pool_take(pool, batch, sizeof *own->has_row);

    worker->rows = drove_pool_take(pool, batch, sizeof *worker->rows);
    worker->activations = columns->activations;
    worker->activations.inputs[0] =
        drove_pool_take(pool, batch, plan->model->widths[0] * sizeof(float));
    worker->updater.shared = columns->panels;
    drove_worker_take_pass(worker, divide_up(batch, plan->workers));
    worker->pass.activations = &worker->activations;
    worker->pass.panels = (struct panel_layout){columns->panel_layers, drove_panel_width(plan)};
}

const struct reducer drove_column_reducer = {
    .init_shared = init_shared,
    .init_worker = init_worker,
    .sum = sum,
    .take_weights = take_weights,
    .return_weights = return_weights,
};
