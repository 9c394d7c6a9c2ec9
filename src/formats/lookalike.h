/* Other programs' text formats that fall into even columns, and would pass for a table. */
#ifndef DROVE_FORMATS_LOOKALIKE_H
#define DROVE_FORMATS_LOOKALIKE_H

#include <stddef.h>

/* NULL, or what most lines of the text look like and what to do about it. */
const char *drove_lookalike(const char *text, size_t length);

#endif
