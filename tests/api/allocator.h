/* The linker sends the library's allocations here, where one of them can be made to fail. */
#ifndef DROVE_TESTS_API_ALLOCATOR_H
#define DROVE_TESTS_API_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

struct outcome {
    bool refused;  /* the count got as far as the failing allocation */
    size_t leaked; /* blocks */
};

/* Counts from 0. Check allocates too, so assert nothing between the two calls. */
void fail_allocation(size_t number);
struct outcome stop_failing(void);

#endif
