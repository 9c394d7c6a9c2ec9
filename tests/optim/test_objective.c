/* Training finds the least of the objective that was asked for, with its penalties and weights. */
#include "support/reference.h"
#include "support/training.h"

#include <math.h>

#define FEATURES 20
#define ROWS 150
#define EXACTLY "--optimizer nesterov --schedule constant --batch all --epochs 400 "

static struct dataset *data_of(int variant, bool weighted)
{
    const enum layout layout = variant % 2 == 0 ? LAYOUT_DENSE : LAYOUT_SPARSE;

    return generate((struct data_shape){layout, ROWS, FEATURES, variant / 2 % 2 == 0 ? 0 : 2, 1,
                                        .weighted = weighted});
}

static void assert_optimal(const struct outcome *outcome, const struct dataset *data, double l2)
{
    const double *optimum = reference_optimum(data, l2);
    const double *weights = linear_weights(outcome);

    for (size_t j = 0; j <= FEATURES; j++) {
        assert_near(weights[j], optimum[j], 1e-4);
    }
    assert_near(outcome->report.objective, reference_objective(data, optimum, l2), 1e-6);
}

START_TEST(full_batches_reach_newtons_optimum_with_and_without_weights)
{
    const struct dataset *data = data_of(_i, _i >= 4);

    assert_optimal(train(data, EXACTLY "--scale none --l2 0.02"), data, 0.02);
}

START_TEST(balanced_classes_count_equally)
{
    const struct dataset *data = data_of(2 + _i % 2, _i >= 2);
    const struct rows *rows = &data->rows;
    struct dataset *weighted = densified(data);
    float totals[2] = {0};

    weighted->rows.weights = lasting(ROWS, sizeof(float));
    for (size_t row = 0; row < ROWS; row++) {
        weighted->rows.weights[row] = rows->weights != NULL ? rows->weights[row] : 1;
        totals[(size_t)rows->targets[row]] += weighted->rows.weights[row];
    }
    for (size_t row = 0; row < ROWS; row++) {
        weighted->rows.weights[row] /= totals[(size_t)rows->targets[row]];
    }
    assert_optimal(train(data, EXACTLY "--scale none --l2 0.02 --class-weight balanced"), weighted,
                   0.02);
}

START_TEST(rows_that_all_weigh_nothing_are_refused)
{
    struct dataset *data = data_of(0, false);

    data->rows.weights = lasting(ROWS, sizeof(float));
    assert_refused(job_of(data, "--epochs 1"), DROVE_BAD_INPUT, "weight of 0");
}

/* The weights that give the same predictions on the rows as the file has them. */
static double *in_the_files_units(const struct outcome *outcome)
{
    const struct scaling *scaling = &outcome->predictor.scaling;
    double *weights = linear_weights(outcome);

    ck_assert_ptr_null(scaling->scale);
    for (size_t j = 0; j < FEATURES; j++) {
        weights[j] *= (double)scaling->factor * scaling->target_scale;
    }
    weights[FEATURES] = weights[FEATURES] * scaling->target_scale + scaling->target_shift;
    return weights;
}

/* At the optimum a zero weight's gradient is within l1, and any other's is exactly -l1 sign(w).
 * Returns how many weights are zero. */
static size_t assert_stationary(const struct dataset *data, const double *weights, double l2,
                                double l1)
{
    double gradient[FEATURES + 1];
    size_t zeros = 0;

    reference_gradient(data, (struct range){0, ROWS}, weights, l2, gradient);
    for (size_t j = 0; j < FEATURES; j++) {
        if (weights[j] == 0) {
            assert_near(gradient[j], 0, l1 * 1.01);
            zeros++;
        } else {
            assert_near(gradient[j], -copysign(l1, weights[j]), l1 * 0.01);
        }
    }
    return zeros;
}

static double size_of(const double *weights)
{
    double sum = 0;

    for (size_t j = 0; j < FEATURES; j++) {
        sum += fabs(weights[j]);
    }
    return sum;
}

START_TEST(penalties_on_scaled_sparse_rows_are_in_the_files_units)
{
    const float factor = _i < 2 ? 1000 : 0.001F;
    struct dataset *data = data_of(1 + 2 * (_i % 2), false);
    const bool regresses = data->schema.task == TASK_REGRESS;
    const double l2 = 0.02 * factor * factor;
    const double l1 = 0.02 * factor * (regresses ? 50 : 1);

    multiply_features(data, factor);
    for (size_t row = 0; regresses && row < ROWS; row++) {
        data->rows.targets[row] = 50 * data->rows.targets[row] + 700;
    }

    const struct outcome *outcome = train(data, EXACTLY "--l2 %.9g --l1 %.9g", l2, l1);
    const double *weights = in_the_files_units(outcome);
    const double objective = reference_objective(data, weights, l2) + l1 * size_of(weights);

    ck_assert(outcome->predictor.scaling.factor != 1);
    ck_assert_uint_gt(assert_stationary(data, weights, l2, l1), 0);
    assert_near(outcome->report.objective, objective, 1e-5 * objective);
}

START_TEST(the_reported_default_penalty_is_the_one_that_was_used)
{
    struct dataset *data = data_of(3, false);

    multiply_features(data, 1000);

    const struct outcome *chosen = train(data, "--epochs 3");
    const double l2 = chosen->report.settings.objective.l2;

    assert_near(distance_between(chosen, train(data, "--epochs 3 --l2 %.17g", l2)), 0, 1e-6);
}

START_TEST(l1_gives_the_exact_zeros_of_the_optimum)
{
    static const char *const methods[] = {"--optimizer sgd", "--optimizer momentum",
                                          "--optimizer adagrad", "--optimizer sgd --precondition"};
    const struct dataset *data = data_of(_i, false);

    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        const double l2 = i % 2 == 0 ? 0 : 0.01;
        const double *weights = linear_weights(
            train(data, EXACTLY "--epochs 800 --scale none --l1 0.02 --l2 %g %s", l2, methods[i]));
        const size_t zeros = assert_stationary(data, weights, l2, 0.02);

        ck_assert(zeros > 0 && zeros < FEATURES);
    }
}

START_TEST(l1_keeps_its_zeros_through_the_noise_of_single_rows)
{
    static const char *const sharing[] = {"", "--mode hogwild --threads 7 --simulate",
                                          "--mode locked --threads 3"};
    const struct dataset *data = data_of(2 + _i, false);
    const struct outcome *exact = train(data, EXACTLY "--scale none --l2 0 --l1 0.025");
    const size_t zeros = assert_stationary(data, linear_weights(exact), 0, 0.025);

    for (size_t i = 0; i < COUNT_OF(sharing); i++) {
        const struct outcome *noisy =
            train(data, "--scale none --l2 0 --l1 0.025 --batch 1 --epochs 60 %s", sharing[i]);
        const double *weights = linear_weights(noisy);
        size_t found = 0;

        for (size_t j = 0; j < FEATURES; j++) {
            found += weights[j] == 0;
        }
        ck_assert_uint_ge(2 * found, zeros);
        assert_near(noisy->report.objective, exact->report.objective, 1e-3);
    }
}

/* The weight starts where the loss is least, so an adaptive optimiser first divides by epsilon. */
START_TEST(l1_does_not_kill_a_weight_whose_first_gradient_is_zero)
{
    struct dataset *centre = generate((struct data_shape){LAYOUT_DENSE, 1, .features = 1});
    struct bowl *bowl = bowl_of(centre);

    centre->rows.values[0] = 1;
    bowl->model.start = centre->rows.values;
    for (size_t i = 0; drove_optimizers[i] != NULL; i++) {
        const struct job job = job_of(NULL, "--l2 0 --l1 0.25 --epochs 2000 --optimizer %s",
                                      drove_optimizers[i]->name);

        assert_near(parameters_of(fit(in_bowl(bowl, job)))[0], 0.75, 0.01);
    }
}

START_TEST(a_full_sparse_batch_is_dense_descent)
{
    static const char *const models[] = {"logistic", "svm", "mlp --hidden 6 --activation tanh"};
    const struct dataset *sparse =
        generate((struct data_shape){LAYOUT_SPARSE, ROWS, FEATURES, .classes = 3});
    struct job job =
        job_of(sparse, PLAIN "--lr 0.5 --l2 0.05 --l1 1e-3 --batch all --epochs 20 --model %s",
               models[_i]);
    const struct outcome *outcome = fit(job);

    job.training.data = densified(sparse);
    assert_near(distance_between(outcome, fit(job)), 0, 1e-5);
}

/* A feature of one row in 500 owes 500 times the penalty when it is met: at this rate, 50 times
 * its weight. */
START_TEST(a_rare_features_penalty_never_throws_it_past_zero)
{
    const double *weights =
        linear_weights(train(one_feature_a_row(500), PLAIN "--lr 0.1 --l2 1 --batch 1 --epochs 5"));

    for (size_t j = 0; j < 500; j++) {
        assert_near(weights[j], 0.025, 0.025);
    }
}

TCase *objective_tests(void)
{
    TCase *tests = tcase_create("objective");

    tcase_add_loop_test(tests, full_batches_reach_newtons_optimum_with_and_without_weights, 0, 8);
    tcase_add_loop_test(tests, balanced_classes_count_equally, 0, 4);
    tcase_add_test(tests, rows_that_all_weigh_nothing_are_refused);
    tcase_add_loop_test(tests, penalties_on_scaled_sparse_rows_are_in_the_files_units, 0, 4);
    tcase_add_test(tests, the_reported_default_penalty_is_the_one_that_was_used);
    tcase_add_loop_test(tests, l1_gives_the_exact_zeros_of_the_optimum, 0, 4);
    tcase_add_loop_test(tests, l1_keeps_its_zeros_through_the_noise_of_single_rows, 0, 2);
    tcase_add_test(tests, l1_does_not_kill_a_weight_whose_first_gradient_is_zero);
    tcase_add_loop_test(tests, a_full_sparse_batch_is_dense_descent, 0, 3);
    tcase_add_test(tests, a_rare_features_penalty_never_throws_it_past_zero);
    return tests;
}
