/* The ordered reduction for a wide network: weights stay, and activations move.
 *
 * Shared by rows alone, every worker would fetch all the new weights in every step. Here a worker
 * computes the panel of columns whose weights it updates (panels.h), and reads the batch's rows
 * from the data by itself. The narrow layers at the top are shared by rows. No sum is cut, so the
 * bits are those of ordered.c. */
#include "models/layers/layer.h"
#include "models/network.h"
#include "train/reduce/panels.h"
#include "train/reduce/reducer.h"
#include "train/reduce/survey.h"
#include "train/reduce/traffic.h"

#include <string.h>

#define FEATURES_AHEAD 4096 /* prefetched while a row is copied */

struct columns {
    size_t panel_layers;
    uint32_t *rows; /* of the batch, once the first layer is done */
    struct activations activations;
    struct weight_state panels; /* where the weights are during an epoch */
};

struct column_worker {
    struct tile *tiles; /* that it owns */
    size_t tile_count;
    float *tile_sums;
    struct range features; /* that its tiles of the first layer span */
    bool *has_row;         /* [batch]: whether all of that row is in its inputs */
};

static struct column_worker *own_of(const struct worker *worker)
{
    return sync_of(worker)->reduction;
}

static const struct pass *pass_over(struct worker *worker, const uint32_t *batch, struct range rows)
{
    worker->pass.first = rows.first;
    worker->pass.rows = batch + rows.first;
    worker->pass.count = rows.count;
    return &worker->pass;
}

/* Into the worker's own inputs, but for the rows that are there already. */
static void fetch_inputs(struct worker *worker, const uint32_t *batch, struct range rows,
                         struct range features)
{
    const struct plan *plan = worker->plan;
    const size_t width = plan->model->widths[0];
    const size_t end = rows.first + rows.count;
    const size_t ahead = divide_up(FEATURES_AHEAD, features.count);
    const bool *has_row = own_of(worker)->has_row;

    for (size_t i = rows.first, asked = i; i < end; i++) {
        for (; asked < smaller(i + ahead + 1, end); asked++) {
            if (!has_row[asked]) {
                drove_view_prefetch_part(plan->rows, batch[asked], features);
            }
        }
        if (!has_row[i]) {
            drove_view_dense_part(plan->rows, plan->kernels, batch[i], features,
                                  worker->activations.inputs[0] + i * width);
        }
    }
}

/* Each worker draws the rows that it needs. Those of the first panel also list them for all. */
static void draw_inputs(struct worker *worker, const struct columns *columns, struct range batch)
{
    struct stretch stretch = drove_stretch_of_outputs(worker, 0, batch.count);
    bool *has_row = own_of(worker)->has_row;
    struct block block;

    memset(has_row, false, batch.count);
    while (drove_next_block(&stretch, &block)) {
        const struct range rows = block.rows;

        if (has_row[rows.first] && has_row[rows.first + rows.count - 1]) {
            continue;
        }
        drove_sample(&worker->epoch->sampler, (struct range){batch.first + rows.first, rows.count},
                     worker->rows + rows.first);
        if (block.columns.first == 0) {
            memcpy(columns->rows + rows.first, worker->rows + rows.first,
                   rows.count * sizeof *worker->rows);
        }
        fetch_inputs(worker, worker->rows, rows, (struct range){0, worker->plan->model->widths[0]});
        memset(has_row + rows.first, true, rows.count);
    }
}

static void run_by_panels(struct worker *worker, const uint32_t *batch, const struct layer *layer,
                          enum direction direction, struct stretch stretch)
{
    const struct layer_kind *kind = layer->kind;
    struct block block;

    drove_network_survey(&worker->pass, layer, direction);
    while (drove_next_block(&stretch, &block)) {
        const struct pass *pass = pass_over(worker, batch, block.rows);

        (direction == FORWARD ? kind->forward : kind->backward)(pass, layer, block.columns);
    }
}

static void forward_by_panels(struct worker *worker, const uint32_t *batch, size_t depth,
                              size_t rows)
{
    const struct stage stage = stage_at(worker->plan->model, depth);
    const struct stretch stretch = drove_stretch_of_outputs(worker, depth, rows);

    for (const struct layer *layer = stage.affine; layer < stage.end; layer++) {
        run_by_panels(worker, batch, layer, FORWARD, stretch);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

/* Forward to the loss, and back to the deltas of the highest layer that is in panels. */
static void backpropagate_top_by_rows(struct worker *worker, const struct columns *columns,
                                      size_t rows)
{
    const size_t panel_layers = columns->panel_layers;
    const struct model *model = worker->plan->model;
    const struct pass *pass =
        pass_over(worker, columns->rows, share_of(rows, worker->index, worker->plan->workers));

    for (size_t depth = panel_layers; depth < model->layers; depth++) {
        drove_network_forward_stage(pass, depth);
    }
    drove_network_compare(pass);
    for (size_t depth = model->layers - 1; depth-- > panel_layers - 1;) {
        drove_network_backward_stage(pass, depth);
    }

    for (size_t i = 0; i < pass->count; i++) {
        exact_sum_add(&worker->tally.losses, pass->losses[i]);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

static void backward_by_panels(struct worker *worker, const uint32_t *batch, size_t depth,
                               size_t rows)
{
    const struct stage stage = stage_at(worker->plan->model, depth);
    const struct stretch stretch = drove_stretch_of_outputs(worker, depth, rows);

    for (const struct layer *layer = stage.end; layer > stage.affine; layer--) {
        run_by_panels(worker, batch, layer, BACKWARD, stretch);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

static void update_tiles(struct worker *worker, const uint32_t *batch, size_t rows)
{
    const struct column_worker *own = own_of(worker);

    if (own->features.count > 0) {
        fetch_inputs(worker, batch, (struct range){0, rows}, own->features);
    }
    for (const struct tile *tile = own->tiles; tile < own->tiles + own->tile_count; tile++) {
        drove_accumulate(&worker->pass, rows, tile, NULL, own->tile_sums);
        drove_apply_tile(worker, tile, own->tile_sums);
    }
}

static struct gradient_slice sum(struct worker *worker, void *shared, struct range batch)
{
    const struct columns *columns = shared;

    draw_inputs(worker, columns, batch);
    for (size_t depth = 0; depth < columns->panel_layers; depth++) {
        forward_by_panels(worker, depth == 0 ? worker->rows : columns->rows, depth, batch.count);
        wait_for_team(worker);
    }
    backpropagate_top_by_rows(worker, columns, batch.count);
    wait_for_team(worker);
    for (size_t depth = columns->panel_layers - 1; depth-- > 0;) {
        backward_by_panels(worker, columns->rows, depth, batch.count);
        wait_for_team(worker);
    }

    update_tiles(worker, columns->rows, batch.count);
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
    columns->rows = drove_pool_take(pool, batch, sizeof *columns->rows);
    drove_activations_take(&columns->activations, plan->model, plan->rows, batch, pool);
    for (size_t part = 0; part < STATE_COUNT; part++) {
        if (state->of[part] != NULL) {
            columns->panels.of[part] = drove_pool_take(pool, plan->model->size, sizeof(float));
        }
    }
    return columns;
}

/* From the first to the last feature of the worker's tiles in the first layer. */
static struct range span_of_features(const struct column_worker *own, const struct tensor *weights)
{
    size_t first = weights->rows;
    size_t end = 0;

    for (const struct tile *tile = own->tiles; tile < own->tiles + own->tile_count; tile++) {
        if (tile->tensor == weights) {
            first = smaller(first, tile->rows.first);
            end = larger(end, tile->rows.first + tile->rows.count);
        }
    }
    return (struct range){first, end > first ? end - first : 0};
}

static size_t largest_tile(const struct column_worker *own)
{
    size_t largest = 0;

    for (size_t i = 0; own->tiles != NULL && i < own->tile_count; i++) {
        largest = larger(largest, tile_parameters(&own->tiles[i]).count);
    }
    return largest;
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
    own->tile_count = drove_list_own_tiles(worker, NULL);
    own->tiles = drove_pool_take(pool, own->tile_count, sizeof *own->tiles);
    if (own->tiles != NULL) {
        drove_list_own_tiles(worker, own->tiles);
        own->features = span_of_features(own, feature_tensor(plan->model));
    }
    own->tile_sums = drove_pool_take(pool, largest_tile(own), sizeof(float));
    own->has_row = drove_pool_take(pool, batch, sizeof *own->has_row);

    worker->rows = drove_pool_take(pool, batch, sizeof *worker->rows);
    worker->activations = columns->activations;
    worker->activations.inputs[0] =
        drove_pool_take(pool, batch, plan->model->widths[0] * sizeof(float));
    worker->updater.shared = columns->panels;
    drove_worker_take_pass(worker, divide_up(batch, plan->workers));
    worker->pass.activations = &worker->activations;
    worker->pass.panels = (struct panel_layout){columns->panel_layers, drove_panel_width(plan)};
    drove_join_surveys(worker);
}

const struct reducer drove_column_reducer = {
    .init_shared = init_shared,
    .init_worker = init_worker,
    .sum = sum,
    .fetched_bytes = drove_fetched_by_columns,
    .take_weights = take_weights,
    .return_weights = return_weights,
};
