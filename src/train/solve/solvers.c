#include "train/solve/convex/convex.h"
#include "train/solve/general.h"
#include "train/solve/subspace/subspace.h"

/* The first that suits a model is its solver. */
static const struct solver *const solvers[] = {
    &drove_convex_solver,
    &drove_subspace_solver,
    &drove_general_solver,
};

const struct solver *drove_solver_for(const struct model *model)
{
    for (size_t i = 0; i < COUNT_OF(solvers); i++) {
        if (solvers[i]->suits(model)) {
            return solvers[i];
        }
    }
    return NULL;
}
