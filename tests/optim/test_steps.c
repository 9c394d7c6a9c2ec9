/* What shapes a step besides the optimiser: schedules, clipping, noise and averaging. */
#include "support/reference.h"
#include "support/training.h"

#include <math.h>
#include <string.h>

#define FEATURES 9
#define ROWS 120

/* The loss falls by 1 for each unit of the first weight, which thus adds up the steps' rates. No
 * other weight has a gradient. */
static double slope(void *context, const float *weights, const uint32_t *rows, size_t count,
                    float *sums)
{
    (void)context;
    (void)rows;
    sums[0] -= (float)count;
    return -(double)weights[0] * (double)count;
}

static const struct outcome *slide(size_t parameters, struct job job)
{
    const struct custom_model model = {parameters, ROWS, NULL, slope, NULL};

    job.custom = &model;
    return fit(job);
}

static double sum_of_rates(const char *options)
{
    return parameters_of(slide(1, job_of(NULL, PLAIN "--lr 0.5 --batch 30 %s", options)))[0];
}

static double share_at(const char *schedule, double elapsed, double total)
{
    const struct {
        const char *name;
        double share;
    } shares[] = {
        {"linear", (total - elapsed) / total},
        {"cosine", pow(cos(M_PI / 2 * elapsed / total), 2)},
        {"inverse", 1 / (1 + elapsed)},
        {"sqrt", 1 / sqrt(1 + elapsed)},
        {"exponential", exp(-log(100) * elapsed / total)},
    };

    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        if (strcmp(schedule, shares[i].name) == 0) {
            return shares[i].share;
        }
    }
    return 1;
}

/* Five epochs of four steps. On a slope there is no plateau. */
START_TEST(rates_follow_the_schedule_after_the_warm_up)
{
    const int warm_steps = 6 * _i;
    const double warmup = warm_steps / 4.0;

    for (size_t i = 0; drove_schedules[i] != NULL; i++) {
        const char *name = drove_schedules[i]->name;
        const struct outcome *outcome =
            slide(1, job_of(NULL, PLAIN "--lr 0.5 --batch 30 --epochs 5 --schedule %s --warmup %g",
                            name, warmup));
        double sum = 0;

        for (int step = 0; step < 20; step++) {
            const double rate = step < warm_steps
                                    ? 0.5 * (step + 1) / warm_steps
                                    : 0.5 * share_at(name, step / 4.0 - warmup, 5 - warmup);

            sum += rate;
            if (step % 4 == 3) {
                assert_near(outcome->epochs[step / 4 + 1].rate, rate, 1e-7);
            }
        }
        assert_near(parameters_of(outcome)[0], sum, 1e-5);
    }
}

START_TEST(a_warm_up_may_outlast_the_run)
{
    assert_near(sum_of_rates("--epochs 1 --warmup 2 --schedule linear"), 0.5 * 10 / 8, 1e-6);
    assert_near(sum_of_rates("--epochs 1 --warmup 1 --schedule linear"), 0.5 * 10 / 4, 1e-6);
}

START_TEST(the_rate_grows_with_the_batch_over_the_base_batch)
{
    assert_near(sum_of_rates("--epochs 1 --base-batch 10"), 0.5 * ROWS / 10, 1e-5);
    assert_near(sum_of_rates("--epochs 1 --base-batch 10 --batch 8"), 0.5 * ROWS / 10, 1e-5);
    assert_near(sum_of_rates("--epochs 1 --base-batch 10 --batch all"), 0.5 * ROWS / 10, 1e-5);
}

/* At a rate of 1 the first step lands on the optimum. */
START_TEST(a_plateau_halves_the_rate_again_and_again)
{
    const struct bowl *bowl =
        bowl_of(generate((struct data_shape){LAYOUT_DENSE, 4, .features = FEATURES}));
    const struct outcome *outcome =
        fit(in_bowl(bowl, job_of(NULL, PLAIN "--lr 1 --batch all --epochs 20 --schedule plateau")));

    assert_near(outcome->epochs[3].rate, 1, 0);
    for (size_t epoch = 2; epoch <= 20; epoch++) {
        const double ratio = outcome->epochs[epoch].rate / outcome->epochs[epoch - 1].rate;

        ck_assert(ratio == 1 || ratio == 0.5);
    }
    ck_assert_double_le(outcome->epochs[20].rate, 0.25);
}

static double norm_of(const double *vector)
{
    double squares = 0;

    for (size_t j = 0; j <= FEATURES; j++) {
        squares += vector[j] * vector[j];
    }
    return sqrt(squares);
}

static const struct dataset *values_in(int variant)
{
    const enum layout layout = variant % 2 == 0 ? LAYOUT_DENSE : LAYOUT_SPARSE;

    return generate((struct data_shape){layout, ROWS, FEATURES, .noise = 0.3});
}

static const char *const sharing[] = {"--threads 3", "--threads 3 --reduce clause",
                                      "--mode hogwild", "--mode local"};

/* The norm is that of the whole gradient, with the penalty and the bias. */
START_TEST(clipping_shortens_only_long_gradients)
{
    const struct dataset *data = values_in(_i);
    const struct outcome *outcome = train(
        data, PLAIN "--lr 0.9 --l2 0.1 --batch all --epochs 12 --clip 0.2 %s", sharing[_i / 2]);
    double expected[FEATURES + 1] = {0};
    double gradient[FEATURES + 1];
    size_t clipped = 0;

    for (size_t step = 1; step <= 12; step++) {
        reference_gradient(data, (struct range){0, ROWS}, expected, 0.1, gradient);

        const double norm = norm_of(gradient);

        assert_near(outcome->epochs[step].gradient_norm, norm, 1e-5);
        clipped += norm > 0.2;
        for (size_t j = 0; j <= FEATURES; j++) {
            expected[j] -= 0.9 * gradient[j] * fmin(0.2 / norm, 1);
        }
    }
    ck_assert(clipped > 0 && clipped < 12);
    for (size_t j = 0; j <= FEATURES; j++) {
        assert_near(linear_weights(outcome)[j], expected[j], 1e-5);
    }
}

/* Sync mode averages the weights after each step, and the other modes after each epoch. */
START_TEST(averaging_returns_the_mean_of_the_iterates)
{
    const struct dataset *data = values_in(_i);
    const struct outcome *outcome = train(
        data, PLAIN "--lr 0.1 --batch 4 --epochs 3 --sampling file --average %s", sharing[_i / 2]);
    const size_t stride = is_asynchronous(outcome->report.settings.parallel.mode) ? ROWS / 4 : 1;
    const size_t steps = 3 * ROWS / 4;
    double weights[FEATURES + 1] = {0};
    double mean[FEATURES + 1] = {0};
    double gradient[FEATURES + 1];

    for (size_t step = 0; step < steps; step++) {
        reference_gradient(data, (struct range){4 * step % ROWS, 4}, weights, 0, gradient);
        for (size_t j = 0; j <= FEATURES; j++) {
            weights[j] -= 0.1 * gradient[j];
            mean[j] += (step + 1) % stride == 0 ? weights[j] * (double)stride / (double)steps : 0;
        }
    }
    for (size_t j = 0; j <= FEATURES; j++) {
        assert_near(linear_weights(outcome)[j], mean[j], 1e-5);
    }
    assert_near(outcome->report.objective, reference_objective(data, mean, 0), 1e-6);
}

START_TEST(preconditioning_divides_by_the_hessians_diagonal)
{
    const struct dataset *data = values_in(_i);
    const double *weights = linear_weights(train(
        data, PLAIN "--lr 0.5 --l2 0.1 --batch all --epochs 3 --precondition %s", sharing[_i / 2]));
    double diagonal[FEATURES + 1] = {[FEATURES] = 1};
    double expected[FEATURES + 1] = {0};
    double gradient[FEATURES + 1];

    for (size_t i = 0; i < ROWS * FEATURES; i++) {
        diagonal[i % FEATURES] +=
            (pow(feature_at(data, i / FEATURES, i % FEATURES), 2) + 0.1) / ROWS;
    }
    for (size_t step = 0; step < 3; step++) {
        reference_gradient(data, (struct range){0, ROWS}, expected, 0.1, gradient);
        for (size_t j = 0; j <= FEATURES; j++) {
            expected[j] -= 0.5 * gradient[j] / diagonal[j];
        }
    }
    for (size_t j = 0; j <= FEATURES; j++) {
        assert_near(weights[j], expected[j], 1e-5);
    }
}

/* A weight with no gradient adds up the noise, whose variance in step t is 0.3 / (1 + t)^0.55. */
START_TEST(noise_has_the_annealed_variance)
{
    const size_t count = 8000;
    const float *weights = parameters_of(
        slide(count + 1, job_of(NULL, PLAIN "--lr 1 --batch 30 --epochs 2 --noise 0.3")));
    double expected = 0;
    double mean = 0;
    double variance = 0;

    for (int step = 1; step <= 8; step++) {
        expected += 0.3 / pow(1 + step, 0.55);
    }
    for (size_t j = 1; j <= count; j++) {
        mean += weights[j] / (double)count;
        variance += weights[j] * weights[j] / (double)count;
    }
    assert_near(mean, 0, 0.05);
    assert_near(variance, expected, 0.06 * expected);
}

START_TEST(noise_reaches_the_weights_that_a_sparse_batch_does_not_touch)
{
    const struct dataset *sparse = values_in(1);
    struct job job =
        job_of(sparse, PLAIN "--lr 0.1 --batch 2 --epochs 1 --noise 0.1 %s", sharing[_i]);
    const struct outcome *outcome = fit(job);

    job.training.data = densified(sparse);
    assert_near(distance_between(outcome, fit(job)), 0, 1e-5);
}

TCase *steps_tests(void)
{
    TCase *tests = tcase_create("steps");

    tcase_add_loop_test(tests, rates_follow_the_schedule_after_the_warm_up, 0, 2);
    tcase_add_test(tests, a_warm_up_may_outlast_the_run);
    tcase_add_test(tests, the_rate_grows_with_the_batch_over_the_base_batch);
    tcase_add_test(tests, a_plateau_halves_the_rate_again_and_again);
    tcase_add_loop_test(tests, clipping_shortens_only_long_gradients, 0, 2 * COUNT_OF(sharing));
    tcase_add_loop_test(tests, averaging_returns_the_mean_of_the_iterates, 0,
                        2 * COUNT_OF(sharing));
    tcase_add_loop_test(tests, preconditioning_divides_by_the_hessians_diagonal, 0,
                        2 * COUNT_OF(sharing));
    tcase_add_test(tests, noise_has_the_annealed_variance);
    tcase_add_loop_test(tests, noise_reaches_the_weights_that_a_sparse_batch_does_not_touch, 0,
                        COUNT_OF(sharing));
    return tests;
}
