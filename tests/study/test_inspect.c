#include "models/score.h"
#include "study/inspect/inspect.h"
#include "study/inspect/lanczos.h"
#include "study/samples.h"

#include <math.h>
#include <stdio.h>

struct inspected {
    struct sample sample;
    struct problem problem;
    struct inspection found;
};

static void inspect_file(struct inspected *it, const char *path, const char *options)
{
    drove_error error;

    read_sample(&it->sample, path, options);
    assert_succeeds(drove_problem_prepare(&it->problem, &it->sample.inputs.job, &error), error);
    assert_succeeds(drove_inspect(&it->problem, &it->found, &error), error);
}

static void finish(struct inspected *it)
{
    drove_inspection_free(&it->found);
    drove_problem_free(&it->problem);
    free_sample(&it->sample);
}

#define CHAIN 200

static void second_differences(const void *context, const double *vector, double *product)
{
    (void)context;
    for (size_t i = 0; i < CHAIN; i++) {
        product[i] =
            2 * vector[i] - (i > 0 ? vector[i - 1] : 0) - (i + 1 < CHAIN ? vector[i + 1] : 0);
    }
}

/* The eigenvalues are 2 - 2 cos(k pi / (n + 1)). */
START_TEST(lanczos_finds_both_ends_of_a_known_spectrum)
{
    const struct symmetric matrix = {CHAIN, second_differences, NULL};
    const double cosine = cos(M_PI / (CHAIN + 1));
    struct extremes extremes;
    drove_error error;

    assert_succeeds(drove_extreme_eigenvalues(&matrix, 1000, &extremes, &error), error);
    ck_assert(extremes.smallest_settled);
    ck_assert_double_eq_tol(extremes.largest, 2 + 2 * cosine, 1e-4);
    ck_assert_double_eq_tol(extremes.smallest / (2 - 2 * cosine), 1, 1e-3);
}
END_TEST

static const size_t widths[] = {5, 3000}; /* one Hessian is formed, and one is too wide */

/* Feature j is +size in one row and -size in another, so H is diagonal: size^2 / width, and 1. */
START_TEST(curvature_is_that_of_a_diagonal_hessian)
{
    const size_t width = widths[_i];
    FILE *file = fopen("rows", "w");
    struct inspected it;

    for (size_t j = 0; j < width; j++) {
        const double size = j == 0 ? 100 : 0.5 + (double)(j - 1) / 256;

        fprintf(file, "1 %zu:%.10g\n0 %zu:%.10g\n", j, size, j, -size);
    }
    fclose(file);

    inspect_file(&it, "rows", "scale=none");
    ck_assert_double_eq_tol(it.found.curvature.largest * (double)width, 1e4, 1);
    ck_assert_double_eq_tol(it.found.curvature.smallest * (double)width, 0.25, 0.002);
    finish(&it);
}
END_TEST

START_TEST(generated_rows_have_the_condition_that_was_asked_for)
{
    struct inspected it;

    write_rows("table", dense_shape(20000, 2), 1);
    inspect_file(&it, "table", "scale=none");
    ck_assert_double_eq_tol(it.found.curvature.largest, 1, 0.03);
    ck_assert_double_eq_tol(it.found.curvature.smallest, 0.01, 0.0003);
    finish(&it);
}
END_TEST

START_TEST(a_dependent_column_is_singular_but_a_tiny_one_is_not)
{
    struct inspected it;

    write_text("sum", "a,b,c,y\n.1,.2,.3,0\n.7,.2,.9,1\n.3,.4,.7,0\n.6,.9,1.5,1\n.2,.6,.8,1\n");
    inspect_file(&it, "sum", "");
    ck_assert_double_nan(it.found.curvature.smallest);
    ck_assert_double_eq(it.found.curvature.smallest_at_most, 0);
    finish(&it);

    write_text("tiny", "a,b,y\n1e-9,1e3,0\n-1e-9,1e3,1\n1e-9,-1e3,0\n-1e-9,-1e3,1\n");
    inspect_file(&it, "tiny", "scale=none");
    ck_assert_double_eq_tol(it.found.curvature.smallest, 1e-18, 1e-22);
    finish(&it);
}
END_TEST

static bool rows_overlap(const struct rows *rows, size_t a, size_t b)
{
    for (size_t i = rows->starts[a]; i < rows->starts[a + 1]; i++) {
        for (size_t j = rows->starts[b]; j < rows->starts[b + 1]; j++) {
            if (rows->columns[i] == rows->columns[j]) {
                return true;
            }
        }
    }
    return false;
}

START_TEST(sparsity_agrees_with_comparing_every_pair_of_rows)
{
    struct planted_shape shape = sparse_shape(400, 2);
    struct inspected it;
    size_t most = 0;
    size_t holders = 0;

    shape.features = 300;
    shape.skew = 0.3 * _i;
    write_rows("rows", shape, 1);
    inspect_file(&it, "rows", "");

    const struct rows *rows = &it.sample.data->set.rows;

    for (size_t a = 0; a < rows->count; a++) {
        size_t overlaps = 0;

        for (size_t b = 0; b < rows->count; b++) {
            overlaps += rows_overlap(rows, a, b);
        }
        most = larger(most, overlaps);
    }
    for (size_t i = 0; i < rows->starts[rows->count]; i++) {
        holders += rows->columns[i] == 0; /* the most frequent feature */
    }

    ck_assert_uint_eq(it.found.sparsity.nonzeros, 400 * shape.nonzeros);
    ck_assert_uint_eq(it.found.sparsity.omega, shape.nonzeros);
    ck_assert_double_eq(it.found.sparsity.delta, (double)holders / 400);
    ck_assert_double_eq(it.found.sparsity.rho, (double)most / 400);
    ck_assert(!it.found.sparsity.rho_sampled);
    finish(&it);
}
END_TEST

static double squared_gradient(const struct problem *problem, const uint32_t *rows, size_t count)
{
    float *gradient = calloc(problem->model.size, sizeof *gradient);
    double squares = 0;
    double loss = 0;
    drove_error error;

    assert_succeeds(drove_sum_gradient(&problem->model, &problem->training,
                                       problem->settings.parallel.kernels, rows, count, gradient,
                                       &loss, &error),
                    error);
    for (size_t i = 0; i < problem->model.size; i++) {
        squares += pow(gradient[i] / (double)count, 2);
    }
    free(gradient);
    return squares;
}

static const size_t class_counts[] = {0, 2, 5};

START_TEST(gradient_noise_agrees_with_the_models_own_gradients)
{
    enum {
        ROWS = 100
    };
    uint32_t rows[ROWS];
    struct inspected it;
    double mean_square = 0;

    write_rows("rows", sparse_shape(ROWS, class_counts[_i]), 1);
    inspect_file(&it, "rows", "");
    for (uint32_t i = 0; i < ROWS; i++) {
        rows[i] = i;
        mean_square += squared_gradient(&it.problem, &i, 1) / ROWS;
    }

    const double signal = squared_gradient(&it.problem, rows, ROWS);

    ck_assert_double_eq_tol(it.found.gradient_variance / (mean_square - signal), 1, 1e-4);
    ck_assert_double_eq_tol(it.found.noise_scale * signal / (mean_square - signal), 1, 1e-4);
    finish(&it);
}
END_TEST

TCase *inspect_tests(void)
{
    TCase *tests = tcase_create("inspect");

    tcase_add_test(tests, lanczos_finds_both_ends_of_a_known_spectrum);
    tcase_add_loop_test(tests, curvature_is_that_of_a_diagonal_hessian, 0, COUNT_OF(widths));
    tcase_add_test(tests, generated_rows_have_the_condition_that_was_asked_for);
    tcase_add_test(tests, a_dependent_column_is_singular_but_a_tiny_one_is_not);
    tcase_add_loop_test(tests, sparsity_agrees_with_comparing_every_pair_of_rows, 0, 4);
    tcase_add_loop_test(tests, gradient_noise_agrees_with_the_models_own_gradients, 0,
                        COUNT_OF(class_counts));
    return tests;
}
