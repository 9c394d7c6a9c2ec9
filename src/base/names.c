#include "base/names.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"

#include <string.h>

static size_t length_of(const struct names *names, size_t number)
{
    const size_t end = number + 1 < names->count ? names->starts[number + 1] : names->text_size;

    return end - names->starts[number] - 1;
}

static uint64_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;

    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001B3U;
    }
    return mix_bits(hash);
}

/* The slot that holds the name, or the empty one where it belongs. */
static uint32_t *slot_for(const struct names *names, const char *text, size_t length)
{
    const size_t mask = names->slot_count - 1;

    for (size_t at = hash_text(text, length) & mask;; at = (at + 1) & mask) {
        const uint32_t number = names->slots[at];

        if (number == NO_NAME || (length_of(names, number) == length &&
                                  memcmp(name_at(names, number), text, length) == 0)) {
            return &names->slots[at];
        }
    }
}

static bool grow_slots(struct names *names, drove_error *error)
{
    const size_t slot_count = larger(2 * names->slot_count, 16);
    uint32_t *slots = drove_allocate(slot_count, sizeof *slots, error);

    if (slots == NULL) {
        return false;
    }
    free(names->slots);
    names->slots = memset(slots, 0xFF, slot_count * sizeof *slots);
    names->slot_count = slot_count;
    for (size_t number = 0; number < names->count; number++) {
        *slot_for(names, name_at(names, number), length_of(names, number)) = (uint32_t)number;
    }
    return true;
}

uint32_t drove_names_find(const struct names *names, const char *text, size_t length)
{
    return names->count == 0 ? NO_NAME : *slot_for(names, text, length);
}

uint32_t drove_names_add(struct names *names, const char *text, size_t length, drove_error *error)
{
    const uint32_t known = drove_names_find(names, text, length);

    if (known != NO_NAME) {
        return known;
    }
    if ((2 * names->count >= names->slot_count && !grow_slots(names, error)) ||
        !drove_reserve(&names->text, &names->text_capacity, names->text_size + length + 1, 1,
                       error) ||
        !drove_reserve(&names->starts, &names->starts_capacity, names->count + 1,
                       sizeof *names->starts, error)) {
        return NO_NAME;
    }

    *slot_for(names, text, length) = (uint32_t)names->count;
    names->starts[names->count] = names->text_size;
    memcpy(names->text + names->text_size, text, length);
    names->text[names->text_size + length] = '\0';
    names->text_size += length + 1;
    return (uint32_t)names->count++;
}

bool drove_names_copy(struct names *copy, const struct names *names, drove_error *error)
{
    *copy = (struct names){0};
    if (names->count == 0) {
        return true;
    }

    *copy = (struct names){
        .count = names->count,
        .text = drove_duplicate(names->text, names->text_size, 1, error),
        .text_size = names->text_size,
        .text_capacity = names->text_size,
        .starts = drove_duplicate(names->starts, names->count, sizeof *names->starts, error),
        .starts_capacity = names->count,
        .slots = drove_duplicate(names->slots, names->slot_count, sizeof *names->slots, error),
        .slot_count = names->slot_count,
    };
    if (copy->text == NULL || copy->starts == NULL || copy->slots == NULL) {
        drove_names_free(copy);
        return false;
    }
    return true;
}

bool drove_names_extend(const struct names *names, const struct names *first)
{
    return names->text_size >= first->text_size &&
           (first->text_size == 0 || memcmp(names->text, first->text, first->text_size) == 0);
}

bool drove_names_equal(const struct names *a, const struct names *b)
{
    return a->text_size == b->text_size && drove_names_extend(a, b);
}

void drove_names_free(struct names *names)
{
    free(names->text);
    free(names->starts);
    free(names->slots);
    *names = (struct names){0};
}
