/* Checked allocation. Sizes cannot overflow, a count of 0 is valid, and everything is released
 * with free(). */
#ifndef DROVE_BASE_MEMORY_H
#define DROVE_BASE_MEMORY_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Zeroed. */
void *drove_allocate(size_t count, size_t size, drove_error *error);

/* For big arrays in hot loops: aligned to a cache line, on huge pages where the system has them,
 * and not zeroed, so that each page lands on the NUMA node of the worker that first writes it. */
void *drove_allocate_aligned(size_t count, size_t size, drove_error *error);

/* Makes room for `needed` items, growing geometrically. `array` is the address of the pointer.
 * New room is not zeroed. A failure leaves the array as it was. */
bool drove_reserve(void *array, size_t *capacity, size_t needed, size_t size, drove_error *error);

void *drove_duplicate(const void *items, size_t count, size_t size, drove_error *error);

/* A terminated copy of `length` bytes. */
char *drove_copy_text(const char *text, size_t length, drove_error *error);

/* What the pools of several threads may take together. The system grants more than it has, and
 * kills the process only when the pages are used, so asking it is no check. */
struct budget {
    size_t bytes;
    atomic_size_t spent;
};

/* Fails once more has been spent than the budget holds. NULL is no limit. */
bool drove_spend(struct budget *budget, size_t bytes, drove_error *error);

struct pool_block {
    char *start;
    size_t touched_bytes; /* by drove_pool_touch */
};

/* Allocations that live and die together. Start from {.error = error}. After one failure every
 * later request fails too, so a run of requests needs one check of `failed`. */
struct pool {
    drove_error *error;
    bool failed;
    struct pool_block *blocks;
    size_t count;
    size_t capacity;
    struct budget *budget; /* optional; freeing gives nothing back */
};

/* As drove_allocate_aligned. */
void *drove_pool_take(struct pool *pool, size_t count, size_t size);

/* The same for an array that may never be used, and costs no memory until it is. */
void *drove_pool_take_spare(struct pool *pool, size_t count, size_t size);

/* The same, zeroed by the calling thread. */
void *drove_pool_take_zeroed(struct pool *pool, size_t count, size_t size);

/* The system clears a huge page when it is first touched, while all others who need it wait. So
 * each of `parts` threads touches its part of the pool's large arrays beforehand, but for the spare
 * ones. No byte changes, and nobody may use the arrays meanwhile. */
void drove_pool_touch(const struct pool *pool, size_t part, size_t parts);

void drove_pool_free(struct pool *pool);

#endif
