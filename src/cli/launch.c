/* launch.h for `drove`, which works alone or hands over to `drove-mpi`. */
#include "config.h"

#include "cli/launch.h"

#include "cli/launcher.h"
#include "machine/cpus.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GRACE_SECONDS 2

static char **command_line;
static struct launched launched;

#ifdef HAVE_MPI

/* Beside this program and not on PATH, so that the two are of one build. Returns only to fail. */
static bool hand_over(drove_error *error)
{
    static const char suffix[] = "-mpi";
    char path[PATH_MAX + sizeof suffix];

    /* drove-mpi may be missing from one host alone, so whoever fails here speaks. */
    launched.rank = 0;

    if (realpath("/proc/self/exe", path) == NULL) {
        return FAIL_SYSTEM(error, "/proc/self/exe", "find drove-mpi through it");
    }
    memcpy(path + strlen(path), suffix, sizeof suffix);
    drove_undo_runtime_binding();
    execv(path, command_line);
    return FAIL_SYSTEM(error, path, "start the program that runs on several ranks");
}

#else

/* Each process would otherwise train on all rows, and write the same files. */
static bool hand_over(drove_error *error)
{
    return FAIL(error, DROVE_SYSTEM,
                "started on several ranks, but built without MPI; configure with --with-mpi");
}

#endif

bool launch_start(char **argv, drove_error *error)
{
    (void)error;
    command_line = argv;
    launched = launched_as();
    return true;
}

bool launch_join_ranks(const struct warnings *warnings, drove_error *error)
{
    if (launched.is_cut_off) {
        drove_warn(warnings, "this Slurm step has no MPI, so each task works alone; to train one "
                             "model together, use srun --mpi=pmix");
    }
    return launched.ranks == 1 || hand_over(error);
}

const struct ranks *launch_ranks(void)
{
    return NULL;
}

bool launch_leads(void)
{
    return launched.rank == 0;
}

/* Ranks that never joined are refused alike, so the first speaks for them. The others give it time
 * to, since a launcher may end the job at the first failure. */
bool launch_must_report(bool failed)
{
    if (failed && !launch_leads()) {
        sleep(GRACE_SECONDS);
        return false;
    }
    return failed;
}

int launch_end(int status)
{
    return status;
}
