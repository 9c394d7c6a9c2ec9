/* Arithmetic on counts. */
#ifndef DROVE_BASE_SIZES_H
#define DROVE_BASE_SIZES_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define CACHE_LINE ((size_t)64)
#define FLOATS_PER_LINE (CACHE_LINE / sizeof(float))

struct range {
    size_t first;
    size_t count;
};

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t clamp(size_t value, size_t least, size_t most)
{
    return smaller(larger(value, least), most);
}

static inline size_t divide_up(size_t count, size_t unit)
{
    return count / unit + (count % unit != 0);
}

static inline size_t round_up(size_t count, size_t unit)
{
    return divide_up(count, unit) * unit;
}

/* Part `index` of `total` things cut into `parts` runs whose lengths differ by at most one. */
static inline struct range share_of(size_t total, size_t index, size_t parts)
{
    const size_t first = total * index / parts;

    return (struct range){first, total * (index + 1) / parts - first};
}

#endif
