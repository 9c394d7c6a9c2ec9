#include "mpi/messages.h"

#include "mpi/group.h"

#include <string.h>

_Static_assert(sizeof(MPI_Request) <= sizeof((struct message){0}.transfer), "room for a request");

/* The analyser expects a request to be waited for in the function that makes it. */
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)

void drove_mpi_send(void *group, struct message *message)
{
    MPI_Request request = MPI_REQUEST_NULL;

    MPI_Isend(message->bytes, (int)message->size, MPI_BYTE, (int)message->peer,
              (int)message->channel, ((const drove_group *)group)->communicator, &request);
    memcpy(message->transfer, &request, sizeof(MPI_Request));
}

void drove_mpi_receive(void *group, struct message *message)
{
    MPI_Request request = MPI_REQUEST_NULL;

    MPI_Irecv(message->bytes, (int)message->size, MPI_BYTE, (int)message->peer,
              (int)message->channel, ((const drove_group *)group)->communicator, &request);
    memcpy(message->transfer, &request, sizeof(MPI_Request));
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

bool drove_mpi_has_passed(void *group, struct message *message)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int has_passed = 0;

    (void)group;
    memcpy(&request, message->transfer, sizeof(MPI_Request));
    MPI_Test(&request, &has_passed, MPI_STATUS_IGNORE);
    memcpy(message->transfer, &request, sizeof(MPI_Request));
    return has_passed;
}
