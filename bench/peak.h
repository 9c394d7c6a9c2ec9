#ifndef DROVE_BENCH_PEAK_H
#define DROVE_BENCH_PEAK_H

#include "kernels/kernels.h"

/* Runs some milliseconds of independent multiply-adds that touch no memory, on a vector
 * instruction set that the CPU has. Returns how many, counting each lane. */
size_t multiply_add_at_peak(enum isa isa);

#endif
