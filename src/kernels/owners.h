/* Which worker sums and updates a column of an embedding in a synchronous step.
 *
 * Columns are in order of frequency, so sharing them out evenly balances the non-zeros. They are
 * assigned in runs of whole cache lines, so that no two workers write to one. Runs grow as columns
 * get rarer, which keeps a worker's prefetches to its own lines: they are numbered by the leading
 * bits of the line's number as a float. A run's phase is its number times the golden ratio, modulo
 * 1, and each worker has an equal stretch of phases. */
#ifndef DROVE_KERNELS_OWNERS_H
#define DROVE_KERNELS_OWNERS_H

#include "base/sizes.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LINE_SHIFT 4
#define RUNS_PER_OCTAVE 128
#define RUN_SHIFT 16 /* leaves a float its exponent and the top 7 bits of its significand */
#define GOLDEN_STEP 0x9E3779B9U

_Static_assert(1 << LINE_SHIFT == FLOATS_PER_LINE, "a line of columns is a cache line of weights");

struct owner {
    uint32_t first_phase;
    uint32_t further_phases;
};

static inline uint32_t phase_of(uint32_t column)
{
    const float line = (float)(int32_t)((column >> LINE_SHIFT) + RUNS_PER_OCTAVE);
    uint32_t bits = 0;

    memcpy(&bits, &line, sizeof bits);
    return (bits >> RUN_SHIFT) * GOLDEN_STEP;
}

static inline size_t owner_of(uint32_t column, size_t workers)
{
    return (phase_of(column) * workers) >> 32;
}

static inline struct owner as_owner(size_t worker, size_t workers)
{
    const size_t first = divide_up(worker << 32, workers);

    return (struct owner){(uint32_t)first,
                          (uint32_t)(divide_up((worker + 1) << 32, workers) - first - 1)};
}

static inline bool owns(struct owner owner, uint32_t column)
{
    return phase_of(column) - owner.first_phase <= owner.further_phases;
}

#endif
