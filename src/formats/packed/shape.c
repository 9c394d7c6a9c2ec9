/* Where the arrays and the blocks of a packed file lie. */
#include "formats/packed/packed.h"

const char *const drove_layout_names[] = {
    [LAYOUT_SPARSE] = "sparse",
    [LAYOUT_DENSE] = "dense",
    [LAYOUT_BYTES] = "bytes",
    [LAYOUT_PAIRS] = "pairs",
};

size_t drove_bulk_size(enum layout layout, enum bulk bulk)
{
    static const size_t sizes[][BULK_COUNT] = {
        [LAYOUT_SPARSE] = {[BULK_COLUMNS] = sizeof(uint32_t), [BULK_VALUES] = sizeof(float)},
        [LAYOUT_DENSE] = {[BULK_VALUES] = sizeof(float)},
        [LAYOUT_BYTES] = {[BULK_BYTES] = sizeof(uint8_t)},
        [LAYOUT_PAIRS] = {[BULK_COLUMNS] = sizeof(uint32_t)},
    };

    return sizes[layout][bulk];
}

struct tensor_form drove_bulk_form(const struct packed_shape *shape, enum bulk bulk)
{
    static const struct tensor_form forms[] = {
        [BULK_COLUMNS] = {.name = UNCHECKED_PREFIX "columns", .element = ELEMENT_U32},
        [BULK_VALUES] = {.name = UNCHECKED_PREFIX "values", .element = ELEMENT_F32},
        [BULK_BYTES] = {.name = UNCHECKED_PREFIX "bytes", .element = ELEMENT_U8},
    };
    struct tensor_form form = forms[bulk];

    if (drove_bulk_size(shape->layout, bulk) == 0) {
        return (struct tensor_form){0};
    }
    if (shape->layout == LAYOUT_SPARSE) {
        form.rows = shape->entries;
    } else {
        form.rows = shape->rows;
        form.width = entries_in_a_row(shape->layout, shape->features);
    }
    return form;
}

struct range drove_block_rows(const struct packed_file *file, size_t block)
{
    const size_t first = block * file->shape.block_rows;

    return (struct range){first, smaller(file->shape.block_rows, file->shape.rows - first)};
}

struct range drove_packed_entries(const struct packed_file *file, struct range rows)
{
    const uint64_t *starts = file->rows.starts;
    const size_t width = entries_in_a_row(file->shape.layout, file->shape.features);

    if (file->shape.layout != LAYOUT_SPARSE) {
        return (struct range){rows.first * width, rows.count * width};
    }
    return (struct range){starts[rows.first], starts[rows.first + rows.count] - starts[rows.first]};
}

struct range drove_block_extent(const struct packed_file *file, size_t block, enum bulk bulk)
{
    const void *const arrays[] = {file->rows.columns, file->rows.values, file->rows.bytes};
    const struct range entries = drove_packed_entries(file, drove_block_rows(file, block));
    const size_t size = drove_bulk_size(file->shape.layout, bulk);

    if (size == 0) {
        return (struct range){0};
    }

    const size_t start = (size_t)((const unsigned char *)arrays[bulk] - file->bytes);

    return (struct range){start + entries.first * size, entries.count * size};
}
