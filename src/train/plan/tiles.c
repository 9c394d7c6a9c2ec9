#include "train/plan/tiles.h"

#define MOST_TILE_FLOATS 3072
#define FEWEST_TILE_FLOATS 512
#define WANTED_TILES 128 /* of one tensor: enough for a large machine */

/* The height of the kernels' register tiles. A single column runs along the vectors instead. */
#define TILE_UNIT 12
#define COLUMN_UNIT 64

/* With a batch this large and a model this small, the weights offer too few tiles to share. */
#define LARGE_BATCH 512
#define SMALL_MODEL 8192

/* A model this small is about one tile, so one worker would fetch all the others' rows. */
#define MEDIUM_BATCH 256
#define TINY_MODEL 512

static size_t tile_height(const struct tensor *tensor)
{
    const size_t unit = tensor->width == 1 ? COLUMN_UNIT : TILE_UNIT;
    const size_t floats =
        clamp(tensor->rows * tensor->width / WANTED_TILES, FEWEST_TILE_FLOATS, MOST_TILE_FLOATS);

    return round_up(divide_up(floats, tensor->width), unit);
}

struct tiles drove_cut_tiles(const struct model *model, const struct view *view, struct pool *pool)
{
    struct tiles tiles = {0};
    size_t capacity = 0;

    for (size_t i = 0; i < model->tensor_count; i++) {
        if (is_dense(&model->tensors[i], view)) {
            capacity += divide_up(model->tensors[i].rows, tile_height(&model->tensors[i]));
        }
    }
    tiles.items = drove_pool_take(pool, capacity, sizeof *tiles.items);
    tiles.dense_size = has_embedding(model, view) ? feature_tensor(model)->offset : model->size;

    for (size_t i = 0; tiles.items != NULL && i < model->tensor_count; i++) {
        const struct tensor *tensor = &model->tensors[i];
        const size_t height = tile_height(tensor);

        for (size_t row = 0; is_dense(tensor, view) && row < tensor->rows; row += height) {
            const struct tile tile = {
                tensor, {row, smaller(height, tensor->rows - row)}, {0, tensor->width}};

            tiles.items[tiles.count++] = tile;
            tiles.largest = larger(tiles.largest, tile_parameters(&tile).count);
        }
    }
    return tiles;
}

/* A narrow row still fills a vector. */
static size_t work_of(const struct tile *tile)
{
    const size_t width = tile->tensor->width;

    return tile->rows.count * (width > 1 ? round_up(width, FLOATS_PER_LINE) : 1);
}

struct range drove_share_tiles(const struct tiles *tiles, size_t index, size_t parts)
{
    struct range own = {0};
    size_t total = 0;
    size_t before = 0;

    for (size_t i = 0; i < tiles->count; i++) {
        total += work_of(&tiles->items[i]);
    }

    /* A tile goes to the part in which its middle falls. */
    for (size_t i = 0; i < tiles->count; i++) {
        const size_t work = work_of(&tiles->items[i]);
        const size_t part = (before + work / 2) * parts / larger(total, 1);

        own.first += part < index;
        own.count += part == index;
        before += work;
    }
    return own;
}

bool drove_is_tall(const struct model *model, const struct view *view, size_t batch)
{
    const size_t least_batch = model->size <= TINY_MODEL ? MEDIUM_BATCH : LARGE_BATCH;

    return !has_embedding(model, view) && !model->couples_rows && model->size <= SMALL_MODEL &&
           batch >= least_batch;
}
