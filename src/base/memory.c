#include "base/memory.h"

#include "base/sizes.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)
#define STAGGERS 16
#define STAGGER_BYTES (21 * CACHE_LINE)

static void *out_of_memory(size_t count, size_t size, drove_error *error)
{
    drove_fail(error, DROVE_NO_MEMORY, "out of memory: cannot allocate %.1f MB",
               (double)count * (double)size / 1e6);
    return NULL;
}

static bool overflows(size_t count, size_t size)
{
    return size != 0 && count > PTRDIFF_MAX / 2 / size;
}

void *drove_allocate(size_t count, size_t size, drove_error *error)
{
    void *block = overflows(count, size) ? NULL : calloc(larger(count * size, 1), 1);

    return block != NULL ? block : out_of_memory(count, size, error);
}

static size_t alignment_for(size_t bytes)
{
    return bytes >= HUGE_PAGE / 4 ? HUGE_PAGE : CACHE_LINE;
}

void *drove_allocate_aligned(size_t count, size_t size, drove_error *error)
{
    if (overflows(count, size)) {
        return out_of_memory(count, size, error);
    }

    const size_t alignment = alignment_for(count * size);
    const size_t bytes = round_up(larger(count * size, 1), alignment);
    void *block = aligned_alloc(alignment, bytes);

    if (block == NULL) {
        return out_of_memory(count, size, error);
    }
    if (alignment == HUGE_PAGE) {
        madvise(block, bytes, MADV_HUGEPAGE); /* only advice: a refusal costs some speed */
    }
    return block;
}

bool drove_reserve(void *array, size_t *capacity, size_t needed, size_t size, drove_error *error)
{
    void *items = NULL;

    if (needed <= *capacity) {
        return true;
    }

    const size_t grown = larger(needed, *capacity + *capacity / 2 + 8);

    memcpy(&items, array, sizeof items);
    items = overflows(grown, size) ? NULL : realloc(items, larger(grown * size, 1));
    if (items == NULL) {
        out_of_memory(grown, size, error);
        return false;
    }
    memcpy(array, &items, sizeof items);
    *capacity = grown;
    return true;
}

void *drove_duplicate(const void *items, size_t count, size_t size, drove_error *error)
{
    void *copy = drove_allocate(count, size, error);

    if (copy != NULL && count > 0) {
        memcpy(copy, items, count * size);
    }
    return copy;
}

char *drove_copy_text(const char *text, size_t length, drove_error *error)
{
    char *copy = drove_allocate(length + 1, 1, error);

    if (copy != NULL && length > 0) {
        memcpy(copy, text, length);
    }
    return copy;
}

bool drove_spend(struct budget *budget, size_t bytes, drove_error *error)
{
    if (budget == NULL) {
        return true;
    }

    const size_t spent = atomic_fetch_add(&budget->spent, bytes) + bytes;

    return spent <= budget->bytes ||
           FAIL(error, DROVE_NO_MEMORY,
                "not enough memory: this run would take more than the %.0f MB that are available",
                (double)budget->bytes / 1e6);
}

/* Arrays at the same offset within their pages compete for the same cache sets when a loop walks
 * them together, so each large one starts a little further in than the last. */
static size_t stagger(const struct pool *pool, size_t count, size_t size)
{
    const bool is_large = !overflows(count, size) && count * size >= HUGE_PAGE / 4;

    return is_large ? pool->count % STAGGERS * STAGGER_BYTES : 0;
}

void *drove_pool_take(struct pool *pool, size_t count, size_t size)
{
    const size_t offset = stagger(pool, count, size);
    char *block = NULL;

    if (!pool->failed && drove_reserve(&pool->blocks, &pool->capacity, pool->count + 1,
                                       sizeof *pool->blocks, pool->error)) {
        block = offset > 0 ? drove_allocate_aligned(count * size + offset, 1, pool->error)
                           : drove_allocate_aligned(count, size, pool->error);
    }
    if (block == NULL) {
        pool->failed = true;
        return NULL;
    }

    const size_t bytes = count * size + offset;

    pool->blocks[pool->count++] =
        (struct pool_block){block, alignment_for(bytes) == HUGE_PAGE ? bytes : 0};

    /* A huge page is resident as a whole. */
    pool->failed = !drove_spend(pool->budget, round_up(bytes, alignment_for(bytes)), pool->error);
    return pool->failed ? NULL : block + offset;
}

void *drove_pool_take_spare(struct pool *pool, size_t count, size_t size)
{
    void *block = drove_pool_take(pool, count, size);

    if (block != NULL) {
        pool->blocks[pool->count - 1].touched_bytes = 0;
    }
    return block;
}

void *drove_pool_take_zeroed(struct pool *pool, size_t count, size_t size)
{
    void *block = drove_pool_take(pool, count, size);

    return block != NULL ? memset(block, 0, count * size) : NULL;
}

/* An array with a page for everyone is cut as its users will cut it, which puts each part on its
 * user's NUMA node. The pages of the others are dealt out in turn. */
void drove_pool_touch(const struct pool *pool, size_t part, size_t parts)
{
    size_t turn = 0;

    for (size_t i = 0; i < pool->count; i++) {
        const size_t pages = divide_up(pool->blocks[i].touched_bytes, HUGE_PAGE);

        for (size_t page = 0; page < pages; page++) {
            const size_t owner = pages >= parts ? page * parts / pages : turn++ % larger(parts, 1);

            if (owner == part) {
                atomic_fetch_or((volatile atomic_char *)pool->blocks[i].start + page * HUGE_PAGE,
                                0);
            }
        }
    }
}

void drove_pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->count; i++) {
        free(pool->blocks[i].start);
    }
    free(pool->blocks);
    *pool = (struct pool){.error = pool->error};
}
