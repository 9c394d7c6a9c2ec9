/* Small seeded data sets whose targets come from a hidden linear model, or for ratings from one of
 * rank 2. They live until the test's process ends. */
#ifndef DROVE_TESTS_GENERATED_H
#define DROVE_TESTS_GENERATED_H

#include "data/dataset.h"

struct data_shape {
    enum layout layout;
    size_t rows;
    size_t features; /* of ratings, the first half are users and the rest items */
    size_t classes;  /* 0 for real targets */
    double noise;    /* its deviation, on scores whose own is about 1 */
    bool weighted;
    uint64_t seed; /* of the rows; the hidden model is always the same */
};

/* Sparse features grow rarer from first to last, and some rows hold none. */
struct dataset *generate(struct data_shape shape);

/* The same rows, with the zeros written out. */
struct dataset *densified(const struct dataset *data);

/* Row i holds only feature i, with the value 1, and all rows are of the second of two classes. */
struct dataset *one_feature_a_row(size_t rows);

void multiply_features(struct dataset *data, float factor);

/* For any layout but pairs. */
double feature_at(const struct dataset *data, size_t row, size_t feature);

/* Zeroed memory that lives until the test's process ends. Any thread may ask. */
void *lasting(size_t count, size_t size);

#endif
