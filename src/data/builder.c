#include "data/builder.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "machine/memory_limit.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#define HUGE_PAGE ((size_t)2 << 20)
#define HUGE_PAGES_FROM ((size_t)4 << 20)

/* Fewer workers seldom meet on a page, and gain from writing it while it is in their cache. */
#define LEAST_PARTS_TO_POPULATE 4

/* One of the arrays of struct rows, and its bytes for each row or entry: 0 if it is not in use. */
struct array {
    void *address;
    size_t item_size;
};

/* Faulting in small pages would take as long as parsing. The advice covers every page of the
 * block, because realloc has to copy a mapping that partial advice has split. */
static void advise_huge_pages(const struct array *array)
{
    char *block = NULL;

    memcpy(&block, array->address, sizeof block);

    const size_t bytes = malloc_usable_size(block);

    if (bytes >= HUGE_PAGES_FROM) {
        const size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);

        madvise(block - lead, lead + bytes, MADV_HUGEPAGE);
    }
}

/* Grows arrays that share one capacity, by at least a quarter. */
static bool grow(const struct array *arrays, size_t count, size_t *capacity, size_t needed,
                 drove_error *error)
{
    const size_t grown = larger(needed, *capacity + *capacity / 4);
    double added_bytes = 0;

    for (size_t i = 0; i < count; i++) {
        added_bytes += (double)(grown - *capacity) * (double)arrays[i].item_size;
    }
    if (!drove_memory_require(added_bytes, "the data", error)) {
        return false;
    }

    for (size_t i = 0; i < count; i++) {
        size_t bytes = 0; /* from 0, drove_reserve allocates no more than it is asked for */

        if (!drove_reserve(arrays[i].address, &bytes, grown * arrays[i].item_size, 1, error)) {
            return false;
        }
        advise_huge_pages(&arrays[i]);
    }
    *capacity = grown;
    return true;
}

static bool grow_rows(struct row_builder *builder, size_t needed, drove_error *error)
{
    struct rows *rows = &builder->rows;
    const struct array features[] = {
        [LAYOUT_SPARSE] = {&rows->starts, sizeof *rows->starts},
        [LAYOUT_DENSE] = {&rows->values, builder->width * sizeof *rows->values},
        [LAYOUT_BYTES] = {&rows->bytes, builder->width},
        [LAYOUT_PAIRS] = {&rows->columns, 2 * sizeof *rows->columns},
    };
    const struct array arrays[] = {
        features[rows->layout],
        {&rows->targets, builder->has_targets ? sizeof *rows->targets : 0},
        {&rows->weights, builder->has_weights ? sizeof *rows->weights : 0},
        {&rows->difficulties, builder->has_difficulties ? sizeof *rows->difficulties : 0},
    };

    return needed <= builder->row_capacity ||
           grow(arrays, COUNT_OF(arrays), &builder->row_capacity, needed, error);
}

static bool grow_entries(struct row_builder *builder, size_t needed, drove_error *error)
{
    const struct array arrays[] = {
        {&builder->rows.columns, sizeof *builder->rows.columns},
        {&builder->rows.values, sizeof *builder->rows.values},
    };

    return needed <= builder->entry_capacity ||
           grow(arrays, COUNT_OF(arrays), &builder->entry_capacity, needed, error);
}

bool drove_builder_reserve(struct row_builder *builder, size_t rows, size_t entries,
                           drove_error *error)
{
    if (rows > MAX_ROWS) {
        return FAIL(error, DROVE_BAD_INPUT, "the data has more than %zu rows, which is the limit",
                    MAX_ROWS);
    }
    if (builder->rows.layout != LAYOUT_SPARSE) {
        return grow_rows(builder, larger(rows, 1), error);
    }
    if (!grow_rows(builder, rows + 1, error) || !grow_entries(builder, larger(entries, 1), error)) {
        return false;
    }
    builder->rows.starts[0] = 0;
    return true;
}

/* Pages are counted on from `first_page`, so that those of several arrays go round evenly. Returns
 * how many the array has. */
static size_t populate(void *array, size_t bytes, size_t first_page, size_t part, size_t parts)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t lead = (uintptr_t)array % HUGE_PAGE;
    const size_t pages = array != NULL ? divide_up(lead + bytes, HUGE_PAGE) : 0;

    for (size_t i = (part + parts - first_page % parts) % parts; i < pages; i += parts) {
        const size_t start = larger(i * HUGE_PAGE, lead) / page * page;
        const size_t end = smaller((i + 1) * HUGE_PAGE, lead + bytes);

        /* Only advice, which systems before Linux 5.14 refuse. */
        madvise((char *)array + ((ptrdiff_t)start - (ptrdiff_t)lead), end - start,
                MADV_POPULATE_WRITE);
    }
    return pages;
}

void drove_builder_populate(const struct row_builder *builder, size_t part, size_t parts)
{
    const struct rows *rows = &builder->rows;

    if (parts < LEAST_PARTS_TO_POPULATE) {
        return;
    }
    if (rows->layout == LAYOUT_SPARSE) {
        const size_t bytes = builder->entry_capacity * sizeof(float);

        populate(rows->columns, bytes, populate(rows->values, bytes, 0, part, parts), part, parts);
    } else if (rows->layout == LAYOUT_DENSE) {
        populate(rows->values, builder->row_capacity * builder->width * sizeof(float), 0, part,
                 parts);
    }
}

void drove_builder_finish(struct row_builder *builder, struct rows *rows)
{
    *rows = builder->rows;
    builder->rows = (struct rows){.layout = rows->layout};
    builder->row_capacity = 0;
    builder->entry_capacity = 0;
}
