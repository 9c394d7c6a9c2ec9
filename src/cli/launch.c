/* launch.h for `drove`, which works alone or hands over to `drove-mpi`. */
#include "config.h"

#include "cli/launch.h"

#include "cli/launcher.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_MPI

/* Beside this program and not on PATH, so that the two are of one build. Returns only to fail. */
static bool hand_over(char **argv, drove_error *error)
{
    static const char suffix[] = "-mpi";
    char path[PATH_MAX + sizeof suffix];

    if (realpath("/proc/self/exe", path) == NULL) {
        return FAIL_SYSTEM(error, "/proc/self/exe", "find drove-mpi through it");
    }
    memcpy(path + strlen(path), suffix, sizeof suffix);
    execv(path, argv);
    return FAIL_SYSTEM(error, path, "start the program that runs on several ranks");
}

/* drove-mpi may be missing from one host alone, so whoever fails speaks. */
bool launch_must_report(bool failed)
{
    return failed;
}

#else

#define GRACE_SECONDS 2

/* Each process would otherwise train on all rows, and write the same files. */
static bool hand_over(char **argv, drove_error *error)
{
    (void)argv;
    return FAIL(error, DROVE_SYSTEM,
                "started on several ranks, but built without MPI; configure with --with-mpi");
}

/* All ranks are refused alike, so the first speaks for them. The others give it time to, since a
 * launcher may end the job at the first exit. */
bool launch_must_report(bool failed)
{
    if (failed && launched_as().rank > 0) {
        sleep(GRACE_SECONDS);
        return false;
    }
    return failed;
}

#endif

bool launch_start(char **argv, drove_error *error)
{
    return launched_as().ranks == 1 || hand_over(argv, error);
}

const struct ranks *launch_ranks(void)
{
    return NULL;
}

bool launch_leads(void)
{
    return true;
}

int launch_end(int status)
{
    return status;
}
