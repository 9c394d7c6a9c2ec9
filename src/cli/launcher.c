#include "cli/launcher.h"

#include "base/sizes.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_set(const char *variable)
{
    return getenv(variable) != NULL;
}

/* 0 if it is not set. */
static size_t number_in(const char *variable)
{
    const char *text = getenv(variable);

    return text != NULL ? strtoul(text, NULL, 10) : 0;
}

/* mpirun comes before Slurm, inside which it may run. A batch script has SLURM_NTASKS but is one
 * process, so only an srun step counts. */
static struct launched read_variables(void)
{
    static const struct {
        const char *rank;
        const char *ranks;
    } variables[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (is_set(variables[i].rank) && is_set(variables[i].ranks)) {
            return (struct launched){.rank = number_in(variables[i].rank),
                                     .ranks = number_in(variables[i].ranks)};
        }
    }
    return (struct launched){.rank = number_in("PMIX_RANK"), .ranks = !is_set("PMIX_RANK")};
}

/* getsid gives 0 for a leader outside the caller's container, and that is no task. */
static bool is_slurm_task(pid_t process)
{
    return process > 0 && number_in("SLURM_TASK_PID") == (size_t)process;
}

/* A step's variables reach everything that its tasks start, which need not be ranks. Those that the
 * mpirun of Open MPI or MPICH starts are. */
static bool descends_from_a_slurm_task(void)
{
    return is_set("SLURM_STEP_NUM_TASKS") && !is_slurm_task(getpid()) &&
           !is_set("OMPI_COMM_WORLD_RANK") && !is_set("MPI_LOCALRANKID");
}

/* Only `srun --pty` gives a task a terminal, and a session of its own. */
static bool is_interactive(void)
{
    return isatty(STDIN_FILENO) || isatty(STDERR_FILENO) || is_slurm_task(getsid(0));
}

struct launched launched_as(void)
{
    const struct launched told = read_variables();

    if (told.ranks == 1 || !descends_from_a_slurm_task()) {
        return told;
    }
    if (is_interactive()) {
        return (struct launched){.ranks = 1};
    }
    if (!is_set("PMIX_RANK") && !is_set("PMI_RANK")) {
        return (struct launched){.ranks = 1, .is_cut_off = true};
    }
    return told;
}
