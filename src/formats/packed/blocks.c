/* Checking each block of a mapped file on its first use. */
#include "formats/packed/packed.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#define FLOAT_MAGNITUDE 0x7FFFFFFFU
#define FLOAT_INFINITY 0x7F800000U

enum block_verdict {
    UNCHECKED,
    SOUND,
    WRONG_CHECKSUM,
    WRONG_ENTRIES,
    NO_MEMORY_TO_CHECK,
};

static bool checksum_matches(const struct packed_file *file, size_t block)
{
    uLong checksum = 0;

    for (enum bulk bulk = 0; bulk < BULK_COUNT; bulk++) {
        const struct range extent = drove_block_extent(file, block, bulk);

        checksum = crc32_z(checksum, file->bytes + extent.first, extent.count);
    }
    return checksum == file->checksums[block];
}

static bool values_are_sound(const struct packed_file *file, struct range entries)
{
    const float *values = file->rows.values + entries.first;
    uint32_t infinite = 0;
    uint32_t missing = 0;

#pragma omp simd reduction(| : infinite, missing)
    for (size_t i = 0; i < entries.count; i++) {
        uint32_t bits = 0;

        memcpy(&bits, &values[i], sizeof bits);
        infinite |= (bits & FLOAT_MAGNITUDE) == FLOAT_INFINITY;
        missing |= (bits & FLOAT_MAGNITUDE) > FLOAT_INFINITY;
    }
    return !infinite && (!missing || file->may_lack_numbers);
}

static bool columns_are_in_bounds(const struct packed_file *file, struct range entries)
{
    const uint32_t *columns = file->rows.columns + entries.first;
    const uint32_t features = (uint32_t)file->shape.features;
    uint32_t outside = 0;

#pragma omp simd reduction(| : outside)
    for (size_t i = 0; i < entries.count; i++) {
        outside |= columns[i] >= features;
    }
    return !outside;
}

static bool pairs_are_sound(const struct packed_file *file, struct range entries)
{
    const uint32_t *columns = file->rows.columns + entries.first;
    bool sound = true;

    for (size_t i = 0; i < entries.count; i += 2) {
        sound &= file->entity_kinds[columns[i]] == USER_PREFIX &&
                 file->entity_kinds[columns[i + 1]] == ITEM_PREFIX;
    }
    return sound;
}

/* Leaves the marks clear. */
static bool row_is_distinct(const uint32_t *columns, size_t count, uint64_t *marks)
{
    uint64_t met_twice = 0;

    for (size_t i = 0; i < count; i++) {
        const uint64_t mark = (uint64_t)1 << (columns[i] % 64);

        met_twice |= marks[columns[i] / 64] & mark;
        marks[columns[i] / 64] |= mark;
    }
    for (size_t i = 0; i < count; i++) {
        marks[columns[i] / 64] = 0;
    }
    return met_twice == 0;
}

/* Vector kernels scatter a row's entries at once, and would lose one of two that share a column. */
static enum block_verdict judge_distinctness(struct packed_file *file, struct range rows)
{
    const uint64_t *starts = file->rows.starts;
    uint64_t *marks = atomic_exchange(&file->spare_marks, NULL);
    bool distinct = true;
    drove_error error;

    if (marks == NULL) {
        marks = drove_allocate(divide_up(file->shape.features, 64), sizeof *marks, &error);
    }
    if (marks == NULL) {
        return NO_MEMORY_TO_CHECK;
    }
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        distinct &=
            row_is_distinct(file->rows.columns + starts[row], starts[row + 1] - starts[row], marks);
    }
    free(atomic_exchange(&file->spare_marks, marks));
    return distinct ? SOUND : WRONG_ENTRIES;
}

static enum block_verdict judge(struct packed_file *file, size_t block)
{
    const struct range rows = drove_block_rows(file, block);
    const struct range entries = drove_packed_entries(file, rows);
    const bool has_columns =
        file->shape.layout == LAYOUT_SPARSE || file->shape.layout == LAYOUT_PAIRS;

    if (!checksum_matches(file, block)) {
        return WRONG_CHECKSUM;
    }
    if ((file->rows.values != NULL && !values_are_sound(file, entries)) ||
        (has_columns && !columns_are_in_bounds(file, entries)) ||
        (file->shape.layout == LAYOUT_PAIRS && !pairs_are_sound(file, entries))) {
        return WRONG_ENTRIES;
    }
    return file->shape.layout == LAYOUT_SPARSE ? judge_distinctness(file, rows) : SOUND;
}

/* Two threads may judge one block at once. That wastes a little time, and neither has to wait. */
static bool admit(struct mapping *mapping, size_t block)
{
    struct packed_file *file = (struct packed_file *)mapping;
    unsigned char verdict = atomic_load_explicit(&file->verdicts[block], memory_order_relaxed);

    if (file->presence != NULL) {
        drove_paging_use(file, block);
    }
    if (verdict == UNCHECKED) {
        const unsigned char own = judge(file, block);

        if (atomic_compare_exchange_strong(&file->verdicts[block], &verdict, own)) {
            verdict = own;
        }
        if (verdict != SOUND) {
            atomic_store(&file->refused_block, block + 1);
        }
    }
    return verdict == SOUND;
}

static bool intact(const struct mapping *mapping, drove_error *error)
{
    const struct packed_file *file = (const struct packed_file *)mapping;
    const size_t refused = atomic_load(&file->refused_block);

    if (refused == 0) {
        return true;
    }

    const unsigned char verdict = atomic_load(&file->verdicts[refused - 1]);
    const struct range rows = drove_block_rows(file, refused - 1);

    if (verdict == NO_MEMORY_TO_CHECK) {
        return FAIL(error, DROVE_NO_MEMORY, "%s: out of memory for checking it", file->name);
    }
    return FAIL_AT(error, file->name, 0, "the " KIND_PACKED " is damaged: rows %zu to %zu %s",
                   rows.first + 1, rows.first + rows.count,
                   verdict == WRONG_CHECKSUM ? "do not match their checksum"
                                             : "hold an impossible column or value");
}

static void close_file(struct mapping *mapping, struct rows *rows)
{
    struct packed_file *file = (struct packed_file *)mapping;

    /* Targets that were made for another task are not the file's. */
    *rows = (struct rows){.targets = rows->targets != file->rows.targets ? rows->targets : NULL};

    if (file->bytes != NULL) {
        munmap(file->bytes, file->size);
    }
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    free(atomic_load(&file->spare_marks));
    free((void *)file->verdicts);
    free((void *)file->presence);
    free((void *)file->recent);
    free(file->entity_kinds);
    free(file->name);
    free(file);
}

const struct mapping drove_packed_operations = {
    .admit = admit,
    .intact = intact,
    .advise = drove_paging_advise,
    .close = close_file,
};
