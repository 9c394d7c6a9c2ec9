#include "base/random.h"
#include "study/inspect/gradient_check.h"
#include "study/samples.h"

#include <math.h>

enum flaw {
    SOUND,
    TWO_PERCENT_OFF,
    ONE_WEIGHT_FORGOTTEN,
    OVERWRITES_THE_SUM,
    NOT_A_NUMBER,
    RIGHT_ONLY_AT_ZERO,
    FLAW_COUNT,
};

struct own_model {
    size_t parameters;
    double feature_size;
    enum flaw flaw;
};

#define FLAWED_WEIGHT 3

/* The squared hinge of a linear score, plus its absolute value, which has a kink. */
static double own_gradient(void *context, const float *weights, const uint32_t *rows, size_t count,
                           float *sums)
{
    const struct own_model *own = context;
    double loss = 0;

    for (size_t r = 0; r < count; r++) {
        float score = 0;

        for (size_t j = 0; j < own->parameters; j++) {
            score += weights[j] * (float)(own->feature_size * (random_uniform(rows[r], j) - 0.5));
        }

        const float shortfall = fmaxf(1 - score, 0);
        const float slope =
            own->flaw == RIGHT_ONLY_AT_ZERO ? -2 : -2 * shortfall + copysignf(1, score);

        loss += shortfall * shortfall + fabsf(score);
        for (size_t j = 0; j < own->parameters; j++) {
            const float term =
                slope * (float)(own->feature_size * (random_uniform(rows[r], j) - 0.5));

            sums[j] = own->flaw == OVERWRITES_THE_SUM ? 0 : sums[j];
            sums[j] += own->flaw == TWO_PERCENT_OFF ? 1.02F * term : term;
        }
    }
    if (own->flaw == ONE_WEIGHT_FORGOTTEN || own->flaw == NOT_A_NUMBER) {
        sums[FLAWED_WEIGHT] = own->flaw == NOT_A_NUMBER ? NAN : 0;
    }
    return loss;
}

static drove_status check_own(struct own_model own, double *difference, drove_error *error)
{
    drove_data *data = NULL;
    drove_trainer *trainer = NULL;

    ck_assert_int_eq(
        drove_data_from_function(&data, 100, own.parameters, NULL, own_gradient, &own, error),
        DROVE_OK);
    ck_assert_int_eq(drove_trainer_new(&trainer, NULL, error), DROVE_OK);

    const drove_status status = drove_trainer_check_gradient(trainer, data, difference, error);

    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
    return status;
}

static const struct own_model sound_models[] = {
    {1, 1, SOUND}, {10, 1, SOUND}, {10, 1e-3, SOUND}, {10, 1e6, SOUND}, {1000, 1, SOUND},
};

START_TEST(a_right_gradient_passes_at_any_scale)
{
    drove_error error;
    double difference = NAN;

    assert_succeeds(check_own(sound_models[_i], &difference, &error) == DROVE_OK, error);
    ck_assert_double_lt(difference, GRADIENT_TOLERANCE / 2);
}
END_TEST

START_TEST(a_wrong_gradient_is_caught)
{
    const enum flaw flaw = 1 + _i % (FLAW_COUNT - 1);
    const struct own_model own = sound_models[1 + _i / (FLAW_COUNT - 1)];
    drove_error error;
    double difference = 0;

    ck_assert_int_eq(
        check_own((struct own_model){own.parameters, own.feature_size, flaw}, &difference, &error),
        DROVE_BAD_INPUT);
    ck_assert_double_gt(difference, GRADIENT_TOLERANCE);
    assert_contains(error.message, "is wrong");
}
END_TEST

START_TEST(the_message_names_the_wrong_weight)
{
    drove_error error;

    check_own((struct own_model){10, 1, ONE_WEIGHT_FORGOTTEN}, NULL, &error);
    assert_contains(error.message, "weights[3..3]");
}
END_TEST

static const struct {
    enum planted_kind kind;
    size_t classes;
    const char *options;
} built_in[] = {
    {PLANTED_SPARSE, 2, "model=logistic"},
    {PLANTED_SPARSE, 4, "model=svm"},
    {PLANTED_SPARSE, 2, "model=mlp hidden=16"},
    {PLANTED_DENSE, 3, "model=logistic class-weight=balanced"},
    {PLANTED_DENSE, 2, "model=svm"},
    {PLANTED_DENSE, 0, "model=linear"},
    {PLANTED_DENSE, 3, "model=mlp hidden=32,16"},
    {PLANTED_DENSE, 0, "model=mlp hidden=8 activation=tanh"},
    {PLANTED_DENSE, 3, "model=mlp hidden=8 activation=gelu batch-norm=true dropout=0.2"},
    {PLANTED_DENSE, 0, "model=pca rank=3"},
    {PLANTED_RATINGS, 0, "model=mf rank=4"},
};

START_TEST(every_built_in_model_passes_with_any_seed)
{
    const size_t classes = built_in[_i].classes;
    const struct planted_shape shapes[] = {sparse_shape(200, classes), dense_shape(200, classes),
                                           ratings_shape(200)};
    struct sample sample;
    drove_error error;

    make_sample(&sample, shapes[built_in[_i].kind], built_in[_i].options);
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct problem problem = {0};
        struct gradient_check check;

        sample.inputs.job.settings.steps.seed = seed;
        assert_succeeds(drove_problem_prepare(&problem, &sample.inputs.job, &error), error);
        assert_succeeds(drove_check_gradient(&problem, &check, &error), error);
        ck_assert_msg(check.passed, "%s: %g against %g", check.tensor, check.analytic,
                      check.numeric);
        ck_assert_uint_gt(check.compared, check.undecided);
        drove_problem_free(&problem);
    }
    free_sample(&sample);
}
END_TEST

TCase *gradient_check_tests(void)
{
    TCase *tests = tcase_create("gradient_check");

    tcase_add_loop_test(tests, a_right_gradient_passes_at_any_scale, 0, COUNT_OF(sound_models));
    tcase_add_loop_test(tests, a_wrong_gradient_is_caught, 0,
                        (COUNT_OF(sound_models) - 1) * (FLAW_COUNT - 1));
    tcase_add_test(tests, the_message_names_the_wrong_weight);
    tcase_add_loop_test(tests, every_built_in_model_passes_with_any_seed, 0, COUNT_OF(built_in));
    return tests;
}
