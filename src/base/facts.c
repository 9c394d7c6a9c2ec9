#include "base/facts.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void drove_facts_add(struct facts *facts, const char *name, const char *format, ...)
{
    va_list arguments;

    if (facts->count == MAX_FACTS) {
        return;
    }

    struct fact *fact = &facts->items[facts->count++];

    snprintf(fact->name, sizeof fact->name, "%s", name);
    va_start(arguments, format);
    vsnprintf(fact->value, sizeof fact->value, format, arguments);
    va_end(arguments);
}

const char *drove_facts_find(const struct facts *facts, const char *name)
{
    for (size_t i = 0; i < facts->count; i++) {
        if (strcmp(facts->items[i].name, name) == 0) {
            return facts->items[i].value;
        }
    }
    return NULL;
}
