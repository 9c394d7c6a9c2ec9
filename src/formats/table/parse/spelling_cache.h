/* A model's indexes of its categories by their other spellings. Building one costs its column, and
 * so a model that serves many small requests keeps them. Any number of threads may share a cache.
 */
#ifndef DROVE_FORMATS_TABLE_PARSE_SPELLING_CACHE_H
#define DROVE_FORMATS_TABLE_PARSE_SPELLING_CACHE_H

#include "base/error.h"

struct category_index;
struct spelling_cache;

struct spelling_cache *drove_spelling_cache_new(size_t columns, drove_error *error);

/* As drove_categories_index, but `index->folded` stays the cache's. It is built on first use. */
bool drove_spelling_cache_lend(struct spelling_cache *cache, size_t column,
                               struct category_index *index, drove_error *error);

/* Accepts NULL. */
void drove_spelling_cache_free(struct spelling_cache *cache);

#endif
