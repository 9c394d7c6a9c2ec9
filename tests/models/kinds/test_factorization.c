/* Matrix factorisation, on ratings of a planted matrix. */
#include "models/score.h"
#include "support/training.h"

#include <math.h>

#define ENTITIES 100
#define RANK 2

static struct dataset *ratings(size_t rows, double noise, uint64_t seed)
{
    return generate(
        (struct data_shape){LAYOUT_PAIRS, rows, ENTITIES, .noise = noise, .seed = seed});
}

/* In the ratings' own units. */
static const float *predict(const struct outcome *outcome, const struct dataset *data)
{
    const struct scaling scaling = outcome->predictor.scaling;
    const struct view view = drove_view_of(data, scaling);
    float *scores = lasting(view.count, sizeof *scores);
    drove_error error;

    assert_succeeds(drove_score(&outcome->predictor.model, &view,
                                drove_kernels_choose(NULL, &error), (struct range){0, view.count},
                                scores, NULL, &error),
                    error);
    for (size_t row = 0; row < view.count; row++) {
        scores[row] = scores[row] * scaling.target_scale + scaling.target_shift;
    }
    return scores;
}

static const float *row_of(const struct outcome *outcome, size_t entity)
{
    return parameters_of(outcome) + feature_tensor(&outcome->predictor.model)->offset +
           entity * (RANK + 1);
}

/* The planted ratings have a deviation of about 0.85, and the noise one of 0.2. */
START_TEST(a_planted_matrix_is_recovered_from_noisy_ratings)
{
    static const char *const ways[] = {"", "--scale none", "--mode hogwild --threads 3",
                                       "--mode hogwild --threads 64 --simulate --hot 0"};
    const struct dataset *truth = ratings(1000, 0, 1);
    const float *predictions = predict(
        train(ratings(3000, 0.2, 0), "--rank %d --l2 0.01 --epochs 30 %s", RANK, ways[_i]), truth);
    double squares = 0;

    for (size_t row = 0; row < truth->rows.count; row++) {
        squares += pow(predictions[row] - truth->rows.targets[row], 2);
    }
    ck_assert_double_lt(sqrt(squares / (double)truth->rows.count), 0.15);
}

START_TEST(unseen_ids_fall_back_to_the_mean_and_the_others_bias)
{
    const struct dataset *data = ratings(1000, 0.2, 0);
    const struct outcome *outcome =
        train(data, "--rank %d --epochs 3 --scale %s", RANK, _i == 0 ? "auto" : "none");
    const double unit = outcome->predictor.scaling.target_scale;
    struct dataset *strangers = ratings(3, 0, 1);
    uint32_t *pairs = strangers->rows.columns;
    double mean = 0;

    for (size_t row = 0; row < data->rows.count; row++) {
        mean += data->rows.targets[row] / (double)data->rows.count;
    }
    pairs[0] = pairs[1] = pairs[2] = pairs[5] = UNSEEN_ENTITY;

    const float *predictions = predict(outcome, strangers);

    assert_near(predictions[0], mean, 1e-5);
    assert_near(predictions[1], mean + unit * row_of(outcome, pairs[3])[RANK], 1e-5);
    assert_near(predictions[2], mean + unit * row_of(outcome, pairs[4])[RANK], 1e-5);
    ck_assert(predictions[1] != predictions[0]);
}

/* As when all of a user's ratings were held out. */
START_TEST(an_id_with_no_training_ratings_counts_as_unseen)
{
    struct dataset *data = ratings(1000, 0.2, 0);
    struct dataset *asked = ratings(2, 0, 1);
    uint32_t *pairs = asked->rows.columns;

    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.columns[2 * row] += data->rows.columns[2 * row] == 0;
    }
    pairs[0] = 0;
    pairs[2] = UNSEEN_ENTITY;
    pairs[3] = pairs[1];

    const float *predictions = predict(train(data, "--rank %d --epochs 10", RANK), asked);

    assert_near(predictions[0], predictions[1], 1e-6);
}

START_TEST(the_penalty_is_charged_once_a_rating)
{
    const struct dataset *data = ratings(500, 0.2, 0);
    const struct outcome *outcome = train(data, "--rank %d --scale none --l2 0.1 --epochs 3", RANK);
    const float *predictions = predict(outcome, data);
    double sum = 0;

    for (size_t row = 0; row < data->rows.count; row++) {
        sum += pow(predictions[row] - data->rows.targets[row], 2) / 2;
        for (size_t i = 0; i < 2 * (RANK + 1); i++) {
            sum += 0.1 * pow(row_of(outcome, data->rows.columns[2 * row + i % 2])[i / 2], 2) / 2;
        }
    }
    assert_near(outcome->report.objective, sum / (double)data->rows.count, 1e-6);
}

/* One rating a step:  p <- p - rate (error q + l2 p),  with 1 for q at the bias. */
START_TEST(single_steps_follow_the_formula_in_every_mode)
{
    const struct dataset *data = ratings(300, 0.2, 0);
    const char *options = PLAIN "--lr 0.05 --l2 0.1 --batch 1 --sampling file --epochs 1";
    const struct outcome *start = train(data, "%s --rank %d", options, RANK);
    double rows[ENTITIES][RANK + 1];

    for (size_t i = 0; i < ENTITIES * (RANK + 1); i++) {
        rows[i / (RANK + 1)][i % (RANK + 1)] = row_of(start, 0)[i];
    }
    for (size_t row = 0; row < data->rows.count; row++) {
        double *user = rows[data->rows.columns[2 * row]];
        double *item = rows[data->rows.columns[2 * row + 1]];
        const double miss = parameters_of(start)[0] + user[0] * item[0] + user[1] * item[1] +
                            user[RANK] + item[RANK] - data->rows.targets[row];

        for (size_t k = 0; k <= RANK; k++) {
            const double before = user[k];

            user[k] -= 0.05 * (miss * (k < RANK ? item[k] : 1) + 0.1 * user[k]);
            item[k] -= 0.05 * (miss * (k < RANK ? before : 1) + 0.1 * item[k]);
        }
    }

    for (size_t mode = 0; drove_modes[mode] != NULL; mode++) {
        struct job job = job_of(data, "%s --mode %s", options, drove_modes[mode]->name);

        job.start = &start->predictor;

        const float *found = row_of(fit(job), 0);

        for (size_t i = 0; i < ENTITIES * (RANK + 1); i++) {
            assert_near(found[i], rows[i / (RANK + 1)][i % (RANK + 1)], 1e-5);
        }
    }
}

/* So many that Hogwild! takes them by the block. At a rate that moves nothing, an epoch's loss is
 * the objective only if it met each rating once. */
START_TEST(hogwild_meets_each_of_many_ratings_once_and_learns_them)
{
    static const char *const ways[] = {"--threads 1", "--threads 3 --hot 0",
                                       "--threads 7 --hot 20 --gradient-norm"};
    const struct dataset *data = ratings(66000 + 1000 * _i, 0.2, 0);
    const struct outcome *still =
        train(data, "--mode hogwild --rank %d --l2 0 --lr 1e-20 --epochs 1 %s", RANK, ways[_i]);
    const struct outcome *trained =
        train(data, "--mode hogwild --rank %d --l2 0.002 --epochs 3 %s", RANK, ways[_i]);

    assert_near(still->epochs[1].loss, still->report.objective, 1e-6);
    assert_near(trained->epochs[3].loss, 0.2 * 0.2 / 2, 2e-3);
}

TCase *factorization_tests(void)
{
    TCase *tests = tcase_create("factorization");

    tcase_add_loop_test(tests, a_planted_matrix_is_recovered_from_noisy_ratings, 0, 4);
    tcase_add_loop_test(tests, unseen_ids_fall_back_to_the_mean_and_the_others_bias, 0, 2);
    tcase_add_test(tests, an_id_with_no_training_ratings_counts_as_unseen);
    tcase_add_test(tests, the_penalty_is_charged_once_a_rating);
    tcase_add_test(tests, single_steps_follow_the_formula_in_every_mode);
    tcase_add_loop_test(tests, hogwild_meets_each_of_many_ratings_once_and_learns_them, 0, 3);
    return tests;
}
