#include "features/parts.h"

/* A crossed entry is about as much work as so many bytes of text. */
#define BYTES_PER_ENTRY 8

static size_t bytes_before(const struct parts *parts, size_t row)
{
    const struct derived *derived = &parts->schema->derived;

    return text_bytes_before(&parts->plain->texts, row * derived->vocabulary_count) +
           row * (1 + derived->crosses.count) * BYTES_PER_ENTRY;
}

struct parts drove_parts_of(const struct schema *schema, const struct rows *plain,
                            const struct feature_settings *settings, size_t most)
{
    struct parts parts = {.schema = schema, .plain = plain};

    parts.count = clamp(bytes_before(&parts, plain->count) / settings->part_bytes, 1, most);
    return parts;
}

static size_t first_row(const struct parts *parts, size_t part)
{
    const size_t total = bytes_before(parts, parts->plain->count);
    const size_t wanted = share_of(total, part, parts->count).first;
    size_t low = 0;
    size_t high = parts->plain->count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (bytes_before(parts, middle) < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct range drove_part_rows(const struct parts *parts, size_t part)
{
    const size_t first = first_row(parts, part);

    return (struct range){first, first_row(parts, part + 1) - first};
}
