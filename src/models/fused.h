/* Fused steps: plain SGD with at most an L2 penalty, on one row at a time, done by the model
 * itself. They have the general step's arithmetic, without its lists of sums in between. */
#ifndef DROVE_MODELS_FUSED_H
#define DROVE_MODELS_FUSED_H

#include "models/inverse_frequency.h"
#include "models/pass.h"

/* The share of its step that each weight of a linear model takes. */
struct damping {
    float of_intercept;
    float of_dense_weights;
    const float *of_rows; /* [rows + 1], of an embedding; the last stands for all later rows */
    size_t rows;
};

static inline float damping_of_row(struct damping damping, size_t row)
{
    return damping.of_rows[smaller(row, damping.rows)];
}

struct descent {
    const struct kernels *kernels;
    float rate;
    float l2;
    struct inverse_frequencies inverse_frequencies;
    const struct damping *damping; /* NULL for whole steps */
    struct embedding embedding;    /* racy */
    float *dense;                  /* racy; the other weights, laid out as the parameters */
};

/* The gradient of one sparse row's loss is the row times its delta. */
struct row_gradient {
    struct sparse_row hot;    /* entries that are known to lie in the embedding's hot rows */
    struct sparse_row rest;   /* the others */
    struct embedding of_rest; /* has no hot rows where the rest meets none */
    float delta;

    struct sparse_row upcoming; /* a later row, which the step asks for as it goes */

    /* The caller's: room for the longest row, and LIST_SLACK more. */
    struct lists hot_room;
    struct lists rest_room;
};

/* A step on one sparse row, for a model with one score. Other workers may write between its halves.
 */
struct row_step {
    /* For the pass's first row. Returns the row's weighted loss. */
    float (*find_gradient)(const struct pass *pass, struct row_gradient *gradient);

    /* Unless `squared_norm` is NULL, it receives that of the gradient, the penalty's included. */
    void (*descend)(const struct descent *descent, const struct row_gradient *gradient,
                    float *squared_norm);
};

/* Ratings in the order in which they will be met. */
struct rating_list {
    uint32_t *pairs; /* [count x 2] */
    float *targets;  /* less whatever the model adds to every score */
};

/* A whole block of steps in one call, where one step takes less time than finding its rating. */
struct block_step {
    /* Copies the view's row to a place in the list. */
    void (*list)(const struct model *model, const struct view *view, size_t row,
                 const struct rating_list *list, size_t place);

    /* Takes a step for each of these places in turn, and returns the sum of their losses. */
    float (*descend)(const struct descent *descent, const struct rating_list *list,
                     struct range places);

    /* Of the gradient at one place, the penalty's included. It changes nothing. */
    float (*squared_norm)(const struct descent *descent, const struct rating_list *list,
                          size_t place);
};

extern const struct row_step drove_linear_step;
extern const struct block_step drove_factorization_step;

#endif
