#include "data/split.h"
#include "store/model_file.h"
#include "study/samples.h"
#include "study/tune/tune.h"

#include <math.h>
#include <string.h>

#define FOLDS 3

static const char *const penalties[] = {"1e-3", "1e-1"};
static const char *const batches[] = {"4", "16", "64"};
static const struct axis penalty_axis = {"l2", COUNT_OF(penalties), penalties};
static const struct axis batch_axis = {"batch", COUNT_OF(batches), batches};

static struct search search_of(const struct sample *sample, struct grid grid)
{
    return (struct search){.options = &sample->options,
                           .validation = {.job = &sample->inputs.job, .folds = FOLDS},
                           .grid = grid};
}

static struct tuning tuned(const struct search *search)
{
    struct tuning tuning = {0};
    drove_error error;

    assert_succeeds(drove_tune(search, &tuning, &error), error);
    return tuning;
}

static drove_data *copy_rows(const struct dataset *set, const uint32_t *rows, size_t count)
{
    enum {
        MOST = 200,
        WIDTH = 7
    };
    float values[MOST][WIDTH];
    float targets[MOST];
    drove_data *data = NULL;

    for (size_t i = 0; i < count; i++) {
        memcpy(values[i], set->rows.values + rows[i] * WIDTH, sizeof values[i]);
        targets[i] = set->rows.targets[rows[i]];
    }
    ck_assert_int_eq(drove_data_from_dense(&data, count, WIDTH, values[0], targets, NULL, NULL),
                     DROVE_OK);
    return data;
}

/* Through the public calls, on copies: the trainer never sees the validation rows. */
static double fold_loss(const struct sample *sample, const drove_options *options, size_t fold)
{
    const struct dataset *set = sample->inputs.job.training.data;
    const struct view all = drove_view_of(set, NO_SCALING);
    struct split split;
    drove_trainer *trainer = NULL;
    drove_model *model = NULL;
    drove_report *report = NULL;
    drove_error error;

    assert_succeeds(drove_split_fold(&split, &all, fold, FOLDS, options->train.steps.seed, &error),
                    error);

    drove_data *training = copy_rows(set, split.training, split.training_count);
    drove_data *validation = copy_rows(set, split.validation, split.validation_count);

    assert_succeeds(drove_trainer_new(&trainer, options, &error) == DROVE_OK &&
                        drove_trainer_fit(&model, trainer, training, NULL, &error) == DROVE_OK &&
                        drove_model_evaluate(&report, model, validation, NULL, &error) == DROVE_OK,
                    error);

    const double loss = drove_report_number(report, "loss");

    drove_report_destroy(report);
    drove_model_destroy(model);
    drove_trainer_destroy(trainer);
    drove_data_destroy(training);
    drove_data_destroy(validation);
    drove_split_free(&split);
    return loss;
}

START_TEST(a_trial_is_the_mean_and_spread_of_separate_runs)
{
    struct sample sample;

    make_sample(&sample, dense_shape(60, 0), "epochs=5 scale=standard threads=2");

    const struct search search = search_of(&sample, (struct grid){1, {penalty_axis}});
    struct tuning tuning = tuned(&search);

    ck_assert_uint_eq(tuning.count, 2);
    for (size_t i = 0; i < tuning.count; i++) {
        const struct trial *trial = &tuning.trials[i];
        double sum = 0;
        double squares = 0;

        for (size_t fold = 0; fold < FOLDS; fold++) {
            const double loss = fold_loss(&sample, &trial->options, fold);

            sum += loss;
            squares += loss * loss;
        }
        ck_assert_double_eq_tol(trial->loss.mean, sum / FOLDS, 1e-6);
        ck_assert_double_eq_tol(trial->loss.spread,
                                sqrt((squares - sum * sum / FOLDS) / (FOLDS - 1)), 1e-5);
        ck_assert_double_le(tuning.trials[tuning.best].loss.mean, trial->loss.mean);
    }
    drove_tuning_free(&tuning);
    free_sample(&sample);
}
END_TEST

struct outcome {
    struct estimate losses[6];
    void *model;
    size_t size;
};

static struct outcome tune_with(const char *options)
{
    struct outcome outcome;
    struct sample sample;
    struct predictor predictor;
    drove_error error;

    make_sample(&sample, sparse_shape(300, 3), options);

    const struct search search = search_of(&sample, (struct grid){2, {penalty_axis, batch_axis}});
    struct tuning tuning = tuned(&search);

    for (size_t i = 0; i < COUNT_OF(outcome.losses); i++) {
        outcome.losses[i] = tuning.trials[i].loss;
    }
    assert_succeeds(drove_refit(&search, &tuning, &predictor, &error), error);
    assert_succeeds(drove_predictor_encode(&predictor, &outcome.model, &outcome.size, &error),
                    error);
    drove_predictor_free(&predictor);
    drove_tuning_free(&tuning);
    free_sample(&sample);
    return outcome;
}

static const char *const teams[] = {"epochs=2 threads=2", "epochs=2 threads=3",
                                    "epochs=2 threads=7", "epochs=2 threads=64"};

START_TEST(results_and_model_do_not_depend_on_the_team)
{
    const struct outcome alone = tune_with("epochs=2 threads=1");
    const struct outcome together = tune_with(teams[_i]);

    ck_assert_mem_eq(alone.losses, together.losses, sizeof alone.losses);
    ck_assert_uint_eq(alone.size, together.size);
    ck_assert_mem_eq(alone.model, together.model, alone.size);
    free(alone.model);
    free(together.model);
}
END_TEST

static size_t passes_in(const struct tuning *tuning)
{
    size_t passes = 0;

    for (size_t i = 0; i < tuning->count; i++) {
        passes += tuning->trials[i].passes;
    }
    return passes;
}

/* Naming the optimiser makes every run start from zero. */
START_TEST(warm_starts_reach_the_same_optima_in_fewer_passes)
{
    static const char *const values[] = {"1e-3", "2e-3", "8e-3", "4e-3"};
    const struct grid grids[] = {{0}, {1, {{"l2", 4, values}}}, {1, {{"l1", 4, values}}}};
    struct planted_shape shape = dense_shape(200, 2);
    struct sample samples[2];
    struct tuning tunings[2];

    shape.noise = 1;
    for (size_t i = 0; i < 2; i++) {
        make_sample(&samples[i], shape, i == 0 ? "threads=2" : "threads=2 optimizer=lbfgs");

        const struct search search = search_of(&samples[i], grids[_i]);

        tunings[i] = tuned(&search);
    }

    ck_assert_uint_eq(tunings[0].count, tunings[1].count);
    for (size_t i = 0; i < tunings[0].count; i++) {
        ck_assert_double_eq_tol(tunings[0].trials[i].loss.mean, tunings[1].trials[i].loss.mean,
                                1e-4);
    }
    ck_assert_uint_lt(passes_in(&tunings[0]), passes_in(&tunings[1]));
    for (size_t i = 0; i < 2; i++) {
        drove_tuning_free(&tunings[i]);
        free_sample(&samples[i]);
    }
}
END_TEST

static struct estimate best_on_paths(const char *options, size_t folds)
{
    struct sample sample;

    make_sample(&sample, sparse_shape(150, 2), options);

    struct search search = search_of(&sample, (struct grid){0});

    search.validation.folds = folds;

    struct tuning tuning = tuned(&search);
    const struct estimate loss = tuning.trials[tuning.best].loss;

    drove_tuning_free(&tuning);
    free_sample(&sample);
    return loss;
}

START_TEST(paths_do_not_depend_on_the_team)
{
    static const char *const sizes[] = {"threads=3", "threads=7", "threads=64"};

    ck_assert(best_on_paths("threads=1", FOLDS).mean == best_on_paths(sizes[_i], FOLDS).mean);
    ck_assert(best_on_paths("holdout=0.3 threads=1", 1).mean ==
              best_on_paths("holdout=0.3 threads=3", 1).mean);
}
END_TEST

START_TEST(a_diverged_trial_is_a_row_unless_all_are)
{
    static const char *const rates[] = {"1000", "100", "0.01"};
    struct sample sample;
    drove_error error;

    make_sample(&sample, dense_shape(200, 0), "optimizer=sgd epochs=5");

    struct search search = search_of(&sample, (struct grid){1, {{"lr", 3, rates}}});
    struct tuning tuning = tuned(&search);

    ck_assert_int_eq(tuning.trials[0].outcome.status, DROVE_DIVERGED);
    ck_assert_double_nan(tuning.trials[0].loss.mean);
    ck_assert_uint_eq(tuning.best, 2);
    drove_tuning_free(&tuning);

    search.grid.axes[0].count = 2;
    ck_assert(!drove_tune(&search, &tuning, &error));
    ck_assert_int_eq(error.status, DROVE_DIVERGED);
    drove_tuning_free(&tuning);
    free_sample(&sample);
}
END_TEST

START_TEST(the_default_search_brackets_the_best_penalty_closely)
{
    struct planted_shape shape = sparse_shape(200, 2);
    struct sample sample;

    shape.noise = 1; /* enough to overfit */
    make_sample(&sample, shape, "epochs=20");

    const struct search search = search_of(&sample, (struct grid){0});
    struct tuning tuning = tuned(&search);

    ck_assert(tuning.best > 0 && tuning.best + 1 < tuning.count);

    const struct trial *best = &tuning.trials[tuning.best];

    for (size_t i = 0; i < tuning.count; i++) {
        ck_assert_double_le(best->loss.mean, tuning.trials[i].loss.mean);
    }
    ck_assert_double_lt(best[1].options.train.objective.l2,
                        2 * best[-1].options.train.objective.l2);
    drove_tuning_free(&tuning);
    free_sample(&sample);
}
END_TEST

START_TEST(the_default_search_stops_where_the_penalty_no_longer_matters)
{
    struct planted_shape shape = dense_shape(300, 2);
    struct sample sample;

    shape.noise = 0;
    make_sample(&sample, shape, "epochs=1 lr=0.01");

    const struct search search = search_of(&sample, (struct grid){0});
    struct tuning tuning = tuned(&search);

    ck_assert_uint_eq(tuning.best, 0);
    ck_assert_uint_lt(tuning.count, 9);
    drove_tuning_free(&tuning);
    free_sample(&sample);
}
END_TEST

START_TEST(random_trials_fill_a_range_and_never_repeat_a_choice)
{
    struct sample sample;
    size_t below_the_middle = 0;

    make_sample(&sample, sparse_shape(60, 2), "epochs=1");

    struct search search = search_of(&sample, (struct grid){1, {penalty_axis}});

    search.random_trials = 40;

    struct tuning tuning = tuned(&search);

    ck_assert_uint_eq(tuning.count, 40);
    for (size_t i = 0; i < tuning.count; i++) {
        const double penalty = tuning.trials[i].options.train.objective.l2;

        ck_assert(penalty >= 1e-3 && penalty <= 1e-1);
        below_the_middle += penalty < 1e-2;
    }
    ck_assert(below_the_middle > 10 && below_the_middle < 30);
    drove_tuning_free(&tuning);

    search.grid.axes[0] = batch_axis;
    search.random_trials = 2;
    tuning = tuned(&search);
    ck_assert_uint_eq(tuning.count, 2);
    ck_assert_uint_ne(tuning.trials[0].options.train.steps.batch,
                      tuning.trials[1].options.train.steps.batch);
    drove_tuning_free(&tuning);
    free_sample(&sample);
}
END_TEST

TCase *tune_tests(void)
{
    TCase *tests = tcase_create("tune");

    tcase_add_test(tests, a_trial_is_the_mean_and_spread_of_separate_runs);
    tcase_add_loop_test(tests, results_and_model_do_not_depend_on_the_team, 0, COUNT_OF(teams));
    tcase_add_loop_test(tests, warm_starts_reach_the_same_optima_in_fewer_passes, 0, 3);
    tcase_add_loop_test(tests, paths_do_not_depend_on_the_team, 0, 3);
    tcase_add_test(tests, a_diverged_trial_is_a_row_unless_all_are);
    tcase_add_test(tests, the_default_search_brackets_the_best_penalty_closely);
    tcase_add_test(tests, the_default_search_stops_where_the_penalty_no_longer_matters);
    tcase_add_test(tests, random_trials_fill_a_range_and_never_repeat_a_choice);
    return tests;
}
