/* A packed data set: the arrays of `struct rows` as the tensors of a safetensors file.
 *
 * What there is one of for each row (starts, targets, weights) is under the file's checksum, and is
 * checked on opening. The entries, which are the bulk, are checked a block of rows at a time. */
#ifndef DROVE_FORMATS_PACKED_PACKED_H
#define DROVE_FORMATS_PACKED_PACKED_H

#include "base/sizes.h"
#include "data/dataset.h"
#include "formats/safetensors/safetensors.h"

/* The arrays of entries. A block's checksum runs over its part of each, in this order. */
enum bulk {
    BULK_COLUMNS,
    BULK_VALUES,
    BULK_BYTES,
    BULK_COUNT,
};

struct packed_shape {
    enum layout layout;
    size_t features;
    size_t rows;
    size_t entries;
    size_t block_rows;
};

extern const char *const drove_layout_names[LAYOUT_PAIRS + 1];

static inline size_t block_count(const struct packed_shape *shape)
{
    return divide_up(shape->rows, shape->block_rows);
}

/* Of a layout that is not sparse. */
static inline size_t entries_in_a_row(enum layout layout, size_t features)
{
    return layout == LAYOUT_PAIRS ? 2 : features;
}

/* The name is NULL if the layout has no such array. */
struct tensor_form drove_bulk_form(const struct packed_shape *shape, enum bulk bulk);

/* What one entry takes of that array; 0 if the layout has none. */
size_t drove_bulk_size(enum layout layout, enum bulk bulk);

/* Maps a file and checks all but its blocks. Free the data set also after a failure. */
bool drove_packed_map(struct dataset *dataset, int descriptor, const char *name,
                      drove_error *error);

/* The mapping of a packed file. It owns the memory and the descriptor. */
struct packed_file {
    struct mapping mapping;
    char *name;
    int descriptor;
    unsigned char *bytes;
    size_t size;

    struct packed_shape shape;
    struct rows rows;
    const uint32_t *checksums; /* [blocks] */
    char *entity_kinds;        /* pairs: [features], each the first letter of the entity's name */
    bool may_lack_numbers;

    _Atomic unsigned char *verdicts; /* [blocks] */
    _Atomic size_t refused_block;    /* from 1; 0 while there is none */
    _Atomic(uint64_t *) spare_marks; /* one bit a feature, all clear, kept for the next check */

    /* Only where the file does not fit in memory. */
    _Atomic unsigned char *presence; /* [blocks] */
    _Atomic size_t *recent; /* a ring of the blocks that were fetched unasked, each from 1 */
    size_t recent_count;
    _Atomic size_t fetches;
};

struct range drove_block_rows(const struct packed_file *file, size_t block);
struct range drove_packed_entries(const struct packed_file *file, struct range rows);

/* Where in the file a block's part of one array lies. */
struct range drove_block_extent(const struct packed_file *file, size_t block, enum bulk bulk);

/* Decides whether the file fits in memory, and otherwise how large a window is. */
bool drove_paging_plan(struct packed_file *file, drove_error *error);

/* For a file that does not fit: a row of this block is about to be read. */
void drove_paging_use(struct packed_file *file, size_t block);
void drove_paging_advise(struct mapping *mapping, size_t block, bool wanted);

/* The operations of its mapping. */
extern const struct mapping drove_packed_operations;

#endif
