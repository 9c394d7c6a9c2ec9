#include "kernels/bfloat16/blocks.h"

#define BLOCK_ROWS ((size_t)48)
#define BLOCK_COLUMNS ((size_t)64)
#define BLOCK_LANES ((size_t)128)

/* The product of the two is -0, the one number that changes no sum at all. */
#define LEFT_FILLER (-0.0F)
#define RIGHT_FILLER 0.0F

struct blocks {
    const struct packing *packing;
    const struct kernels *kernels;
    const struct product *whole;
    bool is_transposed;

    struct range rows;
    struct range columns;
    struct range depth;
    struct product packed;
    float *left;  /* room for BLOCK_ROWS x BLOCK_LANES */
    float *right; /* room for BLOCK_LANES x BLOCK_COLUMNS */
};

static void pack_left(struct blocks *blocks)
{
    const struct product *whole = blocks->whole;
    const struct range rows = blocks->rows;
    const struct range depth = blocks->depth;
    const bool runs_along = whole->left_depth_stride == 1;
    const struct operand_block block = {
        .rows = runs_along ? rows.count : depth.count,
        .columns = runs_along ? depth.count : rows.count,
        .from = whole->left + rows.first * whole->left_row_stride +
                depth.first * whole->left_depth_stride,
        .from_stride = runs_along ? whole->left_row_stride : whole->left_depth_stride,
        .to = blocks->left,
        .to_stride = runs_along ? BLOCK_LANES : BLOCK_ROWS,
        .filler = LEFT_FILLER,
    };

    (runs_along ? blocks->packing->pack_along : blocks->packing->pack_down)(blocks->kernels, block);
    blocks->packed.left = block.to;
    blocks->packed.left_row_stride = runs_along ? block.to_stride : 1;
    blocks->packed.left_depth_stride = runs_along ? 1 : block.to_stride;
}

static void pack_right(struct blocks *blocks)
{
    const struct product *whole = blocks->whole;
    const bool runs_along = blocks->is_transposed;
    const struct range rows = runs_along ? blocks->columns : blocks->depth;
    const struct range columns = runs_along ? blocks->depth : blocks->columns;
    const struct operand_block block = {
        .rows = rows.count,
        .columns = columns.count,
        .from = whole->right + rows.first * whole->right_stride + columns.first,
        .from_stride = whole->right_stride,
        .to = blocks->right,
        .to_stride = runs_along ? BLOCK_LANES : BLOCK_COLUMNS,
        .filler = RIGHT_FILLER,
    };

    (runs_along ? blocks->packing->pack_along : blocks->packing->pack_down)(blocks->kernels, block);
    blocks->packed.right = block.to;
    blocks->packed.right_stride = block.to_stride;
}

/* A later block of the depth continues the sums of the one before. */
static void multiply_packed(struct blocks *blocks)
{
    const struct product *whole = blocks->whole;
    const struct packing *packing = blocks->packing;
    const size_t row = blocks->rows.first;
    const size_t column = blocks->columns.first;
    const size_t place = row * whole->result_stride + column;
    struct product *packed = &blocks->packed;

    packed->rows = blocks->rows.count;
    packed->columns = blocks->columns.count;
    packed->depth = divide_up(blocks->depth.count, packing->steps_per_lane);
    packed->result = whole->result + place;
    packed->result_stride = whole->result_stride;
    packed->next_written = whole->next_written != NULL ? whole->next_written + place : NULL;

    if (blocks->depth.first > 0) {
        packed->start = packed->result;
        packed->start_stride = packed->result_stride;
    } else {
        packed->start =
            whole->start != NULL ? whole->start + row * whole->start_stride + column : NULL;
        packed->start_stride = whole->start_stride;
    }
    if (blocks->is_transposed) {
        packing->of_lanes->multiply_transposed(blocks->kernels, packed);
    } else {
        packing->of_lanes->multiply(blocks->kernels, packed);
    }
}

static void multiply_columns(struct blocks *blocks)
{
    const struct product *whole = blocks->whole;
    const size_t most_depth = BLOCK_LANES * blocks->packing->steps_per_lane;
    size_t done = 0;

    do {
        blocks->depth = (struct range){done, smaller(whole->depth - done, most_depth)};
        pack_right(blocks);
        for (size_t row = 0; row < whole->rows; row += BLOCK_ROWS) {
            blocks->rows = (struct range){row, smaller(whole->rows - row, BLOCK_ROWS)};
            pack_left(blocks);
            multiply_packed(blocks);
        }
        done += blocks->depth.count;
    } while (done < whole->depth);
}

/* No block is left with one column, which the kernels would sum in another order. */
static void multiply_all(struct blocks blocks)
{
    _Alignas(CACHE_LINE) float left[BLOCK_ROWS * BLOCK_LANES];
    _Alignas(CACHE_LINE) float right[BLOCK_LANES * BLOCK_COLUMNS];

    blocks.left = left;
    blocks.right = right;
    for (size_t first = 0; first < blocks.whole->columns; first += blocks.columns.count) {
        const size_t rest = blocks.whole->columns - first;
        const size_t most = rest == BLOCK_COLUMNS + 1 ? BLOCK_COLUMNS / 2 : BLOCK_COLUMNS;

        blocks.columns = (struct range){first, smaller(rest, most)};
        multiply_columns(&blocks);
    }
}

void drove_multiply_in_blocks(const struct packing *packing, const struct kernels *kernels,
                              const struct product *product)
{
    multiply_all((struct blocks){.packing = packing, .kernels = kernels, .whole = product});
}

void drove_multiply_transposed_in_blocks(const struct packing *packing,
                                         const struct kernels *kernels,
                                         const struct product *product)
{
    multiply_all((struct blocks){
        .packing = packing, .kernels = kernels, .whole = product, .is_transposed = true});
}
