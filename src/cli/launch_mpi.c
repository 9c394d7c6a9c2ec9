/* launch.h for `drove-mpi`. */
#include "cli/launch.h"

#include "base/clock.h"
#include "cli/launcher.h"
#include "mpi/group.h"

#include <limits.h>
#include <time.h>

/* How long a rank that failed waits for the others before it takes them to be stuck. */
#define PATIENCE_SECONDS 5.0

static bool started;
static bool stranded;
static int own_rank;
static drove_group *world;

bool launch_start(char **argv, drove_error *error)
{
    const size_t promised = launched_as().ranks;
    int threading = MPI_THREAD_SINGLE;
    int count = 0;

    (void)argv;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS) {
        return FAIL(error, DROVE_SYSTEM, "MPI does not start");
    }
    started = true;
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);

    if (threading < MPI_THREAD_FUNNELED) {
        return FAIL(error, DROVE_SYSTEM, "this MPI library does not allow threads");
    }
    if (promised > 1 && count == 1) {
        return FAIL(error, DROVE_SYSTEM,
                    "%zu ranks were started, but MPI finds only this one; use the mpirun of the "
                    "MPI that drove was built with, or srun --mpi=pmix",
                    promised);
    }
    return drove_group_new(&world, MPI_COMM_WORLD, error) == DROVE_OK;
}

bool launch_join_ranks(const struct warnings *warnings, drove_error *error)
{
    (void)warnings;
    (void)error;
    return true;
}

const struct ranks *launch_ranks(void)
{
    return world != NULL && world->ranks.count > 1 ? &world->ranks : NULL;
}

bool launch_leads(void)
{
    return own_rank == 0;
}

/* Sleeps where MPI_Wait would spin, since the first rank may have a long job to do alone. */
static bool completes(MPI_Request *request, bool impatient)
{
    const double deadline = seconds_now() + PATIENCE_SECONDS;
    int complete = 0;

    for (;;) {
        MPI_Test(request, &complete, MPI_STATUS_IGNORE);
        if (complete || (impatient && seconds_now() > deadline)) {
            return complete;
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

/* The group has a communicator of its own, so this sum cannot meet one that others still wait in.
 * Its buffer outlives the call, as the sum itself may. */
bool launch_must_report(bool failed)
{
    static int first_failed;
    static MPI_Request request;

    if (!started) {
        return failed;
    }
    first_failed = failed ? own_rank : INT_MAX;
    MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    stranded = !completes(&request, failed);
    return stranded || first_failed == own_rank;
}

int launch_end(int status)
{
    if (stranded) {
        MPI_Abort(MPI_COMM_WORLD, status);
    }
    if (started) {
        /* The first exit with a failure ends the job, and the message must be out by then. */
        MPI_Barrier(MPI_COMM_WORLD);
        drove_group_destroy(world);
        MPI_Finalize();
    }
    return status;
}
