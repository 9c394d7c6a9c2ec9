/* A run that is interrupted and resumed ends where an unbroken one does. */
#include "support/training.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH "run.checkpoint"

struct breaker {
    size_t calls_left;
    size_t within_epochs; /* interruptions */
};

static void interrupt_in_turn(void *context, const struct progress *progress,
                              struct steering *steering)
{
    struct breaker *breaker = context;

    if (breaker->calls_left > 0 && --breaker->calls_left == 0) {
        steering->verdict = INTERRUPT;
        breaker->within_epochs += !progress->epoch_ended;
    }
}

/* Breaks the run after one, two and three looks in turn, and so after a few steps each time.
 * `teams` is NULL to keep the job's. */
static const struct outcome *train_in_pieces(struct job job, const size_t teams[4])
{
    struct breaker breaker = {0};

    job.checkpoint_path = PATH;
    job.observer = (struct observer){interrupt_in_turn, &breaker};
    for (size_t piece = 0;; piece++) {
        breaker.calls_left = 1 + piece % 3;
        if (teams != NULL) {
            job.settings.parallel.threads = teams[piece % 4];
        }

        const struct outcome *outcome = attempt(job);

        if (outcome->succeeded) {
            ck_assert_uint_gt(breaker.within_epochs, 1);
            return outcome;
        }
        assert_contains(outcome->error.message, "--resume " PATH);
        ck_assert_int_eq(outcome->error.status, DROVE_INTERRUPTED);
        job.resume_path = PATH;
    }
}

static const struct {
    struct data_shape shape;
    const char *options;
} problems[] = {
    {{LAYOUT_SPARSE, 70, 90, 2, .noise = 1}, "--l1 1e-3 --average --optimizer adam"},
    {{LAYOUT_BYTES, 70, 30, 3, .noise = 1}, "--model mlp --hidden 9 --clip 0.3 --noise 1e-3"},
    {{LAYOUT_DENSE, 70, 40, 2, .noise = 3}, "--holdout 0.4 --patience 2 --epochs 30 --l2 0"},
    {{LAYOUT_DENSE, 70, 40, 2, .noise = 3}, "--holdout 0.4 --schedule plateau --epochs 7"},
    {{LAYOUT_BYTES, 65, 250, 3, .noise = 1},
     "--hidden 70,5 --batch-norm --dropout 0.2 --activation gelu --weight-decay 0.01"},
    {{LAYOUT_BYTES, 65, 250, 3, .noise = 1}, "--hidden 70,5 --precision bfloat16"},
    {{LAYOUT_SPARSE, 70, 20, .weighted = true}, "--precondition --sampling replace --warmup 1"},
    {{LAYOUT_DENSE, 70, 9, 3, .noise = 1}, "--sampling curriculum --epochs 6 --holdout 0.1"},
    {{LAYOUT_DENSE, 70, .features = 9}, "--model pca --rank 3"},
    {{LAYOUT_PAIRS, 70, .features = 30}, "--rank 3 --optimizer nesterov"},
};

static const size_t changing_teams[4] = {1, 3, 2, 7};

START_TEST(a_resumed_run_ends_with_the_same_bits_on_any_team)
{
    const struct job job =
        job_of(generate(problems[_i].shape), "--batch 8 --epochs 4 %s", problems[_i].options);
    const struct outcome *whole = fit(job);
    const struct outcome *resumed = train_in_pieces(job, changing_teams);

    assert_same_bits(whole, resumed, problems[_i].options);
    ck_assert_uint_eq(resumed->report.epochs, whole->report.epochs);
    ck_assert_uint_eq(resumed->report.best_epoch, whole->report.best_epoch);
    ck_assert_int_eq(resumed->report.ending, whole->report.ending);
    ck_assert_double_eq(resumed->report.objective, whole->report.objective);
}

START_TEST(a_resumed_run_can_still_retreat)
{
    struct bowl *bowl = bowl_of(generate((struct data_shape){LAYOUT_DENSE, 100, .features = 2}));
    const struct job job = in_bowl(
        bowl, job_of(NULL, "--optimizer sgd --schedule constant --warmup 8 --batch 10 --epochs 8"));

    bowl->model.start = (const float[]){5, 5};
    bowl->curvatures[0] = 100;

    const struct outcome *whole = fit(job);

    assert_contains(whole->warnings.text, "going back");
    assert_same_bits(whole, train_in_pieces(job, changing_teams), "with a retreat");
}

/* Short of its margin the hinge has a slope of 1, so each weight counts its own row's visits. */
START_TEST(an_asynchronous_run_resumes_without_losing_or_repeating_a_row)
{
    static const char *const modes[] = {"hogwild --hot 0 --period 2", "locked", "local --period 8",
                                        "downpour --fetch 3 --push 2"};
    const struct job job =
        job_of(one_feature_a_row(1200),
               PLAIN "--model svm --lr 1e-4 --batch 4 --epochs 3 --threads 3 --simulate --mode %s",
               modes[_i]);
    const double *weights = linear_weights(train_in_pieces(job, NULL));
    const double visit =
        1e-4 / 4 / (job.settings.parallel.mode == drove_mode_named("local") ? 3 : 1);

    for (size_t row = 0; row < 1200; row++) {
        assert_near(weights[row] / visit, 3, 1e-3);
    }
}

START_TEST(resuming_a_finished_run_gives_its_model_again)
{
    static const char *const ways[] = {"", "--average", "--holdout 0.3 --patience 1",
                                       "--mode hogwild --threads 3 --average"};
    struct job job =
        job_of(generate(problems[2].shape), "--epochs 9 --checkpoint " PATH " %s", ways[_i]);
    const struct outcome *first = fit(job);

    job.resume_path = PATH;
    assert_same_bits(first, fit(job), ways[_i]);
}

START_TEST(other_options_are_refused_with_the_difference)
{
    static const char *const changes[][2] = {
        {"--lr 0.25", "--lr was 0.5 and is now 0.25"},
        {"--batch 9", "--batch was 8 and is now 9"},
        {"--seed 7", "--seed was 1 and is now 7"},
        {"--optimizer adam", "--optimizer was sgd and is now adam"},
        {"--l1 0.5", "--l1 was not set and is now 0.5"},
        {"--model svm", "--model was logistic and is now svm"},
        {"--mode local", "--mode was sync and is now local"},
        {"--scale maxabs", "--scale was none and is now maxabs"},
    };
    const char *options = PLAIN "--lr 0.5 --batch 8 --seed 1 --epochs 2";
    const struct dataset *data = generate(problems[0].shape);

    train(data, "%s --checkpoint " PATH, options);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        assert_refused(job_of(data, "%s --resume " PATH " %s", options, changes[i][0]),
                       DROVE_BAD_INPUT, changes[i][1]);
    }
}

START_TEST(other_data_is_refused_with_the_difference)
{
    struct data_shape shape = problems[0].shape;
    struct dataset *data = generate(shape);
    struct job job = job_of(data, "--epochs 2 --resume " PATH);

    train(data, "--epochs 2 --checkpoint " PATH);
    data->rows.targets[9] = 1 - data->rows.targets[9];
    assert_refused(job, DROVE_BAD_INPUT, "the data's fingerprint");

    job.training.data = data = generate(shape);
    data->rows.values[9] = nextafterf(data->rows.values[9], 0);
    assert_refused(job, DROVE_BAD_INPUT, "the data's fingerprint");

    shape.rows++;
    job.training.data = generate(shape);
    assert_refused(job, DROVE_BAD_INPUT, "rows was 70 and is now 71");
}

static void swap(float *a, float *b)
{
    const float first = *a;

    *a = *b;
    *b = first;
}

START_TEST(the_same_rows_in_another_order_are_refused)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 70, .features = 1});

    train(data, "--epochs 2 --checkpoint " PATH);
    swap(&data->rows.values[0], &data->rows.values[1]);
    swap(&data->rows.targets[0], &data->rows.targets[1]);
    assert_refused(job_of(data, "--epochs 2 --resume " PATH), DROVE_BAD_INPUT,
                   "the data's fingerprint");
}

START_TEST(a_bad_path_is_found_before_training)
{
    const struct dataset *data = generate(problems[0].shape);
    const struct outcome *outcome = assert_refused(
        job_of(data, "--threads 3 --checkpoint nowhere/" PATH), DROVE_SYSTEM, "nowhere");

    ck_assert(!outcome->epochs[1].epoch_ended);
    assert_refused(job_of(data, "--threads 3 --checkpoint new --resume absent"), DROVE_SYSTEM,
                   "absent");
    ck_assert_int_ne(access("new", F_OK), 0);
}

static void remove_folder_for_two_epochs(void *context, const struct progress *progress,
                                         struct steering *steering)
{
    (void)context;
    (void)steering;
    if (progress->epoch == 1) {
        rmdir("folder");
    } else if (progress->epoch == 3) {
        mkdir("folder", 0700);
    }
}

START_TEST(a_failed_save_is_a_warning_and_later_ones_are_tried)
{
    const struct dataset *data = generate(problems[0].shape);
    struct job job = job_of(data, "--epochs 4 --checkpoint folder/saved");

    ck_assert_int_eq(mkdir("folder", 0700), 0);
    job.observer.observe = remove_folder_for_two_epochs;

    const struct outcome *outcome = fit(job);

    assert_same_bits(outcome, train(data, "--epochs 4"), "after a failed save");
    ck_assert_uint_eq(outcome->warnings.count, 1);
    assert_contains(outcome->report.checkpoint_failure.message, "folder/saved: cannot write");
    assert_same_bits(outcome, train(data, "--epochs 4 --resume folder/saved"), "from a later one");
}

/* A bowl whose measuring takes long, and is interrupted, when it is told so. */
struct slow_bowl {
    struct custom_model model;
    struct bowl *bowl;
    struct interruption interruption;
    size_t blocks_until_signal;
    size_t blocks_after_signal;
};

#define SLOW_BATCH 10
#define SLOW_ROWS 2000 /* six blocks */

static double slow_gradient(void *context, const float *weights, const uint32_t *rows, size_t count,
                            float *sums)
{
    struct slow_bowl *slow = context;
    const bool is_measuring = count > SLOW_BATCH && slow->interruption.work == WORK_UNSAVED;

    slow->blocks_after_signal += slow->interruption.is_requested && count > SLOW_BATCH;
    if (is_measuring && slow->blocks_until_signal > 0 && --slow->blocks_until_signal == 0) {
        slow->interruption.is_requested = true;
        usleep(110000);
    }
    return slow->bowl->model.gradient(slow->bowl->model.context, weights, rows, count, sums);
}

static struct job slow_job(struct slow_bowl *slow, const char *mode)
{
    struct job job =
        job_of(NULL, PLAIN "--lr 0.01 --batch %d --epochs 3 --average --mode %s", SLOW_BATCH, mode);

    slow->bowl = bowl_of(generate((struct data_shape){LAYOUT_DENSE, SLOW_ROWS, .features = 2}));
    slow->model = slow->bowl->model;
    slow->model.gradient = slow_gradient;
    slow->model.context = slow;
    job.custom = &slow->model;
    job.measures.objective_each_epoch = true;
    job.interruption = &slow->interruption;
    return job;
}

START_TEST(a_long_review_is_broken_off_and_repeated_on_resuming)
{
    static const char *const modes[] = {"sync", "hogwild", "local"};
    struct slow_bowl slow = {0};
    struct job job = slow_job(&slow, modes[_i]);
    const struct outcome *whole = fit(job);

    job.checkpoint_path = PATH;
    slow.blocks_until_signal = 9;
    assert_refused(job, DROVE_INTERRUPTED, "--resume " PATH);
    ck_assert_uint_le(slow.blocks_after_signal, 1);

    slow.interruption.is_requested = false;
    job.resume_path = PATH;

    const struct outcome *resumed = fit(job);

    assert_same_bits(whole, resumed, modes[_i]);
    ck_assert_double_eq(resumed->epochs[2].objective, whole->epochs[2].objective);
    ck_assert_double_eq(resumed->epochs[2].loss, whole->epochs[2].loss);
    ck_assert_int_eq(slow.interruption.work, WORK_SAVED);
}

START_TEST(a_stored_checkpoint_from_within_a_review_resumes)
{
    struct slow_bowl slow = {0};
    struct job job = slow_job(&slow, "sync");
    const struct outcome *whole = fit(job);

    job.resume_path = source_path("tests/store/version-2/within-review.checkpoint");

    const struct outcome *resumed = fit(job);

    ck_assert(!resumed->epochs[1].epoch_ended && resumed->epochs[2].epoch_ended);
    assert_near(distance_between(whole, resumed), 0, 1e-6);
}

struct signal_spy {
    struct custom_model bowl;
    struct interruption interruption;
    size_t calls_while_saved;
    size_t pass_ends_while_saved;
};

static double spy_on_gradient(void *context, const float *weights, const uint32_t *rows,
                              size_t count, float *sums)
{
    struct signal_spy *spy = context;

    spy->calls_while_saved += spy->interruption.work == WORK_SAVED;
    return spy->bowl.gradient(spy->bowl.context, weights, rows, count, sums);
}

static void spy_on_pass_end(void *context, const struct progress *progress,
                            struct steering *steering)
{
    struct signal_spy *spy = context;

    (void)steering;
    spy->pass_ends_while_saved += progress->epoch_ended && spy->interruption.work == WORK_SAVED;
}

START_TEST(a_signal_need_not_wait_for_a_pass_that_follows_a_save)
{
    const struct dataset *centres = generate((struct data_shape){LAYOUT_DENSE, 9, .features = 3});
    struct bowl *bowl = bowl_of(centres);
    struct signal_spy spy = {.bowl = bowl->model};

    bowl->curvatures[0] = 10;
    bowl->model.gradient = spy_on_gradient;
    bowl->model.context = &spy;

    struct job job = in_bowl(bowl, job_of(centres, "--optimizer lbfgs --epochs 2"));

    job.checkpoint_path = "passes.checkpoint";
    job.interruption = &spy.interruption;
    job.observer = (struct observer){.observe = spy_on_pass_end, .context = &spy};
    ck_assert_uint_eq(fit(job)->report.passes, 2);
    ck_assert_uint_gt(spy.calls_while_saved, 0);
    ck_assert_uint_eq(spy.pass_ends_while_saved, 0);
}

TCase *resume_tests(void)
{
    TCase *tests = tcase_create("resume");

    tcase_add_loop_test(tests, a_resumed_run_ends_with_the_same_bits_on_any_team, 0,
                        COUNT_OF(problems));
    tcase_add_test(tests, a_resumed_run_can_still_retreat);
    tcase_add_loop_test(tests, an_asynchronous_run_resumes_without_losing_or_repeating_a_row, 0, 4);
    tcase_add_loop_test(tests, resuming_a_finished_run_gives_its_model_again, 0, 4);
    tcase_add_test(tests, other_options_are_refused_with_the_difference);
    tcase_add_test(tests, other_data_is_refused_with_the_difference);
    tcase_add_test(tests, the_same_rows_in_another_order_are_refused);
    tcase_add_test(tests, a_bad_path_is_found_before_training);
    tcase_add_test(tests, a_failed_save_is_a_warning_and_later_ones_are_tried);
    tcase_add_loop_test(tests, a_long_review_is_broken_off_and_repeated_on_resuming, 0, 3);
    tcase_add_test(tests, a_stored_checkpoint_from_within_a_review_resumes);
    tcase_add_test(tests, a_signal_need_not_wait_for_a_pass_that_follows_a_save);
    return tests;
}
