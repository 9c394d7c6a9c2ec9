#include "models/score.h"
#include "store/export.h"
#include "store/samples.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* What the folded weights make of a row as the file gave it. */
static double folded_score(const struct folded *folded, const struct rows *rows, size_t row,
                           size_t output)
{
    const bool sparse = rows->layout == LAYOUT_SPARSE;
    const size_t first = sparse ? rows->starts[row] : row * folded->features;
    const size_t end = sparse ? rows->starts[row + 1] : first + folded->features;
    double score = folded->intercepts[output];

    for (size_t at = first; at < end; at++) {
        const size_t feature = sparse ? rows->columns[at] : at - first;

        score += rows->values[at] * folded->weights[feature * folded->outputs + output];
    }
    return score;
}

static double folded_rating(const struct folded *folded, const uint32_t *pair)
{
    const size_t rank = folded->outputs - 1;
    const double *user = folded->weights + pair[0] * folded->outputs;
    const double *item = folded->weights + pair[1] * folded->outputs;
    double rating = folded->intercepts[rank] + user[rank] + item[rank];

    for (size_t k = 0; k < rank; k++) {
        rating += user[k] * item[k];
    }
    return rating;
}

static const struct {
    const char *kind;
    const char *path;
    struct read_settings reading;
    enum scale_method scale;
} foldings[] = {
    {"linear", "sparse", {0}, SCALE_AUTO},
    {"linear", "sparse", {0}, SCALE_MAXABS},
    {"linear", "table", {.label = "age", .drop = "income"}, SCALE_STANDARD},
    {"logistic", "table", {.drop = "income"}, SCALE_STANDARD},
    {"pca", "table", {.drop = "income", .task = TASK_NONE}, SCALE_STANDARD},
    {"mf", "ratings", {.ratings = true, .task = TASK_REGRESS}, SCALE_AUTO},
};

START_TEST(folded_weights_score_raw_rows_as_the_model_does)
{
    write_sparse("sparse", 30, 0, 1);
    write_table("table", 40);
    write_ratings("ratings", 30);

    struct dataset data = read_data(foldings[_i].path, foldings[_i].reading, NULL);
    struct predictor *predictor = random_predictor(&data, foldings[_i].kind, foldings[_i].scale);
    const size_t outputs = predictor->model.outputs;
    float *scores = scores_of(predictor, &data);
    struct folded folded;
    drove_error error;

    assert_succeeds(drove_fold_weights(&folded, predictor, &error), error);
    for (size_t i = 0; i < data.rows.count * outputs; i++) {
        const double expected =
            predictor->scaling.target_shift + predictor->scaling.target_scale * scores[i];
        const double score = data.rows.layout == LAYOUT_PAIRS
                                 ? folded_rating(&folded, data.rows.columns + 2 * i)
                                 : folded_score(&folded, &data.rows, i / outputs, i % outputs);

        ck_assert_double_eq_tol(score, expected, 1e-4 * (1 + fabs(expected)));
    }

    free(scores);
    drove_folded_weights_free(&folded);
    free_predictor(predictor);
    drove_dataset_free(&data);
}
END_TEST

static const struct {
    const char *kind;
    size_t classes;
} peers[] = {{"logistic", 2}, {"logistic", 4}, {"svm", 2}, {"svm", 3}, {"linear", 0}};

/* The training rows are so few that the scored ones hold ids which the model never saw. */
START_TEST(liblinear_predicts_the_same)
{
    write_sparse("training", 6, peers[_i].classes, 1);
    write_sparse("test", 200, peers[_i].classes, 2);

    struct dataset data = read_data("training", (struct read_settings){0}, NULL);
    struct predictor *predictor = random_predictor(&data, peers[_i].kind, SCALE_MAXABS);
    struct dataset test = read_data("test", (struct read_settings){0}, &data.schema);
    const size_t outputs = predictor->model.outputs;
    float *scores = scores_of(predictor, &test);
    drove_error error;

    assert_succeeds(drove_export_liblinear(predictor, "model", &error), error);
    ck_assert_int_eq(system("liblinear-predict -q test model predictions"), 0);

    char *predictions = read_bytes("predictions", NULL);
    char *next = predictions;

    for (size_t row = 0; row < test.rows.count; row++) {
        const double expected =
            peers[_i].classes > 0
                ? 2 * (double)drove_best_class(scores + row * outputs, outputs) - 1
                : predictor->scaling.target_shift + predictor->scaling.target_scale * scores[row];

        ck_assert_double_eq_tol(strtod(next, &next), expected, 1e-3);
    }

    free(predictions);
    free(scores);
    free_predictor(predictor);
    drove_dataset_free(&test);
    drove_dataset_free(&data);
}
END_TEST

static const struct {
    const char *kind;
    const char *text;
    const char *cause;
} refusals[] = {
    {"logistic", "1 0:1\n2 1:1\n", "indices start at 1"},
    {"logistic", "1 4000000000:1\n2 1:1\n", "\"4000000000\""},
    {"logistic", "cat 1:1\ndog 2:1\n", "label \"cat\""},
    {"logistic", "0.5 1:1\n1 2:1\n", "label \"0.5\""},
    {"logistic", "colour,y\nred,1\nblue,2\nred,1\nblue,2\nred,2\nblue,1\n", "column \"colour\""},
    {"mlp", "1 1:1\n2 2:1\n", "this one is mlp"},
};

START_TEST(what_liblinear_cannot_express_is_refused)
{
    write_text("data", refusals[_i].text);

    struct dataset data = read_data("data", (struct read_settings){0}, NULL);
    struct predictor *predictor = random_predictor(&data, refusals[_i].kind, SCALE_NONE);
    drove_error error;

    ck_assert(!drove_export_liblinear(predictor, "model", &error));
    assert_contains(error.message, refusals[_i].cause);
    ck_assert_int_ne(access("model", F_OK), 0);
    free_predictor(predictor);
    drove_dataset_free(&data);
}
END_TEST

static const struct {
    const char *text;
    const char *csv;
} listings[] = {
    {"1 9:1 0:1\n2 9:2\n", "name,weight\n0,1\n9,0\n(intercept),0.25\n"},
    {"=1+1,-a,\"@b,\"\"c\"\"\",+d,e-f,y\n1,2,3,4,5,no\n2,3,4,5,6,yes\n",
     "name,weight\n'=1+1,0\n'-a,1\n\"'@b,\"\"c\"\"\",2\n'+d,3\ne-f,4\n(intercept),0.25\n"},
    {"x,y\n1,=a\n2,b\n3,c\n", "name,'=a,b,c\nx,0,1,2\n(intercept),0.25,0.25,0.25\n"},
};

START_TEST(csv_names_stay_text)
{
    write_text("data", listings[_i].text);

    struct dataset data = read_data("data", (struct read_settings){0}, NULL);
    struct predictor *predictor = random_predictor(&data, "logistic", SCALE_NONE);
    const struct model *model = &predictor->model;
    drove_error error;

    for (size_t i = 0; i < data.schema.features * model->outputs; i++) {
        model->parameters[drove_model_tensor(model, "weights")->offset + i] = (float)i;
        model->parameters[drove_model_tensor(model, "bias")->offset + i % model->outputs] = 0.25F;
    }
    assert_succeeds(drove_export_csv(predictor, "weights", &error), error);

    char *csv = read_bytes("weights", NULL);

    ck_assert_str_eq(csv, listings[_i].csv);
    free(csv);
    free_predictor(predictor);
    drove_dataset_free(&data);
}
END_TEST

TCase *export_tests(void)
{
    TCase *tests = tcase_create("export");

    tcase_add_loop_test(tests, folded_weights_score_raw_rows_as_the_model_does, 0,
                        COUNT_OF(foldings));
    tcase_add_loop_test(tests, what_liblinear_cannot_express_is_refused, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, csv_names_stay_text, 0, COUNT_OF(listings));
    if (system("command -v liblinear-predict >/dev/null") == 0) {
        tcase_add_loop_test(tests, liblinear_predicts_the_same, 0, COUNT_OF(peers));
    }
    return tests;
}
