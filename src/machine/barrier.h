/* A barrier for steps of a few microseconds that also behaves on shared CPUs. */
#ifndef DROVE_MACHINE_BARRIER_H
#define DROVE_MACHINE_BARRIER_H

#include "base/error.h"

/* For up to `capacity` workers. Released with free(). */
struct barrier *drove_barrier_create(size_t capacity, drove_error *error);

/* Returns when workers 0 .. count - 1 have all called it; what each wrote before is then visible
 * to all. `count` is the same in every call. */
void drove_barrier_wait(struct barrier *barrier, size_t index, size_t count);

#endif
