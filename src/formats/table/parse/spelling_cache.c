#include "formats/table/parse/spelling_cache.h"

#include "base/memory.h"
#include "formats/table/parse/categories.h"

#include <stdatomic.h>

struct spelling_cache {
    size_t columns;
    _Atomic(struct folded_index *) indexes[];
};

struct spelling_cache *drove_spelling_cache_new(size_t columns, drove_error *error)
{
    struct spelling_cache *cache =
        drove_allocate(sizeof *cache + columns * sizeof *cache->indexes, 1, error);

    if (cache != NULL) {
        cache->columns = columns;
    }
    return cache;
}

static void discard(struct folded_index *index)
{
    if (index != NULL) {
        drove_folded_free(index);
        free(index);
    }
}

static struct folded_index *build(struct category_index index, drove_error *error)
{
    struct folded_index *built = drove_categories_index(&index, error)
                                     ? drove_duplicate(&index.folded, 1, sizeof *built, error)
                                     : NULL;

    if (built == NULL) {
        drove_folded_free(&index.folded);
    }
    return built;
}

/* Threads that come at once each build an index, and the first to finish is kept. */
bool drove_spelling_cache_lend(struct spelling_cache *cache, size_t column,
                               struct category_index *index, drove_error *error)
{
    struct folded_index *kept = atomic_load(&cache->indexes[column]);

    if (kept == NULL) {
        struct folded_index *built = build(*index, error);

        if (built == NULL) {
            return false;
        }
        if (atomic_compare_exchange_strong(&cache->indexes[column], &kept, built)) {
            kept = built;
        } else {
            discard(built);
        }
    }
    index->folded = *kept;
    return true;
}

void drove_spelling_cache_free(struct spelling_cache *cache)
{
    for (size_t i = 0; cache != NULL && i < cache->columns; i++) {
        discard(atomic_load(&cache->indexes[i]));
    }
    free(cache);
}
