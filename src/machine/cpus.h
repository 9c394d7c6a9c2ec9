/* How many CPUs this process can count on. Found without hwloc, whose discovery takes longer than
 * reading a small file. */
#ifndef DROVE_MACHINE_CPUS_H
#define DROVE_MACHINE_CPUS_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

#define MAX_CPUS 8192 /* the most that Linux can be built for */

/* For sched_getaffinity and its kin. */
struct cpu_mask {
    cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
};

/* Workers worth starting: the physical cores in the calling thread's binding, within the cgroup's
 * CPU quota and OpenMP's limits. At least 1. */
size_t drove_usable_cores(void);

/* Whether OMP_PROC_BIND or OMP_PLACES has put the OpenMP runtime in charge of binding. It has then
 * narrowed the calling thread to one place, and a plan inside that would stack every worker. */
bool drove_runtime_binds(void);

/* Widens the calling thread to all of the runtime's places again. A binding survives exec, and the
 * next program would take that one place for all it may use. */
void drove_undo_runtime_binding(void);

#endif
