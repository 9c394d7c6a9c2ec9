#include "machine/cpus.h"

#include "base/sizes.h"
#include "machine/cgroup.h"
#include "machine/system_file.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>

bool drove_runtime_binds(void)
{
    return omp_get_proc_bind() != omp_proc_bind_false;
}

static void add_runtime_places(struct cpu_mask *mask)
{
    int cpus[MAX_CPUS];

    for (int place = 0; place < omp_get_num_places(); place++) {
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < omp_get_place_num_procs(place); i++) {
            CPU_SET_S(cpus[i], sizeof *mask, mask->sets);
        }
    }
}

void drove_undo_runtime_binding(void)
{
    struct cpu_mask mask = {0};

    if (drove_runtime_binds()) {
        add_runtime_places(&mask);
        sched_setaffinity(0, sizeof mask, mask.sets);
    }
}

static struct cpu_mask allowed_mask(void)
{
    const omp_proc_bind_t binding = omp_get_proc_bind();
    struct cpu_mask mask = {0};

    sched_getaffinity(0, sizeof mask, mask.sets);
    if (binding == omp_proc_bind_true || binding == omp_proc_bind_close ||
        binding == omp_proc_bind_spread) {
        add_runtime_places(&mask);
    }
    return mask;
}

static size_t count_of(const struct cpu_mask *mask)
{
    return larger((size_t)CPU_COUNT_S(sizeof *mask, mask->sets), 1);
}

/* A core goes by the number of its first hardware thread. */
static size_t core_of(size_t cpu)
{
    char folder[64];
    double first = 0;

    snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%zu/topology", cpu);
    return drove_system_numbers(folder, "thread_siblings_list", 1, &first) ? (size_t)first : cpu;
}

static size_t allowed_cores(void)
{
    const struct cpu_mask cpus = allowed_mask();
    struct cpu_mask cores = {0};

    for (size_t cpu = 0; cpu < MAX_CPUS; cpu++) {
        if (CPU_ISSET_S(cpu, sizeof cpus, cpus.sets)) {
            CPU_SET_S(core_of(cpu), sizeof cores, cores.sets);
        }
    }
    return count_of(&cores);
}

size_t drove_usable_cores(void)
{
    if (omp_get_active_level() >= omp_get_max_active_levels()) {
        return 1;
    }

    const size_t openmp_limit =
        smaller((size_t)omp_get_max_threads(), (size_t)omp_get_thread_limit());
    const size_t cores = smaller(allowed_cores(), openmp_limit);

    return larger((size_t)fmin((double)cores, drove_cgroup_cpus("")), 1);
}
