/* Which blocks of a packed file are in memory, where not all can be.
 *
 * An epoch says which it wants, a window at a time. Every other pass (scaling, scoring, a sample)
 * just uses rows: their blocks are then fetched whole, ahead where the pass goes in order, and let
 * go of in turn. All of this is advice to the system, so a race or a refusal costs only speed. */
#include "formats/packed/packed.h"

#include "base/memory.h"
#include "machine/memory_limit.h"

#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* Shares of the memory limit. The window in use and the one being read ahead take a quarter, which
 * leaves room for the model and for what there is one of for each row. */
#define LARGEST_FILE_HELD 0.75
#define WINDOW_SHARE 0.125

#define BLOCKS_AHEAD 16

enum presence {
    ABSENT,
    READ_AHEAD,
    PASSING,
    WANTED,
};

static struct range whole_pages(struct range extent)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t first = extent.first / page * page;

    return (struct range){first, extent.first + extent.count - first};
}

static void tell_system(const struct packed_file *file, size_t block, bool wanted)
{
    for (enum bulk bulk = 0; bulk < BULK_COUNT; bulk++) {
        const struct range extent = drove_block_extent(file, block, bulk);
        const struct range pages = whole_pages(extent);

        if (extent.count == 0) {
            continue;
        }
        madvise(file->bytes + pages.first, pages.count, wanted ? MADV_WILLNEED : MADV_DONTNEED);

        /* A file that fits stays cached for its next use. */
        if (!wanted && file->presence != NULL) {
            posix_fadvise(file->descriptor, (off_t)pages.first, (off_t)pages.count,
                          POSIX_FADV_DONTNEED);
        }
    }
}

void drove_paging_advise(struct mapping *mapping, size_t block, bool wanted)
{
    const struct packed_file *file = (const struct packed_file *)mapping;

    if (file->presence != NULL) {
        file->presence[block] = wanted ? WANTED : ABSENT;
    }
    tell_system(file, block, wanted);
}

static bool change(struct packed_file *file, size_t block, unsigned char from, unsigned char to)
{
    return atomic_compare_exchange_strong(&file->presence[block], &from, to);
}

/* Unless it is there already, the block takes the place of the one fetched longest ago. */
static void fetch(struct packed_file *file, size_t block, enum presence presence)
{
    if (!change(file, block, ABSENT, presence)) {
        return;
    }
    tell_system(file, block, true);

    const size_t turn = atomic_fetch_add(&file->fetches, 1) % file->recent_count;
    const size_t oldest = atomic_exchange(&file->recent[turn], block + 1);

    if (oldest > 0 && oldest - 1 != block &&
        (change(file, oldest - 1, PASSING, ABSENT) ||
         change(file, oldest - 1, READ_AHEAD, ABSENT))) {
        tell_system(file, oldest - 1, false);
    }
}

void drove_paging_use(struct packed_file *file, size_t block)
{
    if (atomic_load_explicit(&file->presence[block], memory_order_relaxed) >= PASSING) {
        return;
    }

    const bool in_order = change(file, block, READ_AHEAD, PASSING) ||
                          (block > 0 && file->presence[block - 1] == PASSING);
    const size_t end = smaller(block + 1 + BLOCKS_AHEAD, block_count(&file->shape));

    fetch(file, block, PASSING);
    for (size_t next = block + 1; in_order && next < end; next++) {
        fetch(file, next, READ_AHEAD);
    }
}

/* The system's own read-ahead would fetch neighbours that belong to other windows. */
static void forbid_read_ahead(const struct packed_file *file)
{
    for (enum bulk bulk = 0; bulk < BULK_COUNT; bulk++) {
        const size_t first = drove_block_extent(file, 0, bulk).first;
        const size_t size =
            drove_block_extent(file, block_count(&file->shape) - 1, bulk).first - first;
        const struct range pages = whole_pages((struct range){first, size});

        madvise(file->bytes + pages.first, pages.count, MADV_RANDOM);
    }
}

bool drove_paging_plan(struct packed_file *file, drove_error *error)
{
    const double limit = (double)drove_memory_limit();
    const size_t blocks = block_count(&file->shape);

    if ((double)file->size <= LARGEST_FILE_HELD * limit) {
        return true;
    }
    file->mapping.window_blocks =
        (size_t)ceil((double)blocks * WINDOW_SHARE * limit / (double)file->size);
    file->recent_count = larger(file->mapping.window_blocks / 2, 2 * (size_t)BLOCKS_AHEAD);
    file->recent = drove_allocate(file->recent_count, sizeof *file->recent, error);
    file->presence = drove_allocate(blocks, sizeof *file->presence, error);
    forbid_read_ahead(file);
    return file->recent != NULL && file->presence != NULL;
}
