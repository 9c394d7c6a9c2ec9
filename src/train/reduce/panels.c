#include "train/reduce/panels.h"

#include <string.h>

#define FEWEST_WEIGHTS 16384 /* of a layer, to pay for a barrier */

/* In a larger batch each worker has so many rows that fetching all the weights costs it little. */
#define MOST_BATCH_ROWS 1024

#define SLIVERS_IN_SHARE 6

#define BATCH_GRAIN_ROWS 2
#define WEIGHT_GRAIN_ROWS 6 /* a register tile */

/* Wide panels suit the kernels best, and narrow ones leave a large team less to fetch. */
#define MOST_WORKERS_ON_WIDE_PANELS 16

/* The kernels sum a product of one column in another order, so no panel may be that narrow. */
static bool suits_panels(const struct model *model, size_t depth)
{
    const size_t width = model->widths[depth + 1];

    return depth + 1 < model->layers && width > WIDEST_PANEL && width % NARROWEST_PANEL != 1 &&
           model->widths[depth] * width >= FEWEST_WEIGHTS;
}

size_t drove_count_panel_layers(const struct plan *plan)
{
    const struct step_settings *steps = &plan->settings.steps;
    size_t layers = 0;

    /* Clipping and ranks need the whole gradient before any update, and noise the flat layout. */
    if (is_sparse(plan) || steps->batch > MOST_BATCH_ROWS || steps->clip > 0 || steps->noise > 0 ||
        rank_count(plan->ranks) > 1) {
        return 0;
    }
    while (suits_panels(plan->model, layers)) {
        layers++;
    }
    return layers;
}

size_t drove_panel_width(const struct plan *plan)
{
    return plan->workers <= MOST_WORKERS_ON_WIDE_PANELS ? WIDEST_PANEL : NARROWEST_PANEL;
}

/* Even a sliver of another's panel means fetching all of its weights, so a cut that falls near the
 * edge of a panel is moved there. */
static size_t near_panel_edge(size_t cut, size_t panel_work, size_t all_work, size_t workers)
{
    const size_t edge = (cut + panel_work / 2) / larger(panel_work, 1) * panel_work;
    const size_t distance = larger(edge, cut) - smaller(edge, cut);

    return edge < all_work && cut < all_work && distance * SLIVERS_IN_SHARE * workers <= all_work
               ? edge
               : cut;
}

/* The grain at which a worker starts. A grain's work is its vectors, which the last panel may have
 * fewer of. */
static size_t first_grain(const struct stretch *stretch, size_t worker, size_t workers)
{
    const size_t panel_grains = divide_up(stretch->rows, stretch->grain);
    const size_t vectors = stretch->panel_width / FLOATS_PER_LINE;
    const size_t last_vectors = divide_up(stretch->width % stretch->panel_width, FLOATS_PER_LINE);
    const size_t whole_grains = stretch->width / stretch->panel_width * panel_grains;
    const size_t all = whole_grains * vectors + panel_grains * last_vectors;
    const size_t work =
        near_panel_edge(all * worker / workers, panel_grains * vectors, all, workers);

    return work <= whole_grains * vectors
               ? work / vectors
               : whole_grains + (work - whole_grains * vectors) / larger(last_vectors, 1);
}

static struct stretch stretch_of(const struct worker *worker, size_t depth, size_t rows,
                                 size_t grain)
{
    const struct plan *plan = worker->plan;
    struct stretch stretch = {
        .rows = rows,
        .width = plan->model->widths[depth + 1],
        .panel_width = drove_panel_width(plan),
        .grain = grain,
    };

    stretch.grains.first = first_grain(&stretch, worker->index, plan->workers);
    stretch.grains.count =
        first_grain(&stretch, worker->index + 1, plan->workers) - stretch.grains.first;
    return stretch;
}

struct stretch drove_stretch_of_outputs(const struct worker *worker, size_t depth, size_t rows)
{
    return stretch_of(worker, depth, rows, BATCH_GRAIN_ROWS);
}

struct stretch drove_stretch_of_weights(const struct worker *worker, size_t depth)
{
    return stretch_of(worker, depth, worker->plan->model->widths[depth], WEIGHT_GRAIN_ROWS);
}

bool drove_next_block(struct stretch *stretch, struct block *block)
{
    if (stretch->grains.count == 0) {
        return false;
    }

    const size_t panel_grains = divide_up(stretch->rows, stretch->grain);
    const size_t column = stretch->grains.first / panel_grains * stretch->panel_width;
    const size_t first = stretch->grains.first % panel_grains;
    const size_t count = smaller(stretch->grains.count, panel_grains - first);
    const size_t row = first * stretch->grain;

    block->rows = (struct range){row, smaller(count * stretch->grain, stretch->rows - row)};
    block->columns = (struct range){column, smaller(stretch->panel_width, stretch->width - column)};
    stretch->grains.first += count;
    stretch->grains.count -= count;
    return true;
}

struct tile_list {
    struct tile *tiles;
    size_t count;
};

static void add_tile(struct tile_list *list, struct tile tile)
{
    if (list->tiles != NULL) {
        list->tiles[list->count] = tile;
    }
    list->count++;
}

/* Whoever has a panel's first row also has its biases, which need the same deltas. */
static void add_panel_tiles(struct tile_list *list, const struct worker *worker, size_t depth)
{
    const struct tensor *weights = layer_tensor(worker->plan->model, depth, TENSOR_WEIGHTS);
    const struct tensor *bias = layer_tensor(worker->plan->model, depth, TENSOR_BIAS);
    struct stretch stretch = drove_stretch_of_weights(worker, depth);
    struct block block;

    while (drove_next_block(&stretch, &block)) {
        const size_t end = block.rows.first + block.rows.count;

        if (block.rows.first == 0) {
            add_tile(list, (struct tile){bias, {0, 1}, block.columns});
        }
        for (size_t row = block.rows.first; row < end; row += PANEL_TILE_ROWS) {
            add_tile(list, (struct tile){
                               weights, {row, smaller(PANEL_TILE_ROWS, end - row)}, block.columns});
        }
    }
}

size_t drove_list_own_tiles(const struct worker *worker, struct tile *tiles)
{
    const struct plan *plan = worker->plan;
    const size_t panel_layers = drove_count_panel_layers(plan);
    struct tile_list list = {tiles, 0};
    size_t others = 0;

    for (size_t i = 0; i < plan->model->tensor_count; i++) {
        const struct tensor *tensor = &plan->model->tensors[i];
        const bool is_affine = tensor->role == TENSOR_WEIGHTS ||
                               tensor == layer_tensor(plan->model, tensor->layer, TENSOR_BIAS);

        if (tensor->role == TENSOR_FIXED || (is_affine && tensor->layer < panel_layers)) {
            continue;
        }
        for (size_t row = 0; row < tensor->rows; row += TOP_TILE_ROWS) {
            if (++others % plan->workers == worker->index) {
                add_tile(&list, (struct tile){tensor,
                                              {row, smaller(TOP_TILE_ROWS, tensor->rows - row)},
                                              {0, tensor->width}});
            }
        }
    }
    for (size_t depth = 0; depth < panel_layers; depth++) {
        add_panel_tiles(&list, worker, depth);
    }
    return list.count;
}

/* Where a tile's first row starts in one layout, and how far apart its rows are. */
struct placing {
    const struct weight_state *state;
    size_t offset;
    size_t stride;
};

static struct placing in_flat(const struct tile *tile, const struct weight_state *state)
{
    const struct tensor *tensor = tile->tensor;

    return (struct placing){state,
                            tensor->offset + tile->rows.first * tensor->width + tile->columns.first,
                            tensor->width};
}

static struct placing in_panels(const struct tile *tile, const struct weight_state *state)
{
    return (struct placing){state, tile_parameters(tile).first, tile->columns.count};
}

static void copy_tile(const struct tile *tile, struct placing from, struct placing to)
{
    for (size_t part = 0; part < STATE_COUNT; part++) {
        for (size_t row = 0; from.state->of[part] != NULL && row < tile->rows.count; row++) {
            memcpy(to.state->of[part] + to.offset + row * to.stride,
                   from.state->of[part] + from.offset + row * from.stride,
                   tile->columns.count * sizeof(float));
        }
    }
}

void drove_copy_to_panels(const struct tile *tile, const struct weight_state *flat,
                          const struct weight_state *panels)
{
    copy_tile(tile, in_flat(tile, flat), in_panels(tile, panels));
}

void drove_copy_from_panels(const struct tile *tile, const struct weight_state *panels,
                            const struct weight_state *flat)
{
    copy_tile(tile, in_panels(tile, panels), in_flat(tile, flat));
}
