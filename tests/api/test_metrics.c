/* Each metric against its definition, worked out from the predictions. */
#include "api/samples.h"
#include "models/metrics/ranking.h"

#include <math.h>
#include <stdlib.h>

/* A model, and its metrics on other rows, which are weighted. */
struct trial {
    struct sample rows;
    double total_weight;
    float *predictions;
    drove_report *report;
};

static void run_trial(struct trial *trial, const char *settings, size_t classes,
                      drove_prediction kind)
{
    const struct sample *rows = &trial->rows;
    drove_data *training = sample_data(classes);
    drove_model *model = model_of(settings, training);
    drove_data *data = NULL;

    trial->total_weight = 0;
    for (size_t i = 0; i < ROWS; i++) {
        trial->total_weight += rows->weights[i];
    }
    assert_ok(drove_data_from_dense(&data, ROWS, WIDTH, rows->values, rows->targets, rows->weights,
                                    &error));
    assert_ok(drove_model_evaluate(&trial->report, model, data, NULL, &error));
    ck_assert_double_eq(drove_report_number(trial->report, "rows"), ROWS);
    trial->predictions = predictions_of(model, data, kind);

    drove_model_destroy(model);
    drove_data_destroy(data);
    drove_data_destroy(training);
}

static void end_trial(struct trial *trial)
{
    free(trial->predictions);
    drove_report_destroy(trial->report);
}

static void assert_metric(const struct trial *trial, const char *name, double expected)
{
    const double value = drove_report_number(trial->report, name);

    ck_assert_msg(fabs(value - expected) <= 1e-5 * fabs(expected), "%s is %.9g, not %.9g", name,
                  value, expected);
}

static double area_by_pairs(const struct trial *trial)
{
    const float *scores = trial->predictions;
    double won = 0;
    double pairs = 0;

    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < ROWS; j++) {
            if (trial->rows.targets[i] > trial->rows.targets[j]) {
                const double weight = trial->rows.weights[i] * trial->rows.weights[j];

                won += weight * ((scores[i] > scores[j]) + 0.5 * (scores[i] == scores[j]));
                pairs += weight;
            }
        }
    }
    return won / pairs;
}

START_TEST(two_classes_have_loss_accuracy_and_area)
{
    const bool hinge = _i == 1;
    struct trial trial = {.rows = make_sample(2, 2)};
    double loss = 0;
    double right = 0;
    double share = 0; /* of the second class */

    /* Rounded rows give ties. */
    for (size_t i = 0; i < ROWS * WIDTH; i++) {
        trial.rows.values[i] = roundf(trial.rows.values[i]);
    }
    run_trial(&trial, hinge ? "model=svm epochs=3" : "epochs=3", 2, DROVE_SCORES);
    for (size_t i = 0; i < ROWS; i++) {
        const double weight = trial.rows.weights[i] / trial.total_weight;
        const bool second = trial.rows.targets[i] == 20;
        const double margin = second ? trial.predictions[i] : -trial.predictions[i];

        loss += weight * (hinge ? fmax(0, 1 - margin) : log1p(exp(-margin)));
        right += weight * (margin > 0);
        share += weight * second;
    }

    assert_metric(&trial, "loss", loss);
    assert_metric(&trial, "accuracy", right);
    assert_metric(&trial, "auc", area_by_pairs(&trial));
    assert_metric(&trial, "baseline_accuracy", fmax(share, 1 - share));
    assert_metric(&trial, "baseline_loss",
                  hinge ? 2 * fmin(share, 1 - share)
                        : -share * log(share) - (1 - share) * log(1 - share));
    end_trial(&trial);
}
END_TEST

START_TEST(an_unseen_class_is_wrong_and_has_no_loss)
{
    struct trial trial = {.rows = make_sample(4, 2)};
    double loss = 0;
    double seen = 0;
    double right = 0;

    run_trial(&trial, "epochs=3", 3, DROVE_PROBABILITIES);
    for (size_t i = 0; i < ROWS; i++) {
        const float *chances = trial.predictions + 3 * i;
        const size_t class = (size_t)trial.rows.targets[i] / 10 - 1;
        const double weight = trial.rows.weights[i];

        if (class < 3) {
            loss -= weight * log((double)chances[class]);
            seen += weight;
            right += weight * (chances[class] == fmaxf(chances[0], fmaxf(chances[1], chances[2])));
        }
    }

    ck_assert_double_lt(seen, trial.total_weight);
    assert_metric(&trial, "loss", loss / seen);
    assert_metric(&trial, "accuracy", right / trial.total_weight);
    ck_assert(isnan(drove_report_number(trial.report, "auc")));
    end_trial(&trial);
}
END_TEST

START_TEST(values_are_measured_in_the_datas_units)
{
    struct trial trial = {.rows = make_sample(0, 2)};
    double error_square = 0;
    double mean = 0;
    double square = 0;

    run_trial(&trial, "epochs=3", 0, DROVE_VALUES);
    for (size_t i = 0; i < ROWS; i++) {
        const double weight = trial.rows.weights[i] / trial.total_weight;
        const double target = trial.rows.targets[i];

        error_square += weight * pow(trial.predictions[i] - target, 2);
        mean += weight * target;
        square += weight * target * target;
    }

    assert_metric(&trial, "loss", error_square / 2);
    assert_metric(&trial, "rmse", sqrt(error_square));
    assert_metric(&trial, "r2", 1 - error_square / (square - mean * mean));
    assert_metric(&trial, "baseline_rmse", sqrt(square - mean * mean));
    end_trial(&trial);
}
END_TEST

/* The corners of a box with half-sides 3 and 1 have the variances 9 and 1. */
START_TEST(pca_explains_the_long_side_of_a_box)
{
    const float corners[] = {8, 3, 8, 1, 2, 3, 2, 1};
    drove_data *data = NULL;
    struct trial trial = {0};

    assert_ok(drove_data_from_dense(&data, 4, 2, corners, NULL, NULL, &error));

    drove_model *model = model_of("model=pca rank=1 scale=none batch=all epochs=100", data);

    assert_ok(drove_model_evaluate(&trial.report, model, data, NULL, &error));
    assert_metric(&trial, "explained_variance", 0.9);
    assert_metric(&trial, "loss", 0.5);
    assert_metric(&trial, "baseline_loss", 5);
    end_trial(&trial);
    drove_model_destroy(model);
    drove_data_destroy(data);
}
END_TEST

/* Negatives are uniform on [0, 2] and positives on [1, 3], so the area is 7/8. */
START_TEST(the_area_stays_close_beyond_the_bins)
{
    const size_t count = 2 * MAX_RANKING_BINS;
    struct ranking ranking = {0};
    bool added = true;

    for (size_t i = 0; i < count; i++) {
        const float score = 2 * (float)i / (float)count;

        added = added && drove_ranking_add(&ranking, score, false, 1, &error) &&
                drove_ranking_add(&ranking, score + 1, true, 1, &error);
    }
    ck_assert(added);
    ck_assert_uint_le(ranking.bin_count, MAX_RANKING_BINS);
    drove_ranking_sort(&ranking);
    ck_assert_double_eq_tol(drove_ranking_area(&ranking), 0.875, 1e-5);
    drove_ranking_free(&ranking);
}
END_TEST

TCase *metrics_tests(void)
{
    TCase *tests = tcase_create("metrics");

    tcase_add_loop_test(tests, two_classes_have_loss_accuracy_and_area, 0, 2);
    tcase_add_test(tests, an_unseen_class_is_wrong_and_has_no_loss);
    tcase_add_test(tests, values_are_measured_in_the_datas_units);
    tcase_add_test(tests, pca_explains_the_long_side_of_a_box);
    tcase_add_test(tests, the_area_stays_close_beyond_the_bins);
    return tests;
}
