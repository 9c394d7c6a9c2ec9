/* The statements of docs/theory.md, on least-squares problems whose curvatures are known. */
#include "support/reference.h"
#include "support/training.h"

#include <math.h>

#define ROWS 8

/* Two features whose signs are orthogonal to each other and to the intercept, so the Hessian is
 * diag(largest, smallest, 1). With both weights and the bias at 1 there is no loss. */
static const struct dataset *valley(double largest, double smallest)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, ROWS, .features = 2});

    for (size_t row = 0; row < ROWS; row++) {
        float *x = data->rows.values + 2 * row;

        x[0] = (float)(sqrt(largest) * (row & 1 ? 1 : -1));
        x[1] = (float)(sqrt(smallest) * (row & 2 ? 1 : -1));
        data->rows.targets[row] = x[0] + x[1] + 1;
    }
    return data;
}

/* The larger of those along the steepest and the flattest direction. It starts at 1. */
static double error_of(const struct outcome *outcome)
{
    const double *weights = linear_weights(outcome);

    return fmax(fabs(weights[0] - 1), fabs(weights[1] - 1));
}

START_TEST(descent_is_stable_just_under_two_over_the_curvature_and_not_just_over)
{
    const double curvature = 4 * pow(5, _i);
    const struct dataset *data = valley(curvature, 1);

    assert_near(error_of(train(data, PLAIN "--batch all --epochs 2000 --lr %g", 1.98 / curvature)),
                0, 1e-4);
    assert_refused(job_of(data, PLAIN "--batch all --epochs 2000 --lr %g", 2.02 / curvature),
                   DROVE_DIVERGED, "diverged");
}

START_TEST(the_best_rate_shrinks_the_error_by_the_condition_numbers_ratio)
{
    const double largest = 9;
    const double smallest = 0.25;
    const struct dataset *data = valley(largest, smallest);
    const double best = 2 / (largest + smallest);
    const double factor = (largest - smallest) / (largest + smallest);

    for (int steps = 1; steps <= 64; steps *= 2) {
        assert_near(error_of(train(data, PLAIN "--batch all --epochs %d --lr %.9g", steps, best)),
                    pow(factor, steps), 1e-5);
    }
    for (int side = -1; side <= 1; side += 2) {
        const double rate = best * (1 + 0.02 * side);

        ck_assert_double_gt(error_of(train(data, PLAIN "--batch all --epochs 64 --lr %g", rate)),
                            pow(factor, 64));
    }
}

/* Until the objective has fallen a million times. */
static double steps_needed(struct job job)
{
    const double zeros[3] = {0};

    job.settings.steps.batch = BATCH_ALL;
    job.settings.stop.epochs = 100000;
    job.settings.stop.target_loss = 1e-6 * reference_objective(job.training.data, zeros, 0);

    const struct report *report = &fit(job)->report;

    ck_assert_int_eq(report->ending, ENDED_TARGET_MET);
    return (double)report->epochs;
}

/* Polyak's choice, for a moving average. The warm-up offsets the bias correction, which would
 * otherwise make the first steps far too long for the steepest direction. */
START_TEST(tuned_momentum_needs_about_the_root_of_the_condition_number)
{
    const double root = 5 * pow(2, _i);
    const double condition = root * root;
    const struct dataset *data = valley(1, 1 / condition);
    const double plain = steps_needed(job_of(data, PLAIN "--lr %.9g", 2 / (1 + 1 / condition)));
    const double tuned =
        steps_needed(job_of(data, PLAIN "--optimizer momentum --momentum %.9g --lr %g --warmup %g",
                            pow((root - 1) / (root + 1), 2), root, 2 * root));

    assert_near(plain / condition, 3.4, 0.2);
    assert_near(tuned / root, 5.5, 1.5);
}

#define DIMENSIONS 400
#define POINTS 256

/* The mean square distance of a weight from the bowl's optimum, over the variance of a row. */
static double relative_scatter(const struct dataset *centres, const struct outcome *outcome)
{
    const size_t rows = centres->rows.count;
    double scatter = 0;
    double variance = 0;

    for (size_t j = 0; j < DIMENSIONS; j++) {
        double mean = 0;
        double square = 0;

        for (size_t row = 0; row < rows; row++) {
            mean += feature_at(centres, row, j) / (double)rows;
            square += pow(feature_at(centres, row, j), 2) / (double)rows;
        }
        scatter += pow(parameters_of(outcome)[j] - mean, 2);
        variance += square - mean * mean;
    }
    return scatter / variance;
}

static double mean_scatter(const struct dataset *centres, struct job job)
{
    const size_t seeds = 8;
    double sum = 0;

    for (size_t seed = 0; seed < seeds; seed++) {
        job.settings.steps.seed = seed;
        sum += relative_scatter(centres, fit(in_bowl(bowl_of(centres), job)));
    }
    return sum / (double)seeds;
}

/* At curvature 1 the weights settle to a variance of rate / (2 - rate) times a batch's. */
START_TEST(the_noise_ball_grows_with_the_rate_and_shrinks_with_the_batch)
{
    const struct dataset *centres =
        generate((struct data_shape){LAYOUT_DENSE, POINTS, .features = DIMENSIONS});
    const double rate = _i % 2 == 0 ? 0.1 : 0.4;
    const int batch = _i / 2 == 0 ? 1 : 8;
    const double expected = rate / (2 - rate) / batch;

    assert_near(
        mean_scatter(centres, job_of(NULL, PLAIN "--sampling replace --epochs 2 --lr %g --batch %d",
                                     rate, batch)),
        expected, 0.12 * expected);
}

/* A step at rate 1 lands on the mean of its batch. */
START_TEST(without_replacement_a_batch_varies_less_by_the_finite_population_factor)
{
    const double rows = 32;
    const double batch = pow(2, _i + 1);
    const struct dataset *centres =
        generate((struct data_shape){LAYOUT_DENSE, 32, .features = DIMENSIONS});
    struct job job = job_of(NULL, PLAIN "--epochs 1 --lr 1 --batch %g", batch);
    const double expected = (rows - batch) / (batch * (rows - 1));

    assert_near(mean_scatter(centres, job), expected, 0.1 * expected + 1e-9);
    job.settings.steps.sampling = &drove_replace;
    assert_near(mean_scatter(centres, job), 1 / batch, 0.25 / batch);
}

START_TEST(twice_the_rate_at_twice_the_batch_tracks_the_same_path)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_DENSE, 1024, 10, 2, .noise = 0.5});

    for (int epochs = 1; epochs <= 4; epochs *= 2) {
        const struct outcome *base = train(data, PLAIN "--epochs %d --lr 0.01 --batch 8", epochs);
        const struct outcome *scaled =
            train(data, PLAIN "--epochs %d --lr 0.02 --batch 16", epochs);
        const struct outcome *slower =
            train(data, PLAIN "--epochs %d --lr 0.01 --batch 16", epochs);

        ck_assert_double_lt(distance_between(base, scaled), distance_between(base, slower) / 50);
    }
}

TCase *theory_tests(void)
{
    TCase *tests = tcase_create("theory");

    tcase_add_loop_test(
        tests, descent_is_stable_just_under_two_over_the_curvature_and_not_just_over, 0, 3);
    tcase_add_test(tests, the_best_rate_shrinks_the_error_by_the_condition_numbers_ratio);
    tcase_add_loop_test(tests, tuned_momentum_needs_about_the_root_of_the_condition_number, 0, 4);
    tcase_add_loop_test(tests, the_noise_ball_grows_with_the_rate_and_shrinks_with_the_batch, 0, 4);
    tcase_add_loop_test(
        tests, without_replacement_a_batch_varies_less_by_the_finite_population_factor, 0, 5);
    tcase_add_test(tests, twice_the_rate_at_twice_the_batch_tracks_the_same_path);
    return tests;
}
