#include "data/derived/texts.h"

#include "base/memory.h"
#include "machine/memory_limit.h"

#include <string.h>

bool drove_texts_add(struct texts *texts, const char *text, size_t length, drove_error *error)
{
    const size_t first = text_bytes_before(texts, texts->count);
    const size_t end = first + length;

    if (end >= texts->byte_capacity &&
        (!drove_memory_require((double)end, "the text", error) ||
         !drove_reserve(&texts->bytes, &texts->byte_capacity, end + 1, 1, error))) {
        return false;
    }
    if (!drove_reserve(&texts->ends, &texts->end_capacity, texts->count + 1, sizeof *texts->ends,
                       error)) {
        return false;
    }
    memcpy(texts->bytes + first, text, length);
    texts->ends[texts->count++] = end;
    return true;
}

void drove_texts_free(struct texts *texts)
{
    free(texts->bytes);
    free(texts->ends);
    *texts = (struct texts){0};
}
