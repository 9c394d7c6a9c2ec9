/* Sync mode on many ratings. */
#include "support/training.h"
#include "train/step/rating_grid.h"

#include <math.h>

#define MANY_RATINGS 66000
#define PATH "strata.checkpoint"

static struct dataset *many_ratings(size_t entities)
{
    return generate((struct data_shape){LAYOUT_PAIRS, MANY_RATINGS, entities, .noise = 0.3});
}

static bool ran_in_strata(const struct outcome *outcome)
{
    return outcome->report.settings.parallel.mode->variant != NULL;
}

START_TEST(strata_give_the_same_bits_on_any_team)
{
    static const size_t teams[] = {2, 3, 7, 64, 192};
    static const char *const options[] = {"--rank 3", "--rank 16 --batch 1 --lr 0.02 --warmup 1"};
    struct job job = job_of(many_ratings(2000), "--epochs 2 %s", options[_i]);
    const struct outcome *alone = fit(job);

    ck_assert(ran_in_strata(alone));
    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        job.settings.parallel.threads = teams[i];
        job.measures.time_shares = job.measures.gradient_norm = i % 2 == 1;
        assert_same_bits(alone, fit(job), options[_i]);
    }
}

/* With next to no rate, an epoch's loss is the mean over all ratings only if each was met once. Six
 * users and items make a single group. */
START_TEST(strata_meet_every_rating_once)
{
    static const size_t entities[] = {2000, 90, 6};
    const struct outcome *outcome = train(
        many_ratings(entities[_i]), "--rank 4 --l2 0 --batch 1 --lr 1e-12 --epochs 2 --threads 3");

    ck_assert(ran_in_strata(outcome));
    assert_near(outcome->epochs[2].loss, outcome->report.objective,
                1e-5 * outcome->report.objective);
}

/* One simulated worker is serial SGD by the general step, on fully shuffled ratings. */
START_TEST(strata_learn_what_serial_descent_does)
{
    const struct dataset *data = many_ratings(2000);
    const char *options = "--rank 4 --l2 0.02 --epochs 8 --holdout 0.005";
    const struct outcome *strata = train(data, "%s --threads 7", options);
    const double serial = train(data, "%s --mode hogwild --simulate", options)->report.objective;

    ck_assert(ran_in_strata(strata));
    ck_assert_double_lt(serial, 0.2);
    assert_near(strata->report.objective, serial, 0.05 * serial);
}

START_TEST(what_strata_cannot_do_keeps_its_minibatches)
{
    static const char *const options[] = {
        "--batch 64", "--lr 20",         "--momentum 0.5",  "--optimizer adam", "--l1 1e-4",
        "--average",  "--reduce clause", "--sampling file", "--clip 1",         "--base-batch 8",
    };
    const struct outcome *outcome = train(many_ratings(200), "--rank 2 --epochs 1 %s", options[_i]);

    ck_assert(!ran_in_strata(outcome));
    ck_assert_uint_gt(outcome->report.settings.steps.batch, 1);
    ck_assert_str_eq(outcome->warnings.text, "");
}

START_TEST(a_rate_for_one_rating_is_pointed_to_batch_1)
{
    assert_contains(train(many_ratings(200), "--rank 2 --epochs 1 --lr 0.05")->warnings.text,
                    "add --batch 1");
}

START_TEST(groups_follow_the_ratings_and_the_most_frequent)
{
    ck_assert_uint_eq(drove_count_groups(&(struct profile){65536, .top_share = 1e-3}), 16);
    ck_assert_uint_eq(drove_count_groups(&(struct profile){5000000, .top_share = 1e-3}), 128);
    ck_assert_uint_eq(drove_count_groups(&(struct profile){5000000, .top_share = 0.03}), 32);
    ck_assert_uint_eq(drove_count_groups(&(struct profile){5000000, .top_share = 0.6}), 1);
    ck_assert_uint_eq(drove_count_groups(&(struct profile){1 << 30, .top_share = 1e-6}), 256);
}

static void interrupt_within_epoch(void *context, const struct progress *progress,
                                   struct steering *steering)
{
    (void)context;
    steering->verdict = progress->epoch_ended ? steering->verdict : INTERRUPT;
}

static void leave_checkpoint(struct job job)
{
    job.checkpoint_path = PATH;
    job.observer = (struct observer){interrupt_within_epoch, NULL};
    assert_refused(job, DROVE_INTERRUPTED, "--resume");
}

START_TEST(strata_resume_within_an_epoch_on_another_team)
{
    struct job job = job_of(many_ratings(200), "--rank 2 --epochs 2 --threads 3");
    const struct outcome *whole = fit(job);

    leave_checkpoint(job);
    job.settings.parallel.threads = 7;
    job.resume_path = PATH;
    assert_same_bits(whole, fit(job), "resumed");

    job.resume_path = source_path("tests/store/version-2/" PATH);
    assert_near(distance_between(whole, fit(job)), 0, 1e-3);
}

/* Version 1.0 took minibatches, at the rate and of the size that --reduce clause still takes. */
START_TEST(a_checkpoint_from_minibatches_goes_on_in_minibatches)
{
    const struct dataset *data = many_ratings(200);
    struct job job = job_of(data, "--rank 2 --epochs 2");
    struct job in_batches = job;

    in_batches.settings.steps.batch =
        train(data, "--rank 2 --epochs 1 --reduce clause")->report.settings.steps.batch;
    leave_checkpoint(in_batches);
    job.resume_path = PATH;
    assert_same_bits(fit(in_batches), fit(job), "resumed");
}

TCase *strata_tests(void)
{
    TCase *tests = tcase_create("strata");

    tcase_add_loop_test(tests, strata_give_the_same_bits_on_any_team, 0, 2);
    tcase_add_loop_test(tests, strata_meet_every_rating_once, 0, 3);
    tcase_add_test(tests, strata_learn_what_serial_descent_does);
    tcase_add_loop_test(tests, what_strata_cannot_do_keeps_its_minibatches, 0, 10);
    tcase_add_test(tests, a_rate_for_one_rating_is_pointed_to_batch_1);
    tcase_add_test(tests, groups_follow_the_ratings_and_the_most_frequent);
    tcase_add_test(tests, strata_resume_within_an_epoch_on_another_team);
    tcase_add_test(tests, a_checkpoint_from_minibatches_goes_on_in_minibatches);
    return tests;
}
