#include "formats/table/parse/categories.h"

#include "base/memory.h"

#include <stdio.h>

#define SEVERAL_NAMES (NO_NAME - 1)
#define MERGES_PER_WARNING 5

bool drove_may_merge(struct cell text, enum case_rule rule, bool is_label)
{
    const bool is_one_character =
        text.length == 1 || (text.length == 2 && (unsigned char)text.text[0] >= 0xC0);

    return rule != CASE_EXACT && !(is_label && is_one_character);
}

bool drove_categories_index(struct category_index *index, drove_error *error)
{
    index->folded = (struct folded_index){.folding = folding_of(index->rule)};
    for (size_t i = 0; i < index->names->count; i++) {
        const struct cell name = cell_of(name_at(index->names, i));

        if (!drove_may_merge(name, index->rule, index->holds_labels)) {
            continue;
        }

        uint32_t *slot = drove_folded_slot(&index->folded, name, error);

        if (slot == NULL) {
            return false;
        }
        *slot = *slot == NO_NAME ? (uint32_t)i : SEVERAL_NAMES;
    }
    return true;
}

bool drove_categories_find_similar(const struct category_index *index, struct cell cell,
                                   struct key_buffer *key, uint32_t *number, drove_error *error)
{
    *number = NO_NAME;
    if (drove_may_merge(cell, index->rule, index->holds_labels) &&
        !drove_folded_search(&index->folded, cell, key, number, error)) {
        return false;
    }
    *number = *number == SEVERAL_NAMES ? NO_NAME : *number;
    return true;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool drove_categories_warn_of_merges(const struct category_index *index,
                                     const struct names *spellings, const char *path,
                                     const char *column, const struct warnings *warnings,
                                     drove_error *error)
{
    const char **sorted = drove_allocate(spellings->count, sizeof *sorted, error);
    char list[MERGES_PER_WARNING * (2 * MAX_SHOWN + 16)];
    struct key_buffer key = {0};
    size_t used = 0;
    bool done = true;

    if (sorted == NULL) {
        return false;
    }
    for (size_t i = 0; i < spellings->count; i++) {
        sorted[i] = name_at(spellings, i);
    }
    qsort(sorted, spellings->count, sizeof *sorted, compare_texts);

    for (size_t i = 0; i < spellings->count; i++) {
        uint32_t number = 0;

        done = drove_categories_find_similar(index, cell_of(sorted[i]), &key, &number, error);
        if (!done) {
            break;
        }
        used += (size_t)snprintf(list + used, sizeof list - used, "%s\"%.*s\" %s \"%.*s\"",
                                 used > 0 ? ", " : "", SHOW(cell_of(sorted[i])),
                                 used > 0 ? "as" : "is read as",
                                 SHOW(cell_of(name_at(index->names, number))));
        if ((i + 1) % MERGES_PER_WARNING == 0 || i + 1 == spellings->count) {
            drove_warn(
                warnings,
                "%s: in the column \"%.*s\", %s; training with --case exact keeps them apart", path,
                SHOW(cell_of(column)), list);
            used = 0;
        }
    }
    free(key.text);
    free(sorted);
    return done;
}
