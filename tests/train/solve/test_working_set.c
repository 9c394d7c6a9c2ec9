/* L1 on sparse rows that are wide and long enough for a working set. */
#include "base/random.h"
#include "support/training.h"

#include <math.h>

#define ROW_ENTRIES ((size_t)97)
#define ROWS_PER_RANK ((size_t)7200)
#define STRETCH ((size_t)100)
#define FEATURES (ROW_ENTRIES * STRETCH)

/* Passes over all the features would take more than this. */
#define FEW_PASSES 5

#define LASSO "--scale none --l2 0 --l1 0.002 "

/* A row has one feature from each stretch of columns, and most often one of its first. The targets
 * follow the first feature of every fourth stretch. */
static struct dataset *wide_rows(size_t count, size_t classes)
{
    struct dataset *data =
        generate((struct data_shape){LAYOUT_SPARSE, 1, FEATURES, classes, .noise = 0});
    struct rows *rows = &data->rows;

    rows->count = count;
    rows->starts = lasting(count + 1, sizeof *rows->starts);
    rows->columns = lasting(count * ROW_ENTRIES, sizeof *rows->columns);
    rows->values = lasting(count * ROW_ENTRIES, sizeof *rows->values);
    rows->targets = lasting(count, sizeof *rows->targets);
    for (size_t row = 0; row < count; row++) {
        double score = random_uniform(1, row) - 0.5;

        for (size_t i = 0, at = row * ROW_ENTRIES; i < ROW_ENTRIES; i++, at++) {
            const size_t place = (size_t)(STRETCH * pow(random_uniform(2, at), 4));

            rows->columns[at] = (uint32_t)(i * STRETCH + place);
            rows->values[at] = (float)(0.5 + random_uniform(3, at));
            score += place == 0 && i % 4 == 0 ? cos((double)i) * rows->values[at] : 0;
        }
        rows->starts[row + 1] = (row + 1) * ROW_ENTRIES;
        rows->targets[row] =
            (float)(classes > 0 ? (score > 0) + (classes > 2 && score > 1) : score);
    }
    return data;
}

/* Replaces a row's scores by the loss's derivatives. */
static void differentiate(size_t classes, float target, double *scores)
{
    double total = 0;

    if (classes <= 2) {
        scores[0] = (classes == 2 ? 1 / (1 + exp(-scores[0])) : scores[0]) - target;
        return;
    }
    for (size_t k = 0; k < classes; k++) {
        total += exp(scores[k]);
    }
    for (size_t k = 0; k < classes; k++) {
        scores[k] = exp(scores[k]) / total - (k == (size_t)target);
    }
}

static double *gradient_of(const struct dataset *data, size_t outputs, const double *weights)
{
    const struct rows *rows = &data->rows;
    double *gradient = lasting(FEATURES * outputs, sizeof *gradient);

    for (size_t row = 0; row < rows->count; row++) {
        double scores[3] = {0};

        for (size_t k = 0; k < outputs; k++) {
            scores[k] = weights[FEATURES * outputs + k];
            for (size_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
                scores[k] += rows->values[at] * weights[rows->columns[at] * outputs + k];
            }
        }
        differentiate(data->schema.classes.count, rows->targets[row], scores);
        for (size_t k = 0; k < outputs; k++) {
            for (size_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
                gradient[rows->columns[at] * outputs + k] +=
                    rows->values[at] * scores[k] / (double)rows->count;
            }
        }
    }
    return gradient;
}

/* At the optimum the gradient is -l1 times the sign of each weight, and no steeper at a zero.
 * Returns how many weights are not zero. */
static size_t assert_optimal(const struct dataset *data, const struct outcome *outcome)
{
    const size_t outputs = outcome->predictor.model.outputs;
    const double l1 = outcome->report.settings.objective.l1;
    const double *weights = linear_weights(outcome);
    const double *gradient = gradient_of(data, outputs, weights);
    double worst = 0;
    size_t support = 0;

    for (size_t j = 0; j < FEATURES * outputs; j++) {
        const double excess =
            weights[j] != 0 ? fabs(gradient[j] + copysign(l1, weights[j])) : fabs(gradient[j]) - l1;

        worst = fmax(worst, excess / l1);
        support += weights[j] != 0;
    }
    ck_assert(outcome->report.converged);
    ck_assert_double_le(worst, 0.01);
    return support;
}

START_TEST(a_few_passes_reach_the_optimum_of_all_the_features)
{
    static const size_t classes[] = {0, 2, 3};
    const struct dataset *data = wide_rows(ROWS_PER_RANK, classes[_i]);
    const struct outcome *outcome = train(data, LASSO "--tolerance 1e-4");

    ck_assert_uint_gt(assert_optimal(data, outcome), 20);
    ck_assert_uint_le(outcome->report.passes, FEW_PASSES);
}
END_TEST

START_TEST(more_weights_than_a_set_holds_are_found_as_well)
{
    const struct dataset *data = wide_rows(ROWS_PER_RANK, 0);

    ck_assert_uint_gt(assert_optimal(data, train(data, LASSO "--l1 4e-4")), FEATURES / 16);
}
END_TEST

/* More columns than a set holds have the steepest gradient, and the very same one. */
START_TEST(repeated_columns_do_not_leave_the_passes_with_an_empty_set)
{
    struct dataset *data = wide_rows(ROWS_PER_RANK, 0);

    for (size_t at = 0; at < 8 * ROW_ENTRIES; at++) {
        data->rows.columns[at] = (uint32_t)(at % ROW_ENTRIES * STRETCH + 90 + at / ROW_ENTRIES);
        data->rows.values[at] = 1;
        data->rows.targets[at / ROW_ENTRIES] = at < 4 * ROW_ENTRIES ? 1e4F : -1e4F;
    }

    const struct outcome *outcome = train(data, LASSO "--l1 1.2");

    ck_assert_uint_gt(assert_optimal(data, outcome), 0);
    ck_assert_double_lt(outcome->epochs[1].objective, outcome->report.objective * 1.005);
}
END_TEST

/* The held-out rows leave holes in the copy, and scaling goes through a member's scratch. */
START_TEST(neither_the_team_nor_a_break_changes_a_bit)
{
    static const size_t teams[] = {3, 7, 64};
    struct job job = job_of(wide_rows(ROWS_PER_RANK * 5 / 4, 2),
                            LASSO "--l1 7e-4 --scale maxabs --holdout 0.15");
    const struct outcome *alone = fit(job);

    ck_assert(alone->report.converged);
    ck_assert_uint_gt(alone->report.passes, 1);
    ck_assert_uint_le(alone->report.passes, FEW_PASSES);
    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        job.settings.parallel.threads = teams[i];
        assert_same_bits(alone, fit(job), "on a team");
    }
    assert_same_bits(alone, fit_in_pieces(job), "after resuming");
}
END_TEST

static bool admit_all(struct mapping *mapping, size_t block)
{
    (void)mapping;
    (void)block;
    return true;
}

static bool is_intact(const struct mapping *mapping, drove_error *error)
{
    (void)mapping;
    (void)error;
    return true;
}

static void ignore_advice(struct mapping *mapping, size_t block, bool wanted)
{
    (void)mapping;
    (void)block;
    (void)wanted;
}

/* In the second round, one rank's rows do not fit in its memory. */
START_TEST(all_ranks_use_a_set_or_none_does)
{
    const struct dataset *data = wide_rows(2 * ROWS_PER_RANK, 2);
    struct mapping window = {1024, 4, admit_all, is_intact, ignore_advice, NULL};
    struct dataset paged = *data;

    paged.rows.mapping = _i == 1 ? &window : NULL;

    const struct job jobs[] = {job_of(data, LASSO), job_of(&paged, LASSO)};
    const struct outcome *outcome = fit_on_ranks(COUNT_OF(jobs), jobs);

    assert_optimal(data, outcome);
    ck_assert_int_eq(outcome->report.passes > FEW_PASSES, _i == 1);
}
END_TEST

TCase *working_set_tests(void)
{
    TCase *tests = tcase_create("working set");

    tcase_add_loop_test(tests, a_few_passes_reach_the_optimum_of_all_the_features, 0, 3);
    tcase_add_test(tests, more_weights_than_a_set_holds_are_found_as_well);
    tcase_add_test(tests, repeated_columns_do_not_leave_the_passes_with_an_empty_set);
    tcase_add_test(tests, neither_the_team_nor_a_break_changes_a_bit);
    tcase_add_loop_test(tests, all_ranks_use_a_set_or_none_does, 0, 2);
    return tests;
}
