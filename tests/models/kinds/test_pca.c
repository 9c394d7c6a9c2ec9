/* Principal components, of rows whose covariance is known. */
#include "models/eigen.h"
#include "support/training.h"

#include <math.h>

#define FEATURES 8
#define ROWS 1024

static const double variances[FEATURES] = {9, 4, 3.9, 1, 0.5, 0.25, 0.1, 0.1};

/* Hadamard's matrix, whose rows are orthogonal. */
static double sign_at(size_t row, size_t column)
{
    return __builtin_parityl(row & column) ? -1 : 1;
}

static double axis(size_t k, size_t feature)
{
    return sign_at(k, feature) / sqrt(FEATURES);
}

/* The mean of feature j is 10 j, and the variance along each axis is exactly the one above. */
static struct dataset *ellipsoid(float size)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, ROWS, .features = FEATURES});

    for (size_t i = 0; i < ROWS * FEATURES; i++) {
        double value = 10 * (double)(i % FEATURES);

        for (size_t k = 0; k < FEATURES; k++) {
            value += sqrt(variances[k]) * sign_at(i / FEATURES, 1U << k) * axis(k, i % FEATURES);
        }
        data->rows.values[i] = (float)value * size;
    }
    return data;
}

static const float *values_of(const struct outcome *outcome, const char *name)
{
    return parameters_of(outcome) + drove_model_tensor(&outcome->predictor.model, name)->offset;
}

START_TEST(components_are_the_axes_in_order_of_variance)
{
    static const float sizes[] = {1, 1e-3F, 1e3F};
    const size_t rank = 4;
    const double size = sizes[_i];
    const struct outcome *outcome = train(ellipsoid(sizes[_i]), "--model pca --rank %zu", rank);
    const float *components = values_of(outcome, "components");

    for (size_t k = 0; k < rank; k++) {
        double overlap = 0;

        for (size_t j = 0; j < FEATURES; j++) {
            overlap += components[j * rank + k] * axis(k, j);
        }
        assert_near(fabs(overlap), 1, 2e-3);
    }
    for (size_t j = 0; j < FEATURES; j++) {
        assert_near(values_of(outcome, "mean")[j] / size, 10 * (double)j, 1e-4);
    }
    assert_near(outcome->report.objective / size / size, (0.5 + 0.25 + 0.1 + 0.1) / 2, 2e-3);
}

static void assert_orthonormal(const struct outcome *outcome)
{
    const struct tensor *tensor = feature_tensor(&outcome->predictor.model);
    const float *components = values_of(outcome, "components");
    const size_t rank = tensor->width;

    for (size_t pair = 0; pair < rank * rank; pair++) {
        double overlap = 0;

        for (size_t j = 0; j < tensor->rows; j++) {
            overlap += components[j * rank + pair / rank] * components[j * rank + pair % rank];
        }
        assert_near(overlap, pair / rank == pair % rank, 1e-4);
    }
}

START_TEST(components_are_orthonormal_with_every_optimizer_and_rank)
{
    const struct dataset *data = ellipsoid(1);

    for (size_t i = 0; drove_optimizers[i] != NULL; i++) {
        assert_orthonormal(train(data, "--model pca --epochs 1 --rank %zu --optimizer %s",
                                 1 + i % FEATURES, drove_optimizers[i]->name));
    }
}

START_TEST(components_are_orthonormal_where_the_rows_span_fewer_directions)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 3, .features = FEATURES});
    const struct outcome *outcome = train(data, "--model pca --rank 5");

    assert_orthonormal(outcome);
    assert_near(outcome->report.objective, 0, 1e-4);

    multiply_features(data, 0);
    assert_orthonormal(train(data, "--model pca --rank 5"));
}

START_TEST(components_stay_orthonormal_at_a_very_high_rate)
{
    assert_orthonormal(train(ellipsoid(1), "--model pca --rank 6 --epochs 1 --batch 2 --lr 100"
                                           " --schedule constant"));
}

START_TEST(sparse_rows_give_the_components_of_dense_ones)
{
    const struct dataset *sparse =
        generate((struct data_shape){LAYOUT_SPARSE, 200, .features = 30});

    assert_near(distance_between(train(sparse, "--model pca --rank 3 --epochs 5"),
                                 train(densified(sparse), "--model pca --rank 3 --epochs 5")),
                0, 1e-5);
}

START_TEST(a_symmetric_matrix_is_diagonalized_largest_first)
{
    double matrix[FEATURES * FEATURES] = {0};
    double original[FEATURES * FEATURES];
    double vectors[FEATURES * FEATURES];

    for (size_t i = 0; i < FEATURES * FEATURES; i++) {
        for (size_t k = 0; k < FEATURES; k++) {
            matrix[i] +=
                variances[3 * k % FEATURES] * axis(k, i / FEATURES) * axis(k, i % FEATURES);
        }
        original[i] = matrix[i];
    }
    drove_diagonalize(matrix, vectors, FEATURES);

    for (size_t i = 0; i < FEATURES * FEATURES; i++) {
        const size_t k = i / FEATURES;
        double product = 0;

        for (size_t j = 0; j < FEATURES; j++) {
            product += original[i % FEATURES * FEATURES + j] * vectors[k * FEATURES + j];
        }
        assert_near(matrix[k * FEATURES + k], variances[k], 1e-9);
        assert_near(product, variances[k] * vectors[i], 1e-9);
    }
}

TCase *pca_tests(void)
{
    TCase *tests = tcase_create("pca");

    tcase_add_loop_test(tests, components_are_the_axes_in_order_of_variance, 0, 3);
    tcase_add_test(tests, components_are_orthonormal_with_every_optimizer_and_rank);
    tcase_add_test(tests, components_are_orthonormal_where_the_rows_span_fewer_directions);
    tcase_add_test(tests, components_stay_orthonormal_at_a_very_high_rate);
    tcase_add_test(tests, sparse_rows_give_the_components_of_dense_ones);
    tcase_add_test(tests, a_symmetric_matrix_is_diagonalized_largest_first);
    return tests;
}
