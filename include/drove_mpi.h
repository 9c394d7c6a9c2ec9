/* drove across the ranks of an MPI communicator.
 *
 *     mpicc program.c $(pkg-config --static --cflags --libs drove-mpi)
 *
 * With options that use a group, drove_data_read (for training) and drove_trainer_fit are
 * collective: every rank makes the same calls, with the same options and the same data. All then
 * get the same model, or the same error. A rank keeps only its share of a file's rows. Arrays must
 * be whole and alike on all ranks, each of which trains on its share; arrays that differ are
 * refused. Only rank 0 writes checkpoints, and only its callback can steer. Every other call is
 * local, so save the model on one rank.
 *
 * drove calls MPI only on the thread that called it, so MPI_THREAD_FUNNELED is enough. It never
 * starts or ends MPI, and its messages cannot meet the caller's. A broken link aborts the job. */
#ifndef DROVE_MPI_H
#define DROVE_MPI_H

#include <drove.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct drove_group drove_group;

/* Both are collective. A group must outlive the options and the trainers that use it, and must be
 * destroyed before MPI_Finalize. */
drove_status drove_group_new(drove_group **group, MPI_Comm communicator, drove_error *error);
void drove_group_destroy(drove_group *group);

/* NULL goes back to working alone. */
void drove_options_use_group(drove_options *options, const drove_group *group);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
