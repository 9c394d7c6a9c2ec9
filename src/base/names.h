/* A set of distinct strings, numbered in the order in which they were added. Starts as {0}. */
#ifndef DROVE_BASE_NAMES_H
#define DROVE_BASE_NAMES_H

#include "base/error.h"

#include <stdint.h>

#define NO_NAME UINT32_MAX

struct names {
    size_t count;
    char *text; /* the names, each terminated, one after another */
    size_t text_size;
    size_t text_capacity;
    size_t *starts; /* [count] into text */
    size_t starts_capacity;
    uint32_t *slots; /* a hash table of numbers */
    size_t slot_count;
};

/* The name's number, old or new; NO_NAME if memory ran out. The text holds no zero byte. */
uint32_t drove_names_add(struct names *names, const char *text, size_t length, drove_error *error);

/* The name's number, or NO_NAME. */
uint32_t drove_names_find(const struct names *names, const char *text, size_t length);

/* Valid until the next addition. */
static inline const char *name_at(const struct names *names, size_t number)
{
    return names->text + names->starts[number];
}

bool drove_names_copy(struct names *copy, const struct names *names, drove_error *error);
bool drove_names_equal(const struct names *a, const struct names *b);

/* Whether `names` begins with all of `first`, in their order. */
bool drove_names_extend(const struct names *names, const struct names *first);

void drove_names_free(struct names *names);

#endif
