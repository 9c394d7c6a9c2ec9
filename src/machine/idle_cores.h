/* Where a team goes that is smaller than the machine, so that several runs do not pile up. */
#ifndef DROVE_MACHINE_IDLE_CORES_H
#define DROVE_MACHINE_IDLE_CORES_H

#include "machine/cpus.h"
#include "machine/placement.h"

struct machine_load {
    struct cpu_mask busy;
    int home; /* the CPU that the system gave the calling thread */
};

/* Fills places[workers] with one CPU on each of as many cores, of which allowed[count] has enough.
 * Idle cores come first, then those with an idle hardware thread; among equals, fast ones. Of the
 * cores that are then alike it takes neighbours, in few packages and NUMA nodes, and near `home`.
 */
bool drove_choose_idle_cores(const struct place *allowed, size_t count,
                             const struct machine_load *load, size_t workers, struct place *places,
                             drove_error *error);

#endif
