/* Whether this process is one of several that a launcher (mpirun, srun) started together.
 *
 * Loading MPI takes longer than a small run, so the program is linked twice: `drove` with launch.c,
 * and `drove-mpi` with launch_mpi.c. Under a launcher, and for a command that spans the
 * ranks, the first replaces itself with the second.
 *
 *     const bool done = launch_start(argv, &error) && run(argv, &error);
 *
 *     if (launch_must_report(!done)) {
 *         print the error
 *     }
 *     return launch_end(status);
 */
#ifndef DROVE_CLI_LAUNCH_H
#define DROVE_CLI_LAUNCH_H

#include "base/ranks.h"

/* Comes before any output, thread or signal handler. */
bool launch_start(char **argv, drove_error *error);

/* For a command that spans the ranks, before it has done anything: the program may start over. */
bool launch_join_ranks(const struct warnings *warnings, drove_error *error);

/* NULL for a process on its own. */
const struct ranks *launch_ranks(void);

/* Whether this is the process that prints and writes files. */
bool launch_leads(void);

/* Every process calls it once when its work is over, whatever the outcome. True for exactly one of
 * those that failed. */
bool launch_must_report(bool failed);

/* Returns `status`, for main to return. */
int launch_end(int status);

#endif
