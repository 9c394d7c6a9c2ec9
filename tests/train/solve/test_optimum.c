/* On problems that are made to be awkward, the solver arrives, and its gap is true. */
#include "base/random.h"
#include "support/training.h"
#include "train/solve/peer.h"

#include <math.h>

/* Empty columns change no optimum, but so many of them call for the methods of wide data. */
#define WIDE_FEATURES 2101

#define PROBLEMS 48
#define PROBLEMS_OF_OTHER_LOSSES 30

enum trouble {
    WILD_SCALES,
    OFFSETS,
    COLLINEAR,
    OUTLIER,
    RARE_CLASS,
    UNEVEN_WEIGHTS,
    FEW_ROWS,
    TROUBLE_COUNT,
};

static bool has_trouble(uint64_t key, enum trouble trouble)
{
    return random_below(key, trouble, 3) == 0;
}

static void distort_column(struct dataset *data, size_t j, uint64_t key)
{
    const size_t features = data->schema.features;
    const uint64_t own_key = random_bits(key, 100 + j);
    const double scale =
        has_trouble(key, WILD_SCALES) ? pow(10, 12 * random_uniform(own_key, 0) - 6) : 1;
    const double offset = has_trouble(key, OFFSETS) ? pow(10, 3 * random_uniform(own_key, 1)) : 0;

    for (size_t i = 0; i < data->rows.count; i++) {
        float *value = &data->rows.values[i * features + j];
        const double mixed = has_trouble(key, COLLINEAR) && j % 2 == 0 && j + 1 < features
                                 ? value[1] + (j > 0 ? 0.01 * *value : 0)
                                 : *value;

        *value = (float)((mixed + offset) * scale);
    }
}

static struct dataset *awkward_rows(uint64_t key, size_t classes)
{
    const bool is_short = has_trouble(key, FEW_ROWS);
    struct dataset *data = generate(
        (struct data_shape){LAYOUT_DENSE, is_short ? 8 : 60, is_short ? 11 : 5, classes, .noise = 1,
                            .weighted = has_trouble(key, UNEVEN_WEIGHTS), .seed = key});
    struct rows *rows = &data->rows;

    for (size_t j = 0; j < data->schema.features; j++) {
        distort_column(data, j, key);
    }
    rows->values[1] *= has_trouble(key, OUTLIER) ? 1e4F : 1;

    for (size_t i = 0; i < rows->count; i++) {
        if (i < classes || (has_trouble(key, RARE_CLASS) && classes > 0 && rows->targets[i] == 0)) {
            rows->targets[i] = i < classes ? (float)i : 1;
        }
        if (rows->weights != NULL) {
            rows->weights[i] = (float)exp2(floor(13 * random_uniform(key, 200 + i)));
        }
    }
    return data;
}

static struct dataset *widened(const struct dataset *dense)
{
    const size_t features = dense->schema.features;
    struct dataset *data = lasting(1, sizeof *data);

    *data = *dense;
    data->schema.features = WIDE_FEATURES;
    data->rows.layout = LAYOUT_SPARSE;
    data->rows.starts = lasting(dense->rows.count + 1, sizeof(uint64_t));
    data->rows.columns = lasting(dense->rows.count * features, sizeof(uint32_t));
    for (size_t i = 0; i < dense->rows.count * features; i++) {
        data->rows.columns[i] = (uint32_t)(i % features);
        data->rows.starts[i / features + 1] = i + 1;
    }
    return data;
}

static struct peer_problem problem_of(int number)
{
    static const struct {
        enum peer_loss loss;
        size_t classes;
    } kinds[] = {{PEER_CROSS_ENTROPY, 2}, {PEER_CROSS_ENTROPY, 3}, {PEER_HINGE, 2},
                 {PEER_HINGE, 3},         {PEER_SQUARED, 0},       {PEER_CROSS_ENTROPY, 2},
                 {PEER_SQUARED_HINGE, 2}, {PEER_SQUARED_HINGE, 3}, {PEER_HUBER, 0},
                 {PEER_QUANTILE, 0},      {PEER_POISSON, 0}};
    const uint64_t key = random_key((uint64_t)number, FOR_SAMPLES, 0);
    const size_t kind = (size_t)(number < PROBLEMS ? number % 6 : 6 + number % 5);
    const size_t penalties = random_below(key, 10, 4);
    struct dataset *data = awkward_rows(key, kinds[kind].classes);

    for (size_t i = 0; kinds[kind].loss == PEER_POISSON && i < data->rows.count; i++) {
        data->rows.targets[i] = floorf(expf(data->rows.targets[i]));
    }
    return (struct peer_problem){
        .data = data,
        .loss = kinds[kind].loss,
        .balances_classes = kinds[kind].classes > 0 && random_below(key, 11, 4) == 0,
        .l2 = penalties != 0 ? pow(10, -1 - 3 * random_uniform(key, 12)) : 0,
        .l1 = penalties < 2 ? pow(10, -1 - 2 * random_uniform(key, 13)) : 0,
    };
}

static const struct outcome *solve(const struct peer_problem *problem, const struct dataset *data,
                                   const char *options)
{
    static const char *const losses[] = {
        [PEER_CROSS_ENTROPY] = "--model logistic",
        [PEER_HINGE] = "--model svm",
        [PEER_SQUARED] = "--model linear",
        [PEER_SQUARED_HINGE] = "--loss squared-hinge",
        [PEER_HUBER] = "--loss huber",
        [PEER_QUANTILE] = "--quantile 0.8",
        [PEER_POISSON] = "--loss poisson",
    };
    struct job job = job_of(data, "--scale none %s --l2 %.17g --l1 %.17g --class-weight %s %s",
                            losses[problem->loss], problem->l2, problem->l1,
                            problem->balances_classes ? "balanced" : "none", options);

    job.wants_gap = true;
    return fit(job);
}

static double *weights_of(const struct peer_problem *problem, const struct outcome *outcome)
{
    const struct model *model = &outcome->predictor.model;
    const size_t count = problem->data->schema.features * model->outputs;
    double *weights = lasting(MOST_PEER_WEIGHTS, sizeof *weights);

    for (size_t i = 0; i < count + model->outputs; i++) {
        weights[i] = i < count
                         ? model->parameters[feature_tensor(model)->offset + i]
                         : model->parameters[drove_model_tensor(model, "bias")->offset + i - count];
    }
    return weights;
}

/* Rows' weights are floats inside the trainer, which changes the objective in its eighth digit. */
static void assert_true_gap(const struct peer_problem *problem, const struct outcome *outcome,
                            double optimum)
{
    const double objective = peer_objective(problem, weights_of(problem, outcome));
    const double slack =
        problem->data->rows.weights != NULL || problem->balances_classes ? 3e-7 : 1e-9;

    ck_assert_msg(!(objective / optimum - 1 > outcome->report.gap + slack),
                  "the gap is %g, but the objective %.10g is %g above the peer's",
                  outcome->report.gap, objective, objective / optimum - 1);
}

static void assert_arrives(const struct peer_problem *problem, const struct outcome *outcome,
                           double optimum)
{
    const struct report *report = &outcome->report;

    assert_true_gap(problem, outcome, optimum);
    ck_assert_msg(report->converged && report->gap <= 1e-3,
                  "after %zu passes the gap is %g, and the objective %g is %g above the peer's",
                  report->passes, report->gap, report->objective, report->objective / optimum - 1);
    assert_near(report->objective / peer_objective(problem, weights_of(problem, outcome)), 1, 1e-6);

    /* A peer that fell short would pass any gap. */
    ck_assert_double_le(optimum, report->objective * (1 + 1e-5));
}

START_TEST(the_gap_is_within_the_tolerance_and_never_below_the_truth)
{
    const struct peer_problem problem = problem_of(_i);
    double weights[MOST_PEER_WEIGHTS];

    peer_solve(&problem, weights);

    const double optimum = peer_objective(&problem, weights);

    assert_arrives(&problem, solve(&problem, problem.data, ""), optimum);
    assert_arrives(&problem, solve(&problem, widened(problem.data), ""), optimum);
    assert_true_gap(&problem, solve(&problem, problem.data, "--optimizer lbfgs --epochs 1"),
                    optimum);
}
END_TEST

static struct peer_problem plain_problem(int number, size_t rows)
{
    static const size_t classes[] = {2, 3, 2, 0};
    static const enum peer_loss losses[] = {PEER_CROSS_ENTROPY, PEER_CROSS_ENTROPY, PEER_HINGE,
                                            PEER_SQUARED};

    return (struct peer_problem){
        .data =
            generate((struct data_shape){LAYOUT_DENSE, rows, 6, classes[number % 4], .noise = 1}),
        .loss = losses[number % 4],
        .l2 = 0.003,
        .l1 = number >= 4 ? 0.02 : 0,
    };
}

START_TEST(few_coefficients_agree_with_the_peer_to_three_digits)
{
    const struct peer_problem problem = plain_problem(_i, 150);
    const double *found = weights_of(&problem, solve(&problem, problem.data, ""));
    double weights[MOST_PEER_WEIGHTS];

    peer_solve(&problem, weights);
    for (size_t i = 0; i < 6 * peer_outputs(&problem); i++) {
        assert_near(found[i], weights[i], 5e-4 * fabs(weights[i]) + 1e-6);
        ck_assert_int_eq(found[i] == 0, fabs(weights[i]) < 1e-8);
    }
}
END_TEST

START_TEST(an_sgd_experiment_reports_a_true_gap)
{
    const struct peer_problem problem = plain_problem(_i, 100);
    double weights[MOST_PEER_WEIGHTS];

    peer_solve(&problem, weights);
    for (int epochs = 0; epochs < 2; epochs++) {
        const struct outcome *outcome =
            solve(&problem, problem.data, epochs == 0 ? "--epochs 1 --lr 0.01" : "--epochs 30");

        ck_assert_uint_eq(outcome->report.passes, 0);
        ck_assert_double_gt(outcome->report.gap, 0);
        assert_true_gap(&problem, outcome, peer_objective(&problem, weights));
    }
}
END_TEST

START_TEST(without_a_penalty_it_arrives_and_claims_no_gap)
{
    struct peer_problem problem = plain_problem(_i, 150);
    double weights[MOST_PEER_WEIGHTS];

    problem.l2 = 0;
    problem.data->rows.values[0] = 1e6F;
    peer_solve(&problem, weights);

    const struct report *report = &solve(&problem, problem.data, "")->report;

    ck_assert(report->converged);
    ck_assert_double_nan(report->gap);
    assert_near(report->objective / peer_objective(&problem, weights), 1, 1e-5);
}
END_TEST

START_TEST(a_class_with_no_rows_does_not_spoil_the_proof)
{
    struct dataset *data = generate((struct data_shape){LAYOUT_DENSE, 100, 4, 4, .noise = 1});

    for (size_t i = 0; i < data->rows.count; i++) {
        data->rows.targets[i] = fmaxf(data->rows.targets[i], 1);
    }
    ck_assert_double_le(train(data, "--model logistic")->report.gap, 1e-3);
    ck_assert_double_le(train(data, "--model svm")->report.gap, 1e-3);
}
END_TEST

TCase *optimum_tests(void)
{
    TCase *tests = tcase_create("optimum");

    tcase_add_loop_test(tests, the_gap_is_within_the_tolerance_and_never_below_the_truth, 0,
                        PROBLEMS + PROBLEMS_OF_OTHER_LOSSES);
    tcase_add_loop_test(tests, few_coefficients_agree_with_the_peer_to_three_digits, 0, 8);
    tcase_add_loop_test(tests, an_sgd_experiment_reports_a_true_gap, 0, 8);
    tcase_add_loop_test(tests, without_a_penalty_it_arrives_and_claims_no_gap, 0, 4);
    tcase_add_test(tests, a_class_with_no_rows_does_not_spoil_the_proof);
    return tests;
}
