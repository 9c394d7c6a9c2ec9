/* Training on several ranks, for which threads stand in. */
#include "support/reference.h"
#include "support/training.h"

#include <math.h>

#define MOST_RANKS 4

struct cluster {
    size_t count;
    struct job jobs[MOST_RANKS];
};

static struct cluster cluster_of(size_t count, struct job job)
{
    return (struct cluster){count, {job, job, job, job}};
}

/* Rank i has the rows from ends[i - 1] up to ends[i], and nothing is sharded. */
static struct cluster divided(size_t count, struct job job, const size_t *ends)
{
    struct cluster cluster = cluster_of(count, job);
    struct dataset *data = lasting(1, sizeof *data);
    uint32_t *rows = lasting(ends[count - 1], sizeof *rows);

    *data = *job.training.data;
    data->sharded = true;
    for (uint32_t row = 0; row < ends[count - 1]; row++) {
        rows[row] = row;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t first = i > 0 ? ends[i - 1] : 0;

        cluster.jobs[i].training = (struct selection){data, rows + first, ends[i] - first};
    }
    return cluster;
}

static const struct outcome *fit_on(struct cluster cluster)
{
    return fit_on_ranks(cluster.count, cluster.jobs);
}

static void assert_all_fail(struct cluster cluster, drove_status status, const char *part)
{
    const struct outcome **outcomes = attempt_on_ranks(cluster.count, cluster.jobs);

    for (size_t i = 0; i < cluster.count; i++) {
        ck_assert(!outcomes[i]->succeeded);
        assert_contains(outcomes[i]->error.message, part);
        ck_assert_int_eq(outcomes[i]->error.status, status);
    }
}

static const struct {
    struct data_shape shape;
    const char *options;
} problems[] = {
    {{LAYOUT_SPARSE, 101, 60, 2, .noise = 1}, "--l1 1e-3 --class-weight balanced"},
    {{LAYOUT_SPARSE, 101, 60, 4, .noise = 1}, "--clip 0.1 --noise 1e-3 --scale maxabs"},
    {{LAYOUT_SPARSE, 101, 60, .weighted = true}, "--reduce clause --precondition --lr 0.1"},
    {{LAYOUT_SPARSE, 101, 60, 3, .noise = 1},
     "--reduce clause --noise 1e-3 --model mlp --hidden 5"},
    {{LAYOUT_DENSE, 101, 9, .noise = 1}, "--optimizer momentum --average"},
    {{LAYOUT_BYTES, 101, 20, 3, .noise = 1}, "--model mlp --hidden 7 --reduce clause"},
    {{LAYOUT_DENSE, 1101, 5, 2, .noise = 1}, "--clip 0.1"},
    {{LAYOUT_DENSE, 101, 9, 3, .noise = 1}, "--hidden 20,5 --batch-norm --activation gelu"},
    {{LAYOUT_DENSE, 101, .features = 9}, "--model pca --rank 3"},
    {{LAYOUT_PAIRS, 101, .features = 30}, "--rank 3"},
};

static struct job full_batches(size_t problem)
{
    return job_of(generate(problems[problem].shape),
                  "--optimizer sgd --lr 0.4 --batch all --epochs 6 %s", problems[problem].options);
}

static void assert_agree(const struct outcome *alone, const struct outcome *together)
{
    assert_near(distance_between(alone, together), 0, 1e-5);
    assert_near(together->report.objective, alone->report.objective, 2e-6);
    ck_assert_uint_eq(together->report.rows, alone->report.rows);
}

START_TEST(full_batches_agree_on_any_number_of_ranks)
{
    const struct job job = full_batches(_i);
    const struct outcome *alone = fit(job);

    for (size_t count = 1; count <= 3; count++) {
        struct cluster cluster = cluster_of(count, job);

        cluster.jobs[count - 1].settings.parallel.threads = 3;
        assert_agree(alone, fit_on(cluster));
    }
}

START_TEST(full_batches_agree_on_uneven_and_empty_parts)
{
    const struct job job = full_batches(_i);
    const size_t rows = job.training.data->rows.count;
    const struct outcome *alone = fit(job);

    assert_agree(alone, fit_on(divided(4, job, (size_t[]){0, 1, 80, rows})));
    assert_agree(alone, fit_on(divided(2, job, (size_t[]){rows, rows})));
}

START_TEST(the_same_rows_are_held_out_on_any_number_of_ranks)
{
    struct job job = full_batches(_i);

    job.settings.stop.holdout = 0.3;
    job.settings.stop.patience = 2;

    const struct outcome *alone = fit(job);
    const struct outcome *together = fit_on(cluster_of(3, job));

    assert_agree(alone, together);
    assert_near(together->report.validation_loss, alone->report.validation_loss, 1e-5);
}

START_TEST(rows_in_file_order_make_the_same_batches_as_on_one_rank)
{
    struct job job = full_batches(_i);

    job.settings.steps.batch = 12;
    job.settings.steps.rate = 0.05;
    job.settings.steps.sampling = &drove_file_order;
    job.settings.stop.epochs = 1;
    job.training.data =
        generate((struct data_shape){problems[_i].shape.layout, 96, problems[_i].shape.features,
                                     problems[_i].shape.classes, .noise = 1});
    assert_agree(fit(job), fit_on(cluster_of(3, job)));
}

static const char *const modes[] = {
    "--mode sync --batch 64",
    "--mode sync --reduce clause --batch 64",
    "--mode hogwild --batch 2",
    "--mode hogwild --hot 0 --batch 2 --period 50",
    "--mode locked --batch 2",
    "--mode local --batch 2",
    "--mode local --batch 2 --period 20 --elastic 0.9",
    "--mode downpour --batch 2", /* last, since it lets a fast rank repeat its rows */
};

START_TEST(all_ranks_reach_the_optimum_in_every_mode)
{
    const enum layout layout = _i % 2 == 0 ? LAYOUT_SPARSE : LAYOUT_DENSE;
    const struct dataset *data = generate((struct data_shape){layout, 1500, 12, 2, .noise = 1});
    const double least = reference_objective(data, reference_optimum(data, 0.01), 0.01);
    const struct job job =
        job_of(data, "--scale none --l2 0.01 --epochs 8 --threads 2 %s", modes[_i / 2]);

    assert_near(fit_on(cluster_of(2, job))->report.objective, least, 2e-3);
    assert_near(fit_on(divided(4, job, (size_t[]){0, 3, 1000, 1500}))->report.objective, least,
                3e-3);
}

/* Scoring visits rows too, so a run of one epoch is taken from a run of three. */
START_TEST(every_row_is_used_once_an_epoch_among_ranks)
{
    const struct dataset *centres = generate((struct data_shape){LAYOUT_DENSE, 203, .features = 2});
    const struct bowl *bowls[2] = {bowl_of(centres), bowl_of(centres)};

    for (int i = 0; i < 2; i++) {
        fit_on(cluster_of(
            3,
            in_bowl(bowls[i], job_of(NULL, PLAIN "--lr 0.01 --threads 2 %s --batch 7 --epochs %d",
                                     modes[_i], 1 + 2 * i))));
    }
    for (size_t row = 0; row < centres->rows.count; row++) {
        assert_near(bowls[1]->visits[row] - bowls[0]->visits[row], 2, 0);
    }
}

START_TEST(fewer_rows_than_ranks_train_with_the_defaults)
{
    struct data_shape shape = problems[_i].shape;

    shape.rows = 2;
    shape.weighted = false;
    for (size_t i = 0; drove_modes[i] != NULL; i++) {
        fit_on(cluster_of(
            4, job_of(generate(shape), "--epochs 2 --threads 2 --mode %s", drove_modes[i]->name)));
    }
}

static void decide_in_epoch_two(void *context, const struct progress *progress,
                                struct steering *steering)
{
    if (progress->epoch == 2) {
        *steering = *(const struct steering *)context;
    }
}

START_TEST(one_ranks_verdict_holds_for_all)
{
    struct steering steering = {STOP_AND_KEEP, NAN, NAN};
    struct cluster cluster =
        cluster_of(3, job_of(generate(problems[0].shape), "--epochs 9 --threads 2 %s", modes[_i]));

    cluster.jobs[2].observer = (struct observer){decide_in_epoch_two, &steering};
    ck_assert_int_eq(fit_on(cluster)->report.ending, ENDED_BY_OBSERVER);
    steering.verdict = INTERRUPT;
    assert_all_fail(cluster, DROVE_INTERRUPTED, "interrupted");
}

START_TEST(only_rank_zero_steers)
{
    struct steering steerings[2] = {{GO_ON, 0.125, NAN}, {GO_ON, 0.25, NAN}};
    struct cluster cluster = cluster_of(2, full_batches(0));

    for (size_t i = 0; i < 2; i++) {
        cluster.jobs[i].settings.steps.schedule = drove_schedule_named("constant");
        cluster.jobs[i].observer = (struct observer){decide_in_epoch_two, &steerings[i]};
    }
    assert_near(fit_on(cluster)->epochs[4].rate, 0.125, 0);
}

START_TEST(a_checkpoint_resumes_on_another_number_of_ranks)
{
    struct steering steering = {INTERRUPT, NAN, NAN};
    struct job job = full_batches(_i);
    const struct outcome *whole = fit(job);
    struct cluster cluster = cluster_of(3, job);

    for (size_t i = 0; i < cluster.count; i++) {
        cluster.jobs[i].checkpoint_path = i == 0 ? "saved" : "nowhere/saved";
    }
    cluster.jobs[1].observer = (struct observer){decide_in_epoch_two, &steering};
    assert_all_fail(cluster, DROVE_INTERRUPTED, "--resume");

    job.resume_path = "saved";
    assert_agree(whole, fit_on(cluster_of(2, job)));
    assert_agree(whole, fit(job));
}

START_TEST(an_error_on_one_rank_ends_all_with_its_message)
{
    const struct dataset *data = generate(problems[4].shape);
    const struct job job = job_of(data, "--threads 2 --epochs 3 %s", modes[_i]);
    struct cluster cluster = cluster_of(3, job);

    cluster.jobs[2].settings.parallel.pinning =
        job_of(data, "--pin 1000,1001").settings.parallel.pinning;
    assert_all_fail(cluster, DROVE_BAD_OPTION, "1000");

    assert_all_fail(cluster_of(3, job_of(data, "%s --checkpoint nowhere/saved", modes[_i])),
                    DROVE_SYSTEM, "nowhere/saved");
    assert_all_fail(cluster_of(3, job_of(data, "%s --threads 2 --resume absent", modes[_i])),
                    DROVE_SYSTEM, "absent");
    assert_all_fail(cluster_of(3, job_of(data, PLAIN "%s --lr 1000 --epochs 9", modes[_i])),
                    DROVE_DIVERGED, "try --lr");
}

START_TEST(ranks_retreat_together)
{
    struct bowl *bowl = bowl_of(generate((struct data_shape){LAYOUT_DENSE, 300, .features = 2}));

    bowl->curvatures[0] = 1000;
    assert_contains(
        fit_on(cluster_of(3, in_bowl(bowl, job_of(NULL, "--optimizer sgd --epochs 3 --threads 2 %s",
                                                  modes[_i]))))
            ->warnings.text,
        "going back");
}

TCase *ranks_tests(void)
{
    TCase *tests = tcase_create("ranks");
    const int problem_count = COUNT_OF(problems);
    const int mode_count = COUNT_OF(modes);

    tcase_add_loop_test(tests, full_batches_agree_on_any_number_of_ranks, 0, problem_count);
    tcase_add_loop_test(tests, full_batches_agree_on_uneven_and_empty_parts, 0, problem_count);
    tcase_add_loop_test(tests, the_same_rows_are_held_out_on_any_number_of_ranks, 0, problem_count);
    tcase_add_loop_test(tests, rows_in_file_order_make_the_same_batches_as_on_one_rank, 0,
                        problem_count);
    tcase_add_loop_test(tests, all_ranks_reach_the_optimum_in_every_mode, 0, 2 * mode_count);
    tcase_add_loop_test(tests, every_row_is_used_once_an_epoch_among_ranks, 0, mode_count - 1);
    tcase_add_loop_test(tests, fewer_rows_than_ranks_train_with_the_defaults, 0, problem_count);
    tcase_add_loop_test(tests, one_ranks_verdict_holds_for_all, 0, mode_count);
    tcase_add_test(tests, only_rank_zero_steers);
    tcase_add_loop_test(tests, a_checkpoint_resumes_on_another_number_of_ranks, 0, problem_count);
    tcase_add_loop_test(tests, an_error_on_one_rank_ends_all_with_its_message, 0, mode_count);
    tcase_add_loop_test(tests, ranks_retreat_together, 0, mode_count);
    return tests;
}
