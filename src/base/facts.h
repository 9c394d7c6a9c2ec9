/* A short, ordered list of named values as text: the options that shaped a model. Starts as {0}. */
#ifndef DROVE_BASE_FACTS_H
#define DROVE_BASE_FACTS_H

#include "base/error.h"

#define MAX_FACTS 56

struct fact {
    char name[24];
    char value[640];
};

struct facts {
    size_t count;
    struct fact items[MAX_FACTS];
};

/* What does not fit is cut off. */
void drove_facts_add(struct facts *facts, const char *name, const char *format, ...) PRINTF_LIKE(3);

/* The value, or NULL. */
const char *drove_facts_find(const struct facts *facts, const char *name);

#endif
