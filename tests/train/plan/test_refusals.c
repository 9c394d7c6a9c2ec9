/* Options that cannot go together are refused, and those that do nothing are named. */
#include "support/training.h"

struct trial {
    struct data_shape shape;
    const char *options;
    const char *message;
};

#define CLASSES                            \
    {                                      \
        LAYOUT_SPARSE, 40, 6, .classes = 2 \
    }
#define VALUES                          \
    {                                   \
        LAYOUT_DENSE, 40, .features = 6 \
    }
#define RATINGS                         \
    {                                   \
        LAYOUT_PAIRS, 40, .features = 6 \
    }

static const struct trial refusals[] = {
    {CLASSES, "--patience 2", "--patience needs something to watch"},
    {VALUES, "--class-weight balanced", "--class-weight needs classes"},
    {CLASSES, "--model mlp --precondition", "needs a linear model"},
    {CLASSES, "--optimizer adam --precondition", "needs sgd, momentum or nesterov"},
    {CLASSES, "--mode hogwild --hot 4 --l1 0.1", "use --hot 0"},
    {CLASSES, "--mode local --elastic 1.5", "--elastic is at most 1"},
    {CLASSES, "--dropout 0.1", "need hidden layers"},
    {CLASSES, "--precision bfloat16", "needs hidden layers"},
    {CLASSES, "--hidden 4 --precision bfloat16 --optimizer lbfgs", "needs float32's gradients"},
    {CLASSES, "--model svm --batch-norm", "need hidden layers"},
    {CLASSES, "--hidden 4 --batch-norm --batch 1", "one row has no variance"},
    {CLASSES, "--hidden 4 --batch-norm --reduce clause", "needs --reduce ordered"},
    {CLASSES, "--hidden 4 --dropout 0.1 --optimizer lbfgs", "no fixed objective"},
    {CLASSES, "--weight-decay 0.1 --tolerance 0.01", "no fixed objective"},
    {VALUES, "--model pca --weight-decay 0.1", "pca takes no"},
    {VALUES, "--model pca --mode hogwild", "pca needs --mode sync"},
    {VALUES, "--model pca --l2 0.1", "pca takes no --l2"},
    {VALUES, "--model pca --average", "pca takes no --average"},
    {VALUES, "--model pca --rank 7", "at most 6"},
    {VALUES, "--model svm", "needs classes"},
    {CLASSES, "--model linear", "needs numbers"},
    {VALUES, "--model mf", "needs rows of user, item and rating"},
    {RATINGS, "--model linear", "cannot learn from"},
    {VALUES, "--holdout 0.001", "no rows to validate on"},
    {VALUES, "--holdout 0.999", "no rows to train on"},
};

static const struct trial idle_options[] = {
    {CLASSES, "--model svm --hidden 4", "--hidden is for"},
    {CLASSES, "--model svm --activation tanh", "--activation is for"},
    {CLASSES, "--model svm --rank 4", "--rank is for"},
    {CLASSES, "--optimizer adagrad --momentum 0.5", "--momentum is for"},
    {CLASSES, "--mode hogwild --reduce clause", "--reduce is for"},
    {CLASSES, "--mode locked --hot 4", "--hot is for"},
    {CLASSES, "--period 4", "--period is for"},
    {CLASSES, "--mode hogwild --elastic 0.5", "--elastic is for"},
};

static const struct trial other_models[] = {
    {VALUES, "--model linear", "--model differs"},
    {VALUES, "--hidden 4,4", "--hidden differs"},
    {VALUES, "--activation tanh", "--activation differs"},
    {VALUES, "--batch-norm", "cannot start from a saved model"},
    {RATINGS, "--rank 3", "--rank differs"},
};

static struct job job_for(const struct trial *trial)
{
    return job_of(generate(trial->shape), "--epochs 1 %s", trial->options);
}

START_TEST(a_conflict_is_refused_with_the_reason)
{
    assert_refused(job_for(&refusals[_i]), DROVE_BAD_OPTION, refusals[_i].message);
}

START_TEST(an_idle_option_gets_one_warning)
{
    const struct outcome *outcome = fit(job_for(&idle_options[_i]));

    assert_contains(outcome->warnings.text, idle_options[_i].message);
    ck_assert_uint_eq(outcome->warnings.count, 1);
}

START_TEST(a_warm_start_cannot_change_the_model)
{
    struct job job = job_for(&other_models[_i]);
    const bool rates = other_models[_i].shape.layout == LAYOUT_PAIRS;

    job.start =
        &train(job.training.data, "--epochs 1 %s", rates ? "--rank 2" : "--model mlp --hidden 4")
             ->predictor;
    assert_refused(job, DROVE_BAD_OPTION, other_models[_i].message);
}

START_TEST(a_warm_start_warns_only_of_a_scaling_other_than_its_own)
{
    struct job job = job_of(generate((struct data_shape)VALUES), "--epochs 1 --scale maxabs");

    job.start = &fit(job)->predictor;
    ck_assert_uint_eq(fit(job)->warnings.count, 0);
    job.settings.objective.scale = SCALE_NONE;
    assert_contains(fit(job)->warnings.text, "--scale gives way");
}

START_TEST(a_momentum_alone_chooses_an_optimizer_that_has_one)
{
    const struct outcome *outcome =
        train(generate((struct data_shape)CLASSES), "--epochs 1 --momentum 0.5");

    ck_assert(outcome->report.settings.steps.optimizer->uses_momentum);
    ck_assert_uint_eq(outcome->warnings.count, 0);
}

START_TEST(data_with_nothing_to_learn_is_refused)
{
    assert_refused(job_of(generate((struct data_shape){LAYOUT_DENSE, 0, .features = 3}), PLAIN),
                   DROVE_BAD_INPUT, "no rows");
    assert_refused(job_of(generate((struct data_shape){LAYOUT_DENSE, 9, 3, .classes = 1}), PLAIN),
                   DROVE_BAD_INPUT, "two classes");
}

/* Rows that hold only a label still have an intercept to fit, as have features that never vary. */
START_TEST(degenerate_rows_train_in_every_mode)
{
    const enum layout layout = _i % 2 == 0 ? LAYOUT_SPARSE : LAYOUT_DENSE;
    struct dataset *data = generate((struct data_shape){layout, 50, .features = _i / 2});

    multiply_features(data, 0);
    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.targets[row] = row % 2 == 0 ? 7.1F : 6.9F;
    }
    for (size_t i = 0; drove_modes[i] != NULL; i++) {
        for (int hidden = 0; hidden <= 1; hidden++) {
            const struct outcome *outcome =
                train(data, "--epochs 3 --threads 3 --mode %s %s", drove_modes[i]->name,
                      hidden ? "--model mlp --hidden 3" : "");

            assert_near(outcome->report.objective, 0.1 * 0.1 / 2, 1e-3);
        }
    }
}

TCase *refusal_tests(void)
{
    TCase *tests = tcase_create("refusals");

    tcase_add_loop_test(tests, a_conflict_is_refused_with_the_reason, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, an_idle_option_gets_one_warning, 0, COUNT_OF(idle_options));
    tcase_add_loop_test(tests, a_warm_start_cannot_change_the_model, 0, COUNT_OF(other_models));
    tcase_add_test(tests, a_warm_start_warns_only_of_a_scaling_other_than_its_own);
    tcase_add_test(tests, a_momentum_alone_chooses_an_optimizer_that_has_one);
    tcase_add_test(tests, data_with_nothing_to_learn_is_refused);
    tcase_add_loop_test(tests, degenerate_rows_train_in_every_mode, 0, 4);
    return tests;
}
