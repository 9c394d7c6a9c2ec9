#include "data/derived/texts.h"

#include "base/memory.h"
#include "machine/memory_limit.h"

#include <string.h>

static bool reserve(struct texts *texts, size_t cells, size_t bytes, drove_error *error)
{
    if (bytes >= texts->byte_capacity &&
        (!drove_memory_require((double)bytes, "the text", error) ||
         !drove_reserve(&texts->bytes, &texts->byte_capacity, bytes + 1, 1, error))) {
        return false;
    }
    return drove_reserve(&texts->ends, &texts->end_capacity, cells, sizeof *texts->ends, error);
}

bool drove_texts_add(struct texts *texts, const char *text, size_t length, drove_error *error)
{
    const size_t first = text_bytes_before(texts, texts->count);

    if (!reserve(texts, texts->count + 1, first + length, error)) {
        return false;
    }
    memcpy(texts->bytes + first, text, length);
    texts->ends[texts->count++] = first + length;
    return true;
}

bool drove_texts_extend(struct texts *texts, const struct texts *more, drove_error *error)
{
    const size_t first = text_bytes_before(texts, texts->count);

    if (more->count > 0 && !reserve(texts, texts->count + more->count,
                                    first + text_bytes_before(more, more->count), error)) {
        return false;
    }
    for (size_t i = 0; i < more->count; i++) {
        texts->ends[texts->count++] = first + more->ends[i];
    }
    return true;
}

void drove_texts_fill(const struct texts *texts, size_t first_cell, const struct texts *more)
{
    if (more->count > 0) {
        memcpy(texts->bytes + text_bytes_before(texts, first_cell), more->bytes,
               text_bytes_before(more, more->count));
    }
}

void drove_texts_free(struct texts *texts)
{
    free(texts->bytes);
    free(texts->ends);
    *texts = (struct texts){0};
}
