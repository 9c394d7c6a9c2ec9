/* How many CPUs this process can count on. Found without hwloc, whose discovery takes longer than
 * reading a small file. */
#ifndef DROVE_MACHINE_CPUS_H
#define DROVE_MACHINE_CPUS_H

#include <stdbool.h>
#include <stddef.h>

/* Workers worth starting: the physical cores in the calling thread's binding, within the cgroup's
 * CPU quota and OpenMP's limits. At least 1. */
size_t drove_usable_cores(void);

/* Whether OMP_PROC_BIND or OMP_PLACES has put the OpenMP runtime in charge of binding. It has then
 * narrowed the calling thread to one place, and a plan inside that would stack every worker. */
bool drove_runtime_binds(void);

#endif
