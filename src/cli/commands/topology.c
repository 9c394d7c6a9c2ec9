#include "machine/topology.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/output/json.h"
#include "cli/output/print.h"

struct placement {
    struct topology topology;
    size_t workers;
    struct place *places;
    bool pinned;
};

static json_t *json_placement(const struct placement *placement)
{
    const struct machine_summary *machine = &placement->topology.summary;
    json_t *workers = json_array();

    for (size_t i = 0; i < placement->workers; i++) {
        const struct place *place = &placement->places[i];

        json_array_append_new(workers,
                              json_pack("{si si si si}", "cpu", place->cpu, "core", place->core,
                                        "package", place->package, "numa", place->numa));
    }
    return json_pack("{so sI sI sI sI sb so}", "cpu_model", json_text(machine->cpu_model),
                     "packages", (json_int_t)machine->packages, "numa_nodes",
                     (json_int_t)machine->numa_nodes, "cores", (json_int_t)machine->cores,
                     "hardware_threads", (json_int_t)machine->cpus, "pinned", placement->pinned,
                     "workers", workers);
}

static void print_placement(const struct placement *placement)
{
    const struct machine_summary *machine = &placement->topology.summary;

    if (machine->cpu_model[0] != '\0') {
        puts(machine->cpu_model);
    }
    printf("packages %zu, NUMA nodes %zu, cores %zu, hardware threads %zu (%zu allowed here)\n\n",
           machine->packages, machine->numa_nodes, machine->cores, machine->cpus,
           placement->topology.allowed_count);

    puts("worker   cpu  core  package  numa");
    for (size_t i = 0; i < placement->workers; i++) {
        const struct place *place = &placement->places[i];

        printf("%6zu %5d %5d %8d %5d\n", i, place->cpu, place->core, place->package, place->numa);
    }
}

static void explain_freedom(const struct pinning *pinning)
{
    if (drove_runtime_binds()) {
        print_note("not pinned: OMP_PROC_BIND or OMP_PLACES leaves the placement to OpenMP");
    } else if (pinning->policy == PIN_NONE) {
        print_note("not pinned: with --pin none, the system places the workers");
    } else {
        print_note("not pinned: a lone worker runs on any idle core, unless --pin names a CPU");
    }
}

static bool plan_placement(struct placement *placement, const struct parallel_settings *parallel,
                           drove_error *error)
{
    struct topology *topology = &placement->topology;

    if (!drove_topology_load(topology, error)) {
        return false;
    }
    placement->workers =
        parallel->threads > 0 ? parallel->threads : drove_topology_usable_cores(topology);
    placement->pinned = drove_team_pins(&parallel->pinning, placement->workers);
    placement->places = drove_allocate(placement->workers, sizeof *placement->places, error);
    return placement->places != NULL &&
           drove_topology_place(topology, &parallel->pinning, placement->workers, placement->places,
                                error);
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    const struct parallel_settings *parallel = &arguments->options->train.parallel;
    struct placement placement = {0};
    bool done = plan_placement(&placement, parallel, error);

    if (done && arguments->json) {
        done = print_json(json_placement(&placement), error);
    } else if (done) {
        print_placement(&placement);
    }
    if (done && !placement.pinned) {
        explain_freedom(&parallel->pinning);
    }
    free(placement.places);
    drove_topology_free(&placement.topology);
    return done;
}

const struct command topology_command = {
    .name = "topology",
    .summary = "show where each worker would run",
    .example = "drove topology --threads 8 --pin scatter\n"
               "HWLOC_SYNTHETIC='package:2 core:4 pu:2' drove topology",
    .description =
        "Every core gets one worker, fast cores first, before any gets a second. By default a team "
        "that is smaller than the machine gets cores that are idle now. The "
        "plan stays inside this process's CPU binding and quota. Training with "
        "--threads auto uses fewer workers when a step is too small to share.",
    .use = IN_TOPOLOGY,
    .run = run,
};
