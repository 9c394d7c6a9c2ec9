#include "data/curvature.h"

#include <math.h>
#include <string.h>

#define SAMPLE_ROWS 512
#define POWER_STEPS 16

static double divisor(const float *diagonal, size_t feature)
{
    return diagonal != NULL ? diagonal[feature] : 1;
}

static double weighted_square(const struct row_reader *reader, size_t row, const float *diagonal)
{
    const struct sparse_row x = drove_read_row(reader, row);
    double square = 1 / divisor(diagonal, reader->view->data->schema.features);

    for (size_t entry = 0; entry < x.count; entry++) {
        square += (double)x.values[entry] * x.values[entry] / divisor(diagonal, x.columns[entry]);
    }
    return square * view_weight(reader->view, row);
}

bool drove_steepest_row(const struct view *view, const float *diagonal, double *curvature,
                        drove_error *error)
{
    struct pool pool = {.error = error};
    struct row_reader reader;
    const bool ready = drove_row_reader_open(&reader, view, &pool);

    *curvature = 0;
    for (size_t position = 0; ready && position < view->count; position++) {
        *curvature = fmax(*curvature, weighted_square(&reader, view_row(view, position), diagonal));
    }
    drove_pool_free(&pool);
    return ready;
}

bool drove_row_curvature(const struct view *view, const float *diagonal, double *curvature,
                         drove_error *error)
{
    const size_t sampled = smaller(view->count, SAMPLE_ROWS);
    struct pool pool = {.error = error};
    struct row_reader reader;
    const bool ready = drove_row_reader_open(&reader, view, &pool);
    double sum = 0;
    double sum_of_squares = 0;

    for (size_t i = 0; ready && i < sampled; i++) {
        const double square = weighted_square(&reader, view_sample(view, i, sampled), diagonal);

        sum += square;
        sum_of_squares += square * square;
    }

    *curvature = sum > 0 ? sum_of_squares / sum : 0;
    drove_pool_free(&pool);
    return ready;
}

/* Gershgorin's bound, with each feature measured in its root mean square u_j, about |x_j|
 * sqrt(p_j). By Cauchy and Schwarz, (H u)_j / u_j is at most sqrt(p_j) times the root mean square
 * of x.u. */
bool drove_shared_curvature(const struct view *view, const struct profile *profile,
                            double *curvature, drove_error *error)
{
    const size_t sampled = smaller(view->count, SAMPLE_ROWS);
    struct pool pool = {.error = error};
    struct row_reader reader;
    const bool ready = drove_row_reader_open(&reader, view, &pool);
    double sum_of_squares = 0;

    for (size_t i = 0; ready && i < sampled; i++) {
        const size_t row = view_sample(view, i, sampled);
        const struct sparse_row x = drove_read_row(&reader, row);
        double along = 0;

        for (size_t entry = 0; entry < x.count; entry++) {
            along +=
                x.values[entry] * x.values[entry] * sqrt(share_of_rows(profile, x.columns[entry]));
        }
        sum_of_squares += view_weight(view, row) * along * along;
    }

    *curvature = sqrt(sum_of_squares / (double)larger(sampled, 1));
    drove_pool_free(&pool);
    return ready;
}

void drove_apply_hessian(const struct row_reader *reader, size_t sampled, const double *direction,
                         double *product)
{
    const struct view *view = reader->view;
    const size_t intercept = view->data->schema.features;

    memset(product, 0, (intercept + 1) * sizeof *product);
    for (size_t i = 0; i < sampled; i++) {
        const size_t row = view_sample(view, i, sampled);
        const struct sparse_row x = drove_read_row(reader, row);
        double along = direction[intercept];

        for (size_t entry = 0; entry < x.count; entry++) {
            along += x.values[entry] * direction[x.columns[entry]];
        }
        along *= view_weight(view, row) / (double)sampled;

        product[intercept] += along;
        for (size_t entry = 0; entry < x.count; entry++) {
            product[x.columns[entry]] += along * x.values[entry];
        }
    }
}

/* The power method on D^-1 H, with lengths measured by D, in which that matrix is symmetric. */
static double largest_eigenvalue(const struct row_reader *reader, const float *diagonal,
                                 double *direction, double *product)
{
    const size_t size = reader->view->data->schema.features + 1;
    double growth = 0;

    for (size_t j = 0; j < size; j++) {
        direction[j] = (random_uniform(FOR_SAMPLES, j) - 0.25) / sqrt(divisor(diagonal, j));
    }
    for (int step = 0; step < POWER_STEPS; step++) {
        double square = 0;

        drove_apply_hessian(reader, smaller(reader->view->count, SAMPLE_ROWS), direction, product);
        for (size_t j = 0; j < size; j++) {
            direction[j] = product[j] / divisor(diagonal, j);
            square += direction[j] * product[j];
        }

        growth = sqrt(square);
        for (size_t j = 0; growth > 0 && j < size; j++) {
            direction[j] /= growth;
        }
    }
    return growth;
}

bool drove_batch_curvature(const struct view *view, const float *diagonal, double *curvature,
                           drove_error *error)
{
    const size_t size = view->data->schema.features + 1;
    struct pool pool = {.error = error};
    double *direction = drove_pool_take(&pool, size, sizeof *direction);
    double *product = drove_pool_take(&pool, size, sizeof *product);
    struct row_reader reader;
    const bool ready = drove_row_reader_open(&reader, view, &pool);

    if (ready) {
        *curvature = largest_eigenvalue(&reader, diagonal, direction, product);
    }
    drove_pool_free(&pool);
    return ready;
}

static void sum_squares(const struct row_reader *reader, double *sums)
{
    const struct view *view = reader->view;

    for (size_t position = 0; position < view->count; position++) {
        const size_t row = view_row(view, position);
        const struct sparse_row x = drove_read_row(reader, row);
        const double weight = view_weight(view, row);

        for (size_t entry = 0; entry < x.count; entry++) {
            sums[x.columns[entry]] += weight * x.values[entry] * x.values[entry];
        }
        sums[view->data->schema.features] += weight;
    }
}

bool drove_curvature_diagonal(const struct view *view, const struct ranks *ranks, float *diagonal,
                              drove_error *error)
{
    const size_t intercept = view->data->schema.features;
    struct pool pool = {.error = error};
    double *sums = drove_pool_take_zeroed(&pool, intercept + 1, sizeof *sums);
    struct row_reader reader;
    const bool ready = ranks_agree(ranks, drove_row_reader_open(&reader, view, &pool), error);

    if (ready) {
        sum_squares(&reader, sums);
        sum_over_ranks(ranks, sums, intercept + 1, SUM_DOUBLES);
        for (size_t j = 0; j <= intercept; j++) {
            diagonal[j] = (float)(sums[j] / sums[intercept]);
        }
    }
    drove_pool_free(&pool);
    return ready;
}
