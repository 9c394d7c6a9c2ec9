/* Small data sets and jobs for the studies' tests. */
#ifndef DROVE_TESTS_STUDY_SAMPLES_H
#define DROVE_TESTS_STUDY_SAMPLES_H

#include "api/handles.h"
#include "study/generate/planted.h"
#include "support/support.h"

/* A job, and everything that it points to. */
struct sample {
    struct drove_options options;
    drove_data *data;
    struct inputs inputs;
};

struct planted_shape sparse_shape(size_t rows, size_t classes);
struct planted_shape dense_shape(size_t rows, size_t classes);
struct planted_shape ratings_shape(size_t rows);

void write_rows(const char *path, struct planted_shape shape, size_t threads);

/* `options` is as in "model=mlp hidden=8,4". */
void read_sample(struct sample *sample, const char *path, const char *options);
void make_sample(struct sample *sample, struct planted_shape shape, const char *options);
void free_sample(struct sample *sample);

#endif
