/* The rows' weighted loss, from their scores. It costs the rows, and not their entries. */
#ifndef DROVE_TRAIN_SOLVE_CONVEX_RISK_H
#define DROVE_TRAIN_SOLVE_CONVEX_RISK_H

#include "train/solve/convex/objective.h"

/* The scores are `scores + step * moves + shifts`. */
struct score_line {
    const double *scores; /* [rows x outputs] */
    const double *moves;  /* NULL, or the same */
    double step;
    const double *shifts; /* NULL, or [outputs] */
};

/* The first three differ only for a loss with a kink. */
struct risk {
    double exact;
    double smoothed; /* what steps minimise */
    double tangent;  /* of the lines with the smoothed loss's slopes that touch the loss itself */
    double slope;    /* of the smoothed risk, along the moves */
};

/* Also leaves the objective's slopes and curvatures. */
struct risk drove_risk(struct objective *objective, const struct score_line *at);

/* A few rows at a time, for those who want other sums. Arrays are [rows x outputs], in the
 * member's scratch, and not yet times the weights. */
struct risk_chunk {
    struct range rows;
    size_t size;
    const double *scores;
    const double *weights;
    const double *exact;
    const double *smoothed;
    const double *tangents;
};

#define RISK_CHUNK ((size_t)256)

static inline size_t risk_scratch(size_t outputs)
{
    return 5 * larger(RISK_CHUNK, outputs);
}

/* Works on the first of `rows`, as many as fit. */
struct risk_chunk drove_risk_chunk(const struct objective *objective, const struct score_line *at,
                                   struct range rows);

#endif
