/* The messages of base/ranks.h, between two ranks of a group. */
#ifndef DROVE_MPI_MESSAGES_H
#define DROVE_MPI_MESSAGES_H

#include "base/ranks.h"

void drove_mpi_send(void *group, struct message *message);
void drove_mpi_receive(void *group, struct message *message);
bool drove_mpi_has_passed(void *group, struct message *message);

#endif
