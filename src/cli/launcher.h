/* What a launcher tells the processes that it starts. */
#ifndef DROVE_CLI_LAUNCHER_H
#define DROVE_CLI_LAUNCHER_H

#include "base/sizes.h"

#include <stdlib.h>

struct launched {
    size_t rank;
    size_t ranks; /* 1 without a launcher, and 0 under one that does not say */
};

/* mpirun comes before Slurm, inside which it may run. A batch script has SLURM_NTASKS but is one
 * process, so only an srun step counts. */
static inline struct launched launched_as(void)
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
        const char *rank = getenv(variables[i].rank);
        const char *ranks = getenv(variables[i].ranks);

        if (rank != NULL && ranks != NULL) {
            return (struct launched){strtoul(rank, NULL, 10), strtoul(ranks, NULL, 10)};
        }
    }

    const char *rank = getenv("PMIX_RANK");

    return rank != NULL ? (struct launched){strtoul(rank, NULL, 10), 0} : (struct launched){0, 1};
}

#endif
