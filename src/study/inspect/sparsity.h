/* How often rows share features, by the measures of the Hogwild! paper. Only entries that are
 * neither zero nor missing count. */
#ifndef DROVE_STUDY_INSPECT_SPARSITY_H
#define DROVE_STUDY_INSPECT_SPARSITY_H

#include "data/profile.h"
#include "data/row_reader.h"

struct sparsity {
    size_t nonzeros;
    size_t missing;
    size_t omega;     /* the most features in one row */
    double delta;     /* the largest share of rows that hold one feature */
    double rho;       /* the largest share of rows that share a feature with one row */
    bool rho_sampled; /* from some of the rows, and so a lower bound */
};

/* Give it unscaled rows: centring leaves no zeros. */
bool drove_sparsity(const struct row_reader *reader, const struct profile *profile,
                    struct sparsity *sparsity, drove_error *error);

#endif
