#include "base/ranks.h"

#include <stdio.h>
#include <string.h>

bool drove_ranks_agree(const struct ranks *ranks, bool succeeded, drove_error *error)
{
    if (rank_count(ranks) == 1) {
        return succeeded;
    }

    const double own_claim = succeeded ? 0 : (double)(ranks->count - ranks->index);
    double first_claim = own_claim;

    sum_over_ranks(ranks, &first_claim, 1, LARGEST_OF_DOUBLES);
    if (first_claim == 0) {
        return true;
    }

    /* A sum in which all other ranks give zeros is a broadcast. */
    if (own_claim != first_claim) {
        *error = (drove_error){0};
    } else if (ranks->index > 0) {
        const size_t length = strlen(error->message);

        /* The cause may lie on a host that the user is not looking at. */
        snprintf(error->message + length, sizeof error->message - length, " (on rank %zu)",
                 ranks->index);
    }
    sum_over_ranks(ranks, error, sizeof *error / sizeof(unsigned), SUM_UINT32S);
    return false;
}
