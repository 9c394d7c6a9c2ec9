/* What a launcher tells the processes that it starts. */
#ifndef DROVE_CLI_LAUNCHER_H
#define DROVE_CLI_LAUNCHER_H

#include <stdbool.h>
#include <stddef.h>

struct launched {
    size_t rank;
    size_t ranks; /* 1 without a launcher, and 0 under one that does not say */

    /* Run by a script that srun started several times, with no means for MPI to connect them. */
    bool is_cut_off;
};

struct launched launched_as(void);

#endif
