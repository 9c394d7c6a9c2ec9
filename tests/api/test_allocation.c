/* Each allocation of a whole session fails in turn: read, train, save, load, predict, evaluate. */
#include "api/allocator.h"
#include "api/samples.h"

#include <stdio.h>
#include <stdlib.h>

#define SPARSE "1 1:1 4:2\n0 2:1 9:1\n1 1:2\n0 2:2 4:1\n1 1:1 9:1\n0 2:1\n1 1:3 2:1\n0 2:3 4:1\n"
#define TABLE                                                                          \
    "size,colour,y\n1,red,a\n2,red,b\n,blue,c\n4,blue,a\n5,red,b\n6,blue,c\n7,red,a\n" \
    "8,red,b\n"
#define RATINGS "ann a 1\nann b 2.5\nbob a 3\nbob c 4\ncy b 5\ncy c 1\ndi a 2\ndi b 3\n"

static const struct scenario {
    const char *text; /* NULL for arrays */
    const char *options[6][2];
    bool checks_gradient;
} scenarios[] = {
    {SPARSE, {{"validate", "rows"}, {"patience", "2"}, {"l1", "0.01"}, {"threads", "3"}}, false},
    {SPARSE, {{"mode", "hogwild"}, {"hot", "2"}, {"threads", "3"}}, false},
    {SPARSE, {{"checkpoint", "saved"}, {"class-weight", "balanced"}}, true},
    {TABLE, {{"model", "mlp"}, {"hidden", "3"}, {"reduce", "clause"}, {"threads", "3"}}, false},
    {TABLE, {{"mode", "local"}, {"average", "true"}, {"threads", "3"}}, false},
    {RATINGS, {{"model", "mf"}, {"rank", "2"}}, false},
    {NULL, {{"model", "pca"}, {"rank", "1"}}, false},
    {NULL, {{"model", "linear"}, {"holdout", "0.25"}, {"precondition", "true"}}, false},
};

struct session {
    drove_options *options;
    drove_data *data;
    drove_trainer *trainer;
    drove_model *model;
    drove_model *loaded;
    drove_report *report;
};

static bool prepare(struct session *session, const struct scenario *scenario)
{
    static const float values[] = {1, 0, 2, 1, 3, 5, 4, 2, 0, 3, 2, 2, 1, 4, 5, 0};
    static const float targets[] = {0, 1, 0, 1, 1, 0, 1, 0};
    bool done = drove_options_new(&session->options, &error) == DROVE_OK &&
                drove_options_set(session->options, "epochs", "2", &error) == DROVE_OK;

    for (size_t i = 0; done && scenario->options[i][0] != NULL; i++) {
        done = drove_options_set(session->options, scenario->options[i][0], scenario->options[i][1],
                                 &error) == DROVE_OK;
    }
    if (!done || drove_trainer_new(&session->trainer, session->options, &error) != DROVE_OK) {
        return false;
    }
    if (scenario->text != NULL) {
        return drove_data_read(&session->data, "rows", NULL, session->options, &error) == DROVE_OK;
    }
    return drove_data_from_dense(&session->data, 8, 2, values, targets, NULL, &error) == DROVE_OK;
}

static bool train(struct session *session, const struct scenario *scenario)
{
    return (!scenario->checks_gradient ||
            drove_trainer_check_gradient(session->trainer, session->data, NULL, &error) ==
                DROVE_OK) &&
           drove_trainer_fit(&session->model, session->trainer, session->data, NULL, &error) ==
               DROVE_OK &&
           drove_model_save(session->model, "model", &error) == DROVE_OK &&
           drove_model_load(&session->loaded, "model", &error) == DROVE_OK;
}

static bool score(struct session *session, const struct scenario *scenario)
{
    const drove_model *model = session->loaded;
    const drove_prediction kind = drove_model_label(model, 0) != NULL ? DROVE_SCORES : DROVE_VALUES;
    float predictions[64];

    if (drove_model_predict(model, session->data, NULL, kind, predictions, COUNT_OF(predictions),
                            &error) != DROVE_OK) {
        return false;
    }
    if (scenario->text != NULL) {
        return drove_model_evaluate_file(&session->report, model, "rows", NULL, &error) == DROVE_OK;
    }
    return drove_model_evaluate(&session->report, model, session->data, NULL, &error) == DROVE_OK;
}

/* Returns how many rows were evaluated. */
static double run_session(const struct scenario *scenario)
{
    struct session session = {0};
    const bool done =
        prepare(&session, scenario) && train(&session, scenario) && score(&session, scenario);
    const double rows = done ? drove_report_number(session.report, "rows") : 0;

    drove_report_destroy(session.report);
    drove_model_destroy(session.loaded);
    drove_model_destroy(session.model);
    drove_trainer_destroy(session.trainer);
    drove_data_destroy(session.data);
    drove_options_destroy(session.options);
    return rows;
}

/* The gradient check repeats the same few allocations some twenty thousand times. */
static size_t next_number(const struct scenario *scenario, size_t number)
{
    return number + (scenario->checks_gradient && number > 300 ? 997 : 1);
}

/* A reader may get over a failure by parsing a block again. */
START_TEST(any_allocation_may_fail_with_no_crash_or_leak)
{
    const struct scenario *scenario = &scenarios[_i];
    struct outcome outcome = {.refused = true};
    size_t failures = 0;

    write_text("rows", scenario->text != NULL ? scenario->text : "");
    for (size_t number = 0; outcome.refused; number = next_number(scenario, number)) {
        fail_allocation(number);

        const double rows = run_session(scenario);

        outcome = stop_failing();
        failures += error.status == DROVE_NO_MEMORY;
        ck_assert_msg(rows == 8 || (outcome.refused && error.status == DROVE_NO_MEMORY),
                      "allocation %zu: status %d, %s", number, error.status, error.message);
        ck_assert_msg(outcome.leaked == 0, "allocation %zu: %zu blocks leak", number,
                      outcome.leaked);
    }
    ck_assert_uint_gt(failures, 20);
}
END_TEST

TCase *allocation_tests(void)
{
    TCase *tests = tcase_create("allocation");

    tcase_add_loop_test(tests, any_allocation_may_fail_with_no_crash_or_leak, 0,
                        COUNT_OF(scenarios));
    return tests;
}
