#include "data/feedback/negatives.h"
#include "formats/read.h"
#include "models/score.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RANK ((size_t)3)

static drove_error error;

struct sample {
    struct dataset data;
    struct view view;
    struct model model;
    struct pool pool;
};

static void open_sample(struct sample *sample, const char *text)
{
    const struct read_settings reading = {.ratings = true, .task = TASK_NONE};
    const struct read_request request = {.path = "pairs", .settings = &reading};
    const struct model_settings settings = {.is_implicit = true, .rank = RANK};

    write_text("pairs", text);
    assert_succeeds(drove_read(&request, &sample->data, &error), error);
    assert_succeeds(drove_model_create(&sample->model, &settings, &sample->data.schema, &error),
                    error);
    ck_assert(drove_model_randomize(&sample->model, feature_tensor(&sample->model), 1,
                                    &(struct start_query){.seed = 1}, &error));
    sample->pool = (struct pool){.error = &error};
    sample->view = drove_view_of(&sample->data, NO_SCALING);

    struct negatives *negatives =
        (struct negatives *)drove_negatives_make(&sample->view, sample->view.count, &sample->pool);

    ck_assert_ptr_nonnull(negatives);
    negatives->candidates = 200; /* so that every item is drawn */
    sample->view.negatives = negatives;
}

static void close_sample(struct sample *sample)
{
    drove_pool_free(&sample->pool);
    drove_model_free(&sample->model);
    drove_dataset_free(&sample->data);
}

static const float *row_of(const struct sample *sample, const char *name)
{
    const uint32_t entity = drove_names_find(&sample->data.schema.entities, name, strlen(name));

    return sample->model.parameters + feature_tensor(&sample->model)->offset + entity * (RANK + 1);
}

static double score_of(const struct sample *sample, const char *user, const char *item)
{
    double score = row_of(sample, item)[RANK];

    for (size_t k = 0; k < RANK; k++) {
        score += (double)row_of(sample, user)[k] * row_of(sample, item)[k];
    }
    return score;
}

/* Also adds to the gradient. */
static double loss_of_row(const struct sample *sample, uint32_t row, float *gradient)
{
    double loss = 0;

    assert_succeeds(drove_sum_gradient(&sample->model, &sample->view,
                                       drove_kernels_choose(NULL, &error), &row, 1, gradient, &loss,
                                       &error),
                    error);
    return loss;
}

/* Ann has not had c, though it is listed, nor d. Bob has had everything. */
static const char pairs[] = "ann a 7\nann b 1\nann c 0\nbob a 1\nbob b 1\nbob c 1\nbob d 1\n";

START_TEST(an_item_is_ranked_against_the_best_that_its_user_lacks)
{
    struct sample sample;

    open_sample(&sample, pairs);

    float *gradient = calloc(sample.model.size, sizeof *gradient);
    const double hardest = fmax(score_of(&sample, "uann", "ic"), score_of(&sample, "uann", "id"));

    ck_assert_double_eq_tol(loss_of_row(&sample, 0, gradient),
                            3 * log1p(exp(hardest - score_of(&sample, "uann", "ia"))), 1e-5);
    ck_assert_double_eq(loss_of_row(&sample, 2, gradient), 0);
    ck_assert_double_eq(loss_of_row(&sample, 3, gradient), 0);
    free(gradient);
    close_sample(&sample);
}
END_TEST

START_TEST(the_gradient_matches_finite_differences)
{
    struct sample sample;

    open_sample(&sample, pairs);

    float *weights = sample.model.parameters;
    float *gradient = calloc(2 * sample.model.size, sizeof *gradient);
    float *unused = gradient + sample.model.size;
    const float step = 0x1p-8F;

    loss_of_row(&sample, 0, gradient);
    for (size_t i = 0; i < sample.model.size; i++) {
        weights[i] += step;

        const double above = loss_of_row(&sample, 0, unused);

        weights[i] -= 2 * step;
        ck_assert_double_eq_tol(gradient[i], (above - loss_of_row(&sample, 0, unused)) / (2 * step),
                                1e-3);
        weights[i] += step;
    }
    free(gradient);
    close_sample(&sample);
}
END_TEST

TCase *implicit_tests(void)
{
    TCase *tests = tcase_create("implicit");

    tcase_add_test(tests, an_item_is_ranked_against_the_best_that_its_user_lacks);
    tcase_add_test(tests, the_gradient_matches_finite_differences);
    return tests;
}
