#include "machine/team.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "machine/barrier.h"
#include "machine/thread_limit.h"
#include "machine/topology.h"

#include <fenv.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>

struct team {
    const struct team_job *job;
    struct barrier *barrier;
    struct path_trace *trace; /* NULL unless the critical path is measured */

    struct topology topology; /* loaded only to pin */
    struct place *places;     /* [job->workers], or NULL */

    atomic_bool pin_refused;
    bool spread_refused;
};

/* Arithmetic on subnormals can be a hundred times slower, and decaying averages end up there. */
static void set_floating_point_mode(void)
{
    fesetenv(FE_DFL_ENV);
#if defined(__SSE2__)
    const unsigned flush_results_and_operands = 0x8040;

    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flush_results_and_operands);
#elif defined(__aarch64__)
    const uint64_t flush_to_zero = 1 << 24;

    __asm__ volatile("msr fpcr, %0" : : "r"(flush_to_zero));
#endif
}

bool drove_team_pins(const struct pinning *pinning, size_t workers)
{
    if (pinning->policy == PIN_NONE || drove_runtime_binds()) {
        return false;
    }
    return workers > 1 || pinning->parts > 1 || pinning->policy == PIN_LIST;
}

static void run_member(struct team *team)
{
    const struct team_job *job = team->job;
    const struct member member = {
        .index = (size_t)omp_get_thread_num(),
        .count = (size_t)omp_get_num_threads(),
        .team = team,
    };
    struct cpu_mask binding;
    bool pinned = false;
    fenv_t floating_point_mode;

    if (team->trace != NULL) {
        drove_trace_start(team->trace, member.index);
    } else if (team->places != NULL && drove_team_pins(&job->pinning, member.count)) {
        pinned = drove_topology_pin(&team->topology, team->places[member.index].cpu, &binding);
        if (!pinned) {
            atomic_store(&team->pin_refused, true);
        }

        /* Pinning needs a little memory, so no work may take the last of it until all are pinned.
         */
        drove_team_wait(&member);
    }
    if (job->cpus != NULL) {
        job->cpus[member.index] = sched_getcpu();
    }
    fegetenv(&floating_point_mode);
    set_floating_point_mode();

    job->work(&member, job->context);
    if (team->trace != NULL) {
        drove_trace_finish(team->trace, member.index, member.count);
    }

    fesetenv(&floating_point_mode);
    if (pinned) {
        drove_topology_unpin(&binding);
    }
}

static bool plan(struct team *team, drove_error *error)
{
    const struct team_job *job = team->job;

    if (!drove_team_pins(&job->pinning, job->workers)) {
        if (job->pinning.policy == PIN_LIST) {
            drove_warn(&job->warnings,
                       "--pin is ignored, since OMP_PROC_BIND or OMP_PLACES is set");
        }
        return true;
    }

    team->places = drove_allocate(job->workers, sizeof *team->places, error);
    return team->places != NULL && drove_topology_load(&team->topology, error) &&
           drove_topology_place(&team->topology, &job->pinning, job->workers, team->places, error);
}

/* Threads whose stacks are too small would crash, so the caller then works alone. */
static size_t count_threads(const struct team_job *job)
{
    const size_t needed = job->stack_bytes != 0 ? job->stack_bytes : USUAL_STACK_BYTES;

    if (job->workers == 1 || drove_thread_stack() >= needed) {
        return job->workers;
    }
    drove_warn(&job->warnings,
               "only one thread runs, since the others' stacks would be too small; set "
               "OMP_STACKSIZE to %zuK or more",
               needed >> 10);
    return 1;
}

bool drove_team_run(const struct team_job *job, drove_error *error)
{
    if (job->workers < 1 || job->workers > MAX_WORKERS) {
        return FAIL(error, DROVE_BAD_OPTION, "--threads must be from 1 to %d, not %zu", MAX_WORKERS,
                    job->workers);
    }

    const size_t threads = count_threads(job);
    struct team team = {.job = job, .barrier = drove_barrier_create(job->workers, error)};
    const bool ready = team.barrier != NULL && plan(&team, error) &&
                       drove_threads_require(threads, error) &&
                       drove_trace_open(&team.trace, job->workers, error);

    if (ready) {
        for (size_t i = 0; job->cpus != NULL && i < job->workers; i++) {
            job->cpus[i] = -1;
        }
#pragma omp parallel num_threads((int)threads)
        run_member(&team);
    }
    if (team.trace != NULL) {
        drove_trace_close(team.trace);
    }
    if (atomic_load(&team.pin_refused)) {
        drove_warn(&job->warnings, "the system refused to pin the workers, so they ran unpinned");
    }

    drove_topology_free(&team.topology);
    free(team.places);
    free(team.barrier);
    return ready;
}

void drove_team_wait(const struct member *member)
{
    if (member->team->trace != NULL) {
        drove_trace_wait(member->team->trace, member->index, member->count);
    } else if (member->count > 1) {
        drove_barrier_wait(member->team->barrier, member->index, member->count);
    }
}

void drove_team_note_task(const struct member *member)
{
    if (member->team->trace != NULL) {
        drove_trace_task(member->team->trace, member->index);
    }
}

void drove_team_note_traffic(const struct member *member, struct traffic traffic)
{
    if (member->team->trace != NULL) {
        drove_trace_traffic(member->team->trace, member->index, traffic);
    }
}

void drove_team_spread(const struct member *member, const void *array, size_t bytes)
{
    struct team *team = member->team;

    if (team->places == NULL || team->spread_refused || bytes == 0) {
        return;
    }
    if (!drove_topology_interleave(&team->topology, team->places, member->count, array, bytes)) {
        team->spread_refused = true;
        drove_warn(
            &team->job->warnings,
            "the system refused to spread the data over the NUMA nodes, which may cost speed");
    }
}
