#include "machine/topology.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "machine/idle_cores.h"

#include <hwloc.h>
#include <stdio.h>
#include <unistd.h>

/* Caches, devices and distances are most of a full discovery's time, and placement needs none.
 * Groups stay: they tell a package's NUMA nodes apart.
 * hwloc's x86 component would run the calling thread on every CPU, also outside its binding. */
static bool discover(hwloc_topology_t hwloc)
{
    hwloc_topology_set_all_types_filter(hwloc, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_GROUP, HWLOC_TYPE_FILTER_KEEP_STRUCTURE);
    hwloc_topology_set_components(hwloc, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
#if HWLOC_API_VERSION >= 0x00020800
    hwloc_topology_set_flags(hwloc,
                             HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS);
#endif
    return hwloc_topology_load(hwloc) == 0;
}

static size_t count_of(hwloc_topology_t hwloc, hwloc_obj_type_t type)
{
    const int count = hwloc_get_nbobjs_by_type(hwloc, type);

    return count > 0 ? (size_t)count : 0;
}

static struct machine_summary summarize(hwloc_topology_t hwloc)
{
    hwloc_obj_t package = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package != NULL ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    struct machine_summary summary = {
        .packages = larger(count_of(hwloc, HWLOC_OBJ_PACKAGE), 1),
        .cores = count_of(hwloc, HWLOC_OBJ_CORE),
        .cpus = count_of(hwloc, HWLOC_OBJ_PU),
        .numa_nodes = count_of(hwloc, HWLOC_OBJ_NUMANODE),
    };

    if (summary.cores == 0) {
        summary.cores = summary.cpus;
    }
    snprintf(summary.cpu_model, sizeof summary.cpu_model, "%s", model != NULL ? model : "");
    return summary;
}

/* Virtual machines may report no cores, no packages and no kinds of core. */
static struct place place_of(hwloc_topology_t hwloc, hwloc_obj_t cpu)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_CORE, cpu);
    hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, cpu);
    hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_L3CACHE, cpu);
    const int kind = hwloc_cpukinds_get_by_cpuset(hwloc, cpu->cpuset, 0);
    struct place place = {
        .cpu = (int)cpu->os_index,
        .core = (int)(core != NULL ? core : cpu)->logical_index,
        .cache = cache != NULL ? (int)cache->logical_index : 0,
        .package = package != NULL ? (int)package->logical_index : 0,
        .numa = hwloc_bitmap_iszero(cpu->nodeset) ? 0 : hwloc_bitmap_first(cpu->nodeset),
    };

    if (kind >= 0) {
        hwloc_cpukinds_get_info(hwloc, (unsigned)kind, NULL, &place.speed, NULL, NULL, 0);
    }
    return place;
}

/* The calling thread's, for the caller to free, or NULL. */
static hwloc_bitmap_t current_binding(hwloc_topology_t hwloc)
{
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();

    if (binding != NULL && hwloc_get_cpubind(hwloc, binding, HWLOC_CPUBIND_THREAD) != 0) {
        hwloc_bitmap_free(binding);
        return NULL;
    }
    return binding;
}

/* hwloc's own allowed set knows nothing of taskset or of mpirun's binding. */
static bool list_allowed(struct topology *topology, drove_error *error)
{
    hwloc_bitmap_t binding = current_binding(topology->hwloc);
    const bool anywhere = drove_runtime_binds();

    if (binding == NULL) {
        return FAIL_SYSTEM(error, "hwloc", "read this thread's binding");
    }
    for (unsigned i = 0; i < topology->summary.cpus; i++) {
        hwloc_obj_t cpu = hwloc_get_obj_by_type(topology->hwloc, HWLOC_OBJ_PU, i);

        if (anywhere || hwloc_bitmap_isset(binding, cpu->os_index)) {
            topology->allowed[topology->allowed_count++] = place_of(topology->hwloc, cpu);
        }
    }
    hwloc_bitmap_free(binding);
    return topology->allowed_count > 0 ||
           FAIL(error, DROVE_SYSTEM, "hwloc finds none of this thread's CPUs; try --pin none");
}

bool drove_topology_load(struct topology *topology, drove_error *error)
{
    *topology = (struct topology){0};
    if (hwloc_topology_init(&topology->hwloc) != 0 || !discover(topology->hwloc)) {
        drove_fail_system(error, "hwloc", "read the machine's topology");
        drove_topology_free(topology);
        return false;
    }

    topology->summary = summarize(topology->hwloc);
    topology->allowed = drove_allocate(topology->summary.cpus, sizeof *topology->allowed, error);
    if (topology->allowed == NULL || !list_allowed(topology, error)) {
        drove_topology_free(topology);
        return false;
    }
    return true;
}

bool drove_topology_read(struct topology *topology, const char *path, drove_error *error)
{
    *topology = (struct topology){0};
    if (hwloc_topology_init(&topology->hwloc) != 0 || access(path, R_OK) != 0) {
        return FAIL_SYSTEM(error, path, "read");
    }
    if (hwloc_topology_set_xml(topology->hwloc, path) != 0 ||
        hwloc_topology_load(topology->hwloc) != 0) {
        return FAIL_AT(error, path, 0,
                       "this is not a machine's topology; `lstopo FILE.xml` writes one");
    }

    topology->summary = summarize(topology->hwloc);
    topology->allowed = drove_allocate(topology->summary.cpus, sizeof *topology->allowed, error);
    for (unsigned i = 0; topology->allowed != NULL && i < topology->summary.cpus; i++) {
        topology->allowed[topology->allowed_count++] =
            place_of(topology->hwloc, hwloc_get_obj_by_type(topology->hwloc, HWLOC_OBJ_PU, i));
    }
    return topology->allowed != NULL;
}

void drove_topology_free(struct topology *topology)
{
    if (topology->hwloc != NULL) {
        hwloc_topology_destroy(topology->hwloc);
    }
    drove_reservation_close(&topology->reservation);
    free(topology->allowed);
    *topology = (struct topology){0};
}

size_t drove_topology_usable_cores(const struct topology *topology)
{
    if (hwloc_topology_is_thissystem(topology->hwloc)) {
        return drove_usable_cores();
    }
    return drove_count_cores(topology->allowed, topology->allowed_count);
}

/* Ranks on one host divide the cores by a rule instead, so that they need not agree on the load. An
 * imagined machine has none. */
static bool has_a_choice(const struct topology *topology, const struct pinning *pinning,
                         size_t workers)
{
    return pinning->policy == PIN_AUTO && pinning->parts <= 1 &&
           hwloc_topology_is_thissystem(topology->hwloc) &&
           workers < drove_count_cores(topology->allowed, topology->allowed_count);
}

bool drove_topology_place(struct topology *topology, const struct pinning *pinning, size_t workers,
                          struct place *places, drove_error *error)
{
    const struct place *allowed = topology->allowed;
    const size_t count = topology->allowed_count;
    struct machine_load load = {.home = sched_getcpu()};

    if (!has_a_choice(topology, pinning, workers)) {
        return drove_place_workers(allowed, count, pinning, workers, places, error);
    }

    drove_find_busy_cpus("", &load.busy);
    drove_reservation_open(&topology->reservation, "", &load.busy);
    if (!drove_choose_idle_cores(allowed, count, &load, workers, places, error)) {
        return false;
    }
    drove_reserve_cpus(&topology->reservation, places, workers);
    return true;
}

bool drove_topology_pin(const struct topology *topology, int cpu, struct cpu_mask *before)
{
    hwloc_obj_t target = hwloc_get_pu_obj_by_os_index(topology->hwloc, (unsigned)cpu);

    return target != NULL && sched_getaffinity(0, sizeof *before, before->sets) == 0 &&
           hwloc_set_cpubind(topology->hwloc, target->cpuset, HWLOC_CPUBIND_THREAD) == 0;
}

/* Not through hwloc, which allocates to bind, and in version 2.9.0 crashes if it cannot. */
void drove_topology_unpin(const struct cpu_mask *before)
{
    sched_setaffinity(0, sizeof *before, before->sets);
}

bool drove_topology_interleave(const struct topology *topology, const struct place *places,
                               size_t count, const void *array, size_t bytes)
{
    hwloc_bitmap_t nodes = hwloc_bitmap_alloc();
    bool done = nodes != NULL;

    for (size_t i = 0; done && i < count; i++) {
        done = hwloc_bitmap_set(nodes, (unsigned)places[i].numa) == 0;
    }
    if (done && hwloc_bitmap_weight(nodes) > 1) {
        done =
            hwloc_set_area_membind(topology->hwloc, array, bytes, nodes, HWLOC_MEMBIND_INTERLEAVE,
                                   HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_MIGRATE) == 0;
    }
    hwloc_bitmap_free(nodes);
    return done;
}
