/* A centred row would be dense, so the mean's part is worked out once for all rows:
 *     s = x W - mean W        |x - mean|^2 = |mean|^2 + sum over entries of x (x - 2 mean)
 * The terms can be far larger than their sum, which is therefore made in double. */
#include "models/kinds/pca_sparse.h"

#include "data/row_reader.h"

#include <string.h>

struct projection {
    size_t rank;
    const float *mean;
    const float *components; /* [features x rank] */
    double mean_squared;
    double *of_zeros; /* [rank]: the scores of a row without entries */
    double *sums;     /* [rank] */
};

static void add_feature(const struct projection *projection, size_t feature, double value,
                        double *sums)
{
    const float *row = projection->components + feature * projection->rank;

#pragma omp simd
    for (size_t k = 0; k < projection->rank; k++) {
        sums[k] += value * row[k];
    }
}

/* Returns the squared distance of the row from its projection. */
static double project_row(const struct projection *projection, struct sparse_row row, float *scores)
{
    double distance = projection->mean_squared;

    memcpy(projection->sums, projection->of_zeros, projection->rank * sizeof(double));
    for (size_t i = 0; i < row.count; i++) {
        const double value = row.values[i];

        add_feature(projection, row.columns[i], value, projection->sums);
        distance += value * (value - 2.0 * projection->mean[row.columns[i]]);
    }
    for (size_t k = 0; k < projection->rank; k++) {
        scores[k] = (float)projection->sums[k];
        distance -= projection->sums[k] * projection->sums[k];
    }
    return distance;
}

bool drove_pca_score_sparse(const struct model *model, const struct view *view,
                            struct range positions, float *scores, float *losses,
                            drove_error *error)
{
    const struct tensor *components = feature_tensor(model);
    struct pool pool = {.error = error};
    struct row_reader reader;
    struct projection projection = {
        .rank = components->width,
        .mean = model->parameters,
        .components = model->parameters + components->offset,
        .of_zeros = drove_pool_take_zeroed(&pool, components->width, sizeof(double)),
        .sums = drove_pool_take(&pool, components->width, sizeof(double)),
    };
    const bool ready = drove_row_reader_open(&reader, view, &pool);

    for (size_t j = 0; ready && j < components->rows; j++) {
        const double mean = projection.mean[j];

        add_feature(&projection, j, -mean, projection.of_zeros);
        projection.mean_squared += mean * mean;
    }
    for (size_t i = 0; ready && i < positions.count; i++) {
        const size_t row = view_row(view, positions.first + i);
        const double distance =
            project_row(&projection, drove_read_row(&reader, row), scores + i * projection.rank);

        if (losses != NULL) {
            losses[i] = view_weight(view, row) * (float)(distance / 2);
        }
    }
    drove_pool_free(&pool);
    return ready;
}
