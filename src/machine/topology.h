/* The machine as hwloc sees it, and the binding of threads and memory to its parts.
 * hwloc's variables HWLOC_SYNTHETIC and HWLOC_XMLFILE put another machine in its place: planning
 * then works as it would there, and binding does nothing. */
#ifndef DROVE_MACHINE_TOPOLOGY_H
#define DROVE_MACHINE_TOPOLOGY_H

#include "machine/cpus.h"
#include "machine/load.h"
#include "machine/placement.h"

struct machine_summary {
    char cpu_model[128]; /* empty if the system does not say */
    size_t packages;
    size_t cores;
    size_t cpus; /* hardware threads */
    size_t numa_nodes;
};

/* Starts as {0}. */
struct topology {
    struct machine_summary summary; /* whatever the calling thread's binding */
    struct place *allowed;          /* inside that binding, as drove_place_workers takes them */
    size_t allowed_count;
    struct hwloc_topology *hwloc;
    struct reservation reservation;
};

bool drove_topology_load(struct topology *topology, drove_error *error);

/* Another machine, as `lstopo FILE.xml` describes it. All of its CPUs are allowed. Free it
 * also after a failure. */
bool drove_topology_read(struct topology *topology, const char *path, drove_error *error);

/* Harmless on {0} and after a failed load. */
void drove_topology_free(struct topology *topology);

/* drove_usable_cores, or for an imagined machine all of its cores. */
size_t drove_topology_usable_cores(const struct topology *topology);

/* drove_place_workers, but under PIN_AUTO a team that is smaller than the machine gets idle cores,
 * which stay reserved until the topology is freed. */
bool drove_topology_place(struct topology *topology, const struct pinning *pinning, size_t workers,
                          struct place *places, drove_error *error);

/* Pins the calling thread and notes the binding that it had. False if the system refuses. */
bool drove_topology_pin(const struct topology *topology, int cpu, struct cpu_mask *before);

/* Needs no memory, of which the thread's work may have left none. */
void drove_topology_unpin(const struct cpu_mask *before);

/* Interleaves an array's pages over the NUMA nodes of places[count], if those are several.
 * False if the system refuses. */
bool drove_topology_interleave(const struct topology *topology, const struct place *places,
                               size_t count, const void *array, size_t bytes);

#endif
