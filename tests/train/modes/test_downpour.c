/* Downpour on one rank, and what is particular to it on several. */
#include "support/fake_ranks.h"
#include "support/reference.h"
#include "support/training.h"

#include <math.h>
#include <string.h>
#include <time.h>

static const struct {
    struct data_shape shape;
    const char *options;
} problems[] = {
    {{LAYOUT_SPARSE, 203, 300, 2, .noise = 0.5}, "--batch 1"},
    {{LAYOUT_SPARSE, 203, 300, 4, .noise = 0.5}, "--batch 5 --noise 1e-4"},
    {{LAYOUT_SPARSE, 203, 300, .weighted = true}, "--batch 3 --l1 1e-3"},
    {{LAYOUT_SPARSE, 203, 300, 3, .noise = 0.5}, "--batch 7 --model mlp --hidden 9,80"},
    {{LAYOUT_BYTES, 203, 90, 3, .noise = 0.5}, "--batch 7 --model mlp --hidden 20"},
    {{LAYOUT_PAIRS, 203, 70, .noise = 0.5}, "--batch 2 --rank 5"},
};

START_TEST(one_replica_that_talks_at_every_step_is_serial_adagrad)
{
    const struct dataset *data = generate(problems[_i].shape);

    assert_same_bits(
        train(data, "--epochs 3 --mode downpour --fetch 1 --push 1 %s", problems[_i].options),
        train(data, "--epochs 3 --mode locked --optimizer adagrad %s", problems[_i].options),
        problems[_i].options);
}

START_TEST(the_number_of_shards_changes_no_bit)
{
    static const char *const optimizers[] = {"adagrad", "adam", "adarevision"};
    static const size_t shards[] = {3, 7, 64};
    const struct dataset *data = generate(problems[_i].shape);

    for (size_t i = 0; i < COUNT_OF(shards); i++) {
        struct job job = job_of(data,
                                "--epochs 2 --mode downpour --threads 7 --simulate --fetch 3 "
                                "--push 2 --optimizer %s %s",
                                optimizers[i], problems[_i].options);

        job.settings.parallel.shards = 1;

        const struct outcome *whole = fit(job);

        job.settings.parallel.shards = shards[i];
        assert_same_bits(whole, fit(job), problems[_i].options);
    }
}

#define FEATURES 9
#define ROWS 60
#define RATE 0.2

static void step_adagrad(double *weights, double *squares, const double *gradient)
{
    for (size_t j = 0; j <= FEATURES; j++) {
        squares[j] += gradient[j] * gradient[j];
        weights[j] -= RATE * gradient[j] / (sqrt(squares[j]) + 1e-8);
    }
}

/* The paper's replica and server, with gradients summed. */
static void descend(const struct dataset *data, size_t fetch, size_t push, double *server)
{
    double server_squares[FEATURES + 1] = {0};
    double replica[FEATURES + 1] = {0};
    double replica_squares[FEATURES + 1] = {0};
    double accrued[FEATURES + 1] = {0};
    double gradient[FEATURES + 1];

    for (size_t step = 0; step < ROWS; step++) {
        if (step % fetch == 0) {
            memcpy(replica, server, sizeof replica);
        }
        reference_gradient(data, (struct range){step, 1}, replica, 0, gradient);
        for (size_t j = 0; j <= FEATURES; j++) {
            accrued[j] += gradient[j];
        }
        if ((step + 1) % fetch != 0) {
            step_adagrad(replica, replica_squares, gradient);
        }
        if ((step + 1) % push == 0) {
            step_adagrad(server, server_squares, accrued);
            memset(accrued, 0, sizeof accrued);
        }
    }
}

START_TEST(a_replica_steps_its_own_copy_between_fetches)
{
    static const size_t periods[][2] = {{4, 4}, {6, 2}, {2, 5}};
    const struct dataset *data = generate((struct data_shape){
        _i == 0 ? LAYOUT_SPARSE : LAYOUT_DENSE, ROWS, FEATURES, .classes = 2, .noise = 1});

    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        double expected[FEATURES + 1] = {0};
        const double *weights = linear_weights(
            train(data,
                  PLAIN "--mode downpour --optimizer adagrad --lr %g --batch 1 --epochs 1 "
                        "--sampling file --fetch %zu --push %zu",
                  RATE, periods[i][0], periods[i][1]));

        descend(data, periods[i][0], periods[i][1], expected);
        for (size_t j = 0; j <= FEATURES; j++) {
            assert_near(weights[j], expected[j], 1e-4);
        }
    }
}

START_TEST(a_push_is_stale_by_every_other_replicas_steps)
{
    static const size_t workers[] = {1, 3, 7, 64};
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_SPARSE, 8192, 8, .classes = 2});

    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        const double others = 4 * ((double)workers[i] - 1);

        assert_near(
            train(data, "--mode downpour --fetch 4 --epochs 1 --simulate --threads %zu", workers[i])
                ->report.staleness,
            others, others * 0.05);
    }
}

START_TEST(clipping_is_refused)
{
    assert_refused(job_of(generate(problems[0].shape), "--mode downpour --clip 1"),
                   DROVE_BAD_OPTION, "no shard sees the whole gradient");
}

#define RANKS 3

struct cluster {
    struct job jobs[RANKS];
    const struct outcome *outcomes[RANKS];
};

static void work(const struct ranks *ranks, void *context)
{
    struct cluster *cluster = context;

    cluster->jobs[ranks->index].ranks = ranks;
    cluster->outcomes[ranks->index] = fit(cluster->jobs[ranks->index]);
}

static const struct outcome *fit_on(struct cluster cluster)
{
    run_on_ranks(RANKS, work, &cluster);
    for (size_t i = 1; i < RANKS; i++) {
        assert_same_bits(cluster.outcomes[0], cluster.outcomes[i], "between ranks");
    }
    return cluster.outcomes[0];
}

/* Each row holds one feature of 3,000, and all of them would take 12,000 bytes a message. */
START_TEST(sparse_messages_cost_what_was_touched)
{
    const struct job job = job_of(one_feature_a_row(3000), "--mode downpour --fetch 50 --epochs 1");
    const double alone = fit(job)->report.bytes_sent;

    /* A row's column and weight are fetched, and its column, hits and sum pushed. The intercept's
     * weight and sum go once a period. */
    assert_near(alone, 3000 * 5 * 4 + 60 * 2 * 4, 0);

    const double together = fit_on((struct cluster){.jobs = {job, job, job}})->report.bytes_sent;

    ck_assert_double_gt(together, alone / 2);
    ck_assert_double_lt(together, alone * 4);
}

START_TEST(every_model_learns_among_ranks)
{
    static const char *const ways[] = {"--threads 2 --fetch 4 --push 2", "--threads 3 --simulate",
                                       "--optimizer adarevision --fetch 1 --push 2"};
    const struct dataset *data = generate(problems[_i].shape);
    const struct job job = job_of(data, "--mode downpour --epochs 12 %s %s --noise 0",
                                  problems[_i].options, ways[_i % 3]);
    struct job frozen = job;

    frozen.settings.steps.rate = 1e-9;

    const struct outcome *together = fit_on((struct cluster){.jobs = {job, job, job}});
    const double start = fit(frozen)->report.objective;

    ck_assert_double_lt(together->report.objective,
                        start - (start - fit(job)->report.objective) / 2);
}

/* Ranks take more rows between them than an epoch has. */
START_TEST(an_epochs_loss_among_ranks_is_a_mean)
{
    const struct job job =
        job_of(generate(problems[0].shape), "--mode downpour --lr 1e-9 --fetch 50 --epochs 1");

    assert_near(fit_on((struct cluster){.jobs = {job, job, job}})->epochs[1].loss, log(2), 1e-5);
}

/* One rank stands still inside its first step, until the others have been through their rows. */
struct stall {
    const struct bowl *bowl;
    struct custom_model model;
    bool is_armed;
    bool was_overtaken;
};

static bool others_have_finished(const struct bowl *bowl)
{
    for (size_t row = 0; row < bowl->model.rows; row++) {
        if (row % RANKS != 0 && bowl->visits[row] == 0) {
            return false;
        }
    }
    return true;
}

static double stall_once(void *context, const float *weights, const uint32_t *rows, size_t count,
                         float *sums)
{
    struct stall *stall = context;
    const struct custom_model *model = &stall->bowl->model;

    for (int tries = 0; stall->is_armed && count == 1 && tries < 3000; tries++) {
        stall->was_overtaken = others_have_finished(stall->bowl);
        stall->is_armed = !stall->was_overtaken && tries < 2999;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return model->gradient(model->context, weights, rows, count, sums);
}

START_TEST(a_stalled_rank_holds_up_no_other_ranks_steps)
{
    const struct bowl *bowl =
        bowl_of(generate((struct data_shape){LAYOUT_DENSE, 900, .features = 2}));
    const struct job job = in_bowl(bowl, job_of(NULL, "--mode downpour --batch 1 --epochs 1"));
    struct stall stall = {bowl, bowl->model, .is_armed = true};
    struct cluster cluster = {.jobs = {job, job, job}};

    stall.model.gradient = stall_once;
    stall.model.context = &stall;
    cluster.jobs[0].custom = &stall.model;
    fit_on(cluster);
    ck_assert(stall.was_overtaken);
}

static void steer(void *context, const struct progress *progress, struct steering *steering)
{
    (void)context;
    if (progress->epoch == 1 && !progress->epoch_ended) {
        steering->rate = 0.125;
    }
}

START_TEST(steering_within_an_epoch_reaches_every_rank)
{
    const struct job job =
        job_of(generate((struct data_shape){LAYOUT_DENSE, 3000, 4, .classes = 2}),
               "--mode downpour --batch 1 --schedule constant --epochs 3");
    struct cluster cluster = {.jobs = {job, job, job}};

    cluster.jobs[0].observer = (struct observer){steer, NULL};
    run_on_ranks(RANKS, work, &cluster);
    for (size_t i = 0; i < RANKS; i++) {
        assert_near(cluster.outcomes[i]->epochs[3].rate, 0.125, 0);
    }
}

TCase *downpour_tests(void)
{
    TCase *tests = tcase_create("downpour");
    const int count = COUNT_OF(problems);

    tcase_add_loop_test(tests, one_replica_that_talks_at_every_step_is_serial_adagrad, 0, count);
    tcase_add_loop_test(tests, the_number_of_shards_changes_no_bit, 0, count);
    tcase_add_loop_test(tests, a_replica_steps_its_own_copy_between_fetches, 0, 2);
    tcase_add_test(tests, a_push_is_stale_by_every_other_replicas_steps);
    tcase_add_test(tests, clipping_is_refused);
    tcase_add_test(tests, sparse_messages_cost_what_was_touched);
    tcase_add_loop_test(tests, every_model_learns_among_ranks, 0, count);
    tcase_add_test(tests, an_epochs_loss_among_ranks_is_a_mean);
    tcase_add_test(tests, a_stalled_rank_holds_up_no_other_ranks_steps);
    tcase_add_test(tests, steering_within_an_epoch_reaches_every_rank);
    return tests;
}
