/* Plain rows, cut into runs that are about equally much work. */
#ifndef DROVE_FEATURES_PARTS_H
#define DROVE_FEATURES_PARTS_H

#include "features/features.h"

struct parts {
    const struct schema *schema;
    const struct rows *plain;
    size_t count;
};

/* At least one, and at most `most`. */
struct parts drove_parts_of(const struct schema *schema, const struct rows *plain,
                            const struct feature_settings *settings, size_t most);

struct range drove_part_rows(const struct parts *parts, size_t part);

#endif
