/* Synthetic rows whose targets come from a hidden model. A row is a pure function of the shape and
 * its number, and the model's weights are drawn again wherever they are needed, so nothing is
 * stored and any worker can make any row. */
#ifndef DROVE_STUDY_GENERATE_PLANTED_H
#define DROVE_STUDY_GENERATE_PLANTED_H

#include "base/memory.h"
#include "study/generate/zipf.h"

#define MAX_PLANTED_CLASSES 1000

enum planted_kind {
    PLANTED_SPARSE,
    PLANTED_DENSE,
    PLANTED_RATINGS,
};

struct planted_shape {
    enum planted_kind kind;
    uint64_t seed;
    size_t rows;
    double noise; /* its standard deviation; the hidden model's scores have 1 */

    size_t features;  /* sparse and dense */
    size_t classes;   /* sparse and dense; 0 for real targets */
    size_t nonzeros;  /* sparse: in each row, at most `features` */
    double skew;      /* sparse and ratings: of features or items, as Zipf's exponent */
    double condition; /* dense: of the features' covariance */

    size_t users;
    size_t items;
    size_t rank;
};

struct planted {
    struct planted_shape shape;
    struct zipf popularity;
    uint64_t model_key;
    uint64_t rows_key;

    /* Bring each output's score to mean 0 and variance 1, which balances the classes. */
    size_t outputs;
    double means[MAX_PLANTED_CLASSES];
    double deviations[MAX_PLANTED_CLASSES];
};

struct planted_row {
    size_t count;
    uint32_t *ids;  /* from 1 and ascending; for a rating, the user and the item */
    double *values; /* unused for a rating */
    double target;  /* a value, or a class from 0 */

    uint32_t *seen; /* a hash set of the ids drawn so far */
    size_t seen_size;
};

/* How many entries every row has. */
size_t drove_planted_width(const struct planted_shape *shape);

/* Room for one row at a time; check the pool afterwards. */
struct planted_row drove_planted_room(const struct planted_shape *shape, struct pool *pool);

/* Uses `room` as scratch. The model does not depend on shape->rows. */
void drove_plant(struct planted *planted, const struct planted_shape *shape,
                 struct planted_row *room);

void drove_planted_row(const struct planted *planted, size_t number, struct planted_row *row);

#endif
