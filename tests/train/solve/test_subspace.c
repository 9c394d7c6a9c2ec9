/* PCA's finish, on more features than its basis has vectors. */
#include "models/eigen.h"
#include "models/score.h"
#include "support/training.h"

#include <math.h>

#define FEATURES ((size_t)64)
#define ROWS ((size_t)128)
#define RANK ((size_t)4)

/* Hadamard's matrix, whose rows are orthogonal. */
static double sign_at(size_t row, size_t column)
{
    return __builtin_parityl(row & column) ? -1 : 1;
}

static double axis(size_t k, size_t feature)
{
    return sign_at(k, feature) / sqrt(FEATURES);
}

static double variance_along(size_t k, double first)
{
    return k == 0 ? first : pow(0.9, (double)k);
}

static struct dataset *ellipsoid(double first_variance, double mean)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, ROWS, .features = FEATURES});

    for (size_t i = 0; i < ROWS * FEATURES; i++) {
        double value = mean;

        for (size_t k = 0; k < FEATURES; k++) {
            value += sqrt(variance_along(k, first_variance)) * sign_at(i / FEATURES, k + 1) *
                     axis(k, i % FEATURES);
        }
        data->rows.values[i] = (float)value;
    }
    return data;
}

static double component_at(const struct outcome *outcome, size_t k, size_t feature)
{
    const struct tensor *tensor = feature_tensor(&outcome->predictor.model);

    return parameters_of(outcome)[tensor->offset + feature * tensor->width + k];
}

START_TEST(components_are_right_behind_a_dominant_one_and_far_from_zero)
{
    static const double first_variances[] = {1, 1e8, 1, 1e6};
    static const double means[] = {0, 0, 1e4, 1e3};
    const struct outcome *outcome =
        train(ellipsoid(first_variances[_i], means[_i]), "--model pca --rank %zu", RANK);
    double unexplained = 0;

    ck_assert(outcome->report.converged);
    for (size_t k = 0; k < RANK; k++) {
        double cosine = 0;

        for (size_t j = 0; j < FEATURES; j++) {
            cosine += component_at(outcome, k, j) * axis(k, j);
        }
        assert_near(cosine * cosine, 1, 1e-3);
    }
    for (size_t k = RANK; k < FEATURES; k++) {
        unexplained += variance_along(k, 0);
    }
    assert_near(outcome->report.objective / (unexplained / 2), 1, 1e-3);
}
END_TEST

START_TEST(the_passes_go_on_from_the_components_that_they_are_given)
{
    struct job job = job_of(ellipsoid(1, 0), "--model pca --rank %zu", RANK);
    const struct outcome *cold = fit(job);

    job.start = &cold->predictor;
    ck_assert_uint_gt(cold->report.passes, 1);
    ck_assert_uint_eq(fit(job)->report.passes, 1);
}
END_TEST

static double *written_out_covariance(const struct dataset *data)
{
    double *covariance = lasting(FEATURES * FEATURES, sizeof(double));
    double mean[FEATURES] = {0};
    double total = 0;

    for (size_t row = 0; row < ROWS; row++) {
        total += data->rows.weights[row];
    }
    for (size_t i = 0; i < ROWS * FEATURES; i++) {
        mean[i % FEATURES] +=
            data->rows.weights[i / FEATURES] / total * feature_at(data, i / FEATURES, i % FEATURES);
    }
    for (size_t row = 0; row < ROWS; row++) {
        double centred[FEATURES];

        for (size_t j = 0; j < FEATURES; j++) {
            centred[j] = feature_at(data, row, j) - mean[j];
        }
        for (size_t i = 0; i < FEATURES * FEATURES; i++) {
            covariance[i] +=
                data->rows.weights[row] / total * centred[i / FEATURES] * centred[i % FEATURES];
        }
    }
    return covariance;
}

START_TEST(weighted_rows_of_any_layout_give_the_eigenvectors_of_their_covariance)
{
    static const enum layout layouts[] = {LAYOUT_SPARSE, LAYOUT_DENSE, LAYOUT_BYTES};
    const struct dataset *data =
        generate((struct data_shape){layouts[_i], ROWS, FEATURES, .weighted = true});
    const struct outcome *outcome =
        train(data, "--model pca --rank %zu --scale none --optimizer lbfgs --tolerance 1e-9", RANK);
    double *vectors = lasting(FEATURES * FEATURES, sizeof(double));

    drove_diagonalize(written_out_covariance(data), vectors, FEATURES);
    for (size_t k = 0; k < RANK; k++) {
        double cosine = 0;

        for (size_t j = 0; j < FEATURES; j++) {
            cosine += component_at(outcome, k, j) * vectors[k * FEATURES + j];
        }
        assert_near(fabs(cosine), 1, 1e-6);
    }
}
END_TEST

START_TEST(fewer_rows_than_components_leave_nothing_unexplained)
{
    const struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 3, .features = 100});
    const struct outcome *outcome = train(data, "--model pca --rank %zu", RANK);

    ck_assert(outcome->report.converged);
    assert_near(outcome->report.objective, 0, 1e-9);
    for (size_t pair = 0; pair < RANK * RANK; pair++) {
        double overlap = 0;

        for (size_t j = 0; j < 100; j++) {
            overlap +=
                component_at(outcome, pair / RANK, j) * component_at(outcome, pair % RANK, j);
        }
        assert_near(overlap, pair / RANK == pair % RANK, 1e-6);
    }
}
END_TEST

/* The scores, and then the losses. */
static const float *score_all(const struct outcome *outcome, const struct dataset *data)
{
    const struct view view = drove_view_of(data, outcome->predictor.scaling);
    float *results = lasting(ROWS * (RANK + 1), sizeof(float));
    drove_error error;

    assert_succeeds(drove_score(&outcome->predictor.model, &view,
                                drove_kernels_choose(NULL, &error), (struct range){0, ROWS},
                                results, results + ROWS * RANK, &error),
                    error);
    return results;
}

START_TEST(sparse_rows_get_the_scores_and_losses_of_dense_ones)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_SPARSE, ROWS, FEATURES, .noise = 1});
    const struct outcome *outcome = train(data, "--model pca --rank %zu", RANK);
    const float *of_sparse = score_all(outcome, data);
    const float *of_dense = score_all(outcome, densified(data));
    double loss = 0;

    for (size_t i = 0; i < ROWS * (RANK + 1); i++) {
        assert_near(of_sparse[i], of_dense[i], 1e-5);
        loss += i >= ROWS * RANK ? of_sparse[i] / ROWS : 0;
    }
    assert_near(loss / outcome->report.objective, 1, 1e-5);
}
END_TEST

TCase *subspace_tests(void)
{
    TCase *tests = tcase_create("subspace");

    tcase_add_loop_test(tests, components_are_right_behind_a_dominant_one_and_far_from_zero, 0, 4);
    tcase_add_loop_test(
        tests, weighted_rows_of_any_layout_give_the_eigenvectors_of_their_covariance, 0, 3);
    tcase_add_test(tests, fewer_rows_than_components_leave_nothing_unexplained);
    tcase_add_test(tests, sparse_rows_get_the_scores_and_losses_of_dense_ones);
    tcase_add_test(tests, the_passes_go_on_from_the_components_that_they_are_given);
    return tests;
}
