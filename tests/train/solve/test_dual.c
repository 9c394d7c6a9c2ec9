/* Few rows with many correlated features, on which L-BFGS alone takes hundreds of passes. */
#include "base/random.h"
#include "models/losses/loss.h"
#include "support/training.h"

#include <math.h>

#define ROWS ((size_t)41)
#define FEATURES ((size_t)2110) /* too many for a Hessian */
#define FACTORS 20
#define FEW_PASSES 30

static const struct {
    size_t classes;
    const char *options;
} runs[] = {
    {2, "--loss hinge"},         {5, "--loss hinge --class-weight balanced"},
    {5, "--loss squared-hinge"}, {0, "--loss quantile --quantile 0.8 --l2 30"},
    {0, "--loss huber --l2 30"}, {0, "--loss squared"},
};

/* The rows have weights, some of them 0, and the features an offset. */
static struct job job_at(int number)
{
    struct dataset *data = generate((struct data_shape){
        LAYOUT_DENSE, ROWS, FEATURES, runs[number].classes, .noise = 1, .weighted = true});

    for (size_t i = 0; i < ROWS * FEATURES; i++) {
        const size_t factor = i % FEATURES % FACTORS;
        const double level = random_uniform(factor, i / FEATURES) * pow(1.3, (double)factor);

        data->rows.values[i] += (float)(10 + level * (random_uniform(FACTORS, i % FEATURES) - 0.5));
    }
    return job_of(data, "--scale none --l2 0.1 %s", runs[number].options);
}

/* test_optimum.c holds the proof itself against a peer. */
static void assert_arrives_soon(const struct outcome *outcome)
{
    ck_assert(outcome->report.converged);
    ck_assert_double_le(outcome->report.gap, 1e-3);
    ck_assert_uint_le(outcome->report.passes, FEW_PASSES);
}

START_TEST(it_arrives_soon_and_with_the_same_bits_on_any_team)
{
    static const size_t teams[] = {3, 7, 64};
    struct job job = job_at(_i);
    const struct outcome *alone = fit(job);

    assert_arrives_soon(alone);
    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        job.settings.parallel.threads = teams[i];
        assert_same_bits(alone, fit(job), runs[_i].options);
    }
    assert_same_bits(alone, fit_in_pieces(job), "after resuming");
}
END_TEST

START_TEST(ranks_with_unequal_shares_of_the_rows_arrive_as_soon)
{
    const struct job job = job_at(_i);
    struct job jobs[] = {job, job, job};

    for (size_t rank = 0; rank < COUNT_OF(jobs); rank++) {
        jobs[rank].settings.parallel.threads = 1 + rank;
    }

    const struct outcome *outcome = fit_on_ranks(COUNT_OF(jobs), jobs);

    assert_arrives_soon(outcome);
    assert_near(outcome->report.objective / fit(job)->report.objective, 1, 1e-3);
}
END_TEST

static void assert_kink_is_loss(const struct exact_loss *loss, float target, double score)
{
    const struct kink kink = loss->kink(&(struct comparison){.outputs = 1}, 0, target);
    const double distance = score - kink.at;
    const double best = fmin(fmax(distance / kink.rounding, kink.left_slope), kink.right_slope);
    double value = 0;
    double slope = 0;
    double curvature = 0;

    loss->expand(ISA_SCALAR,
                 &(struct expansion){1, 1, &target, &score, &value, &slope, &curvature});
    assert_near(best, slope, 1e-15);
    assert_near(best * distance - kink.rounding * best * best / 2, value, 1e-14);
}

START_TEST(a_rounded_kink_is_the_loss_that_it_stands_for)
{
    for (const struct loss *const *loss = drove_losses; *loss != NULL; loss++) {
        const struct exact_loss *exact = &(*loss)->exact;

        for (int i = 0; exact->kink != NULL && exact->expand != NULL && i < 20; i++) {
            assert_kink_is_loss(exact, (float)(i % 2), 0.3 * i - 3);
        }
    }
}
END_TEST

TCase *dual_tests(void)
{
    TCase *tests = tcase_create("dual");

    tcase_add_loop_test(tests, it_arrives_soon_and_with_the_same_bits_on_any_team, 0,
                        COUNT_OF(runs));
    tcase_add_loop_test(tests, ranks_with_unequal_shares_of_the_rows_arrive_as_soon, 0,
                        COUNT_OF(runs));
    tcase_add_test(tests, a_rounded_kink_is_the_loss_that_it_stands_for);
    return tests;
}
