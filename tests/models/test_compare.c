#include "models/compare.h"
#include "models/losses/loss.h"
#include "support/training.h"

#include <math.h>

#define ROWS 43
#define UNSEEN_ROW 5

/* From scores that underflow the loss to scores that would overflow its exponential. */
static float score_of(size_t row)
{
    const double size = pow(1.4, (double)row - 20);

    return (float)(row % 3 == 0 ? -size : size);
}

static void assert_logistic(const struct pass *pass, size_t row)
{
    const double weight = row == UNSEEN_ROW ? 0 : pass->view->data->rows.weights[row];
    const double sign = pass->view->data->rows.targets[row] == 1 ? 1 : -1;
    const double margin = sign * score_of(row);
    const double loss = weight * (margin < -100 ? -margin : log1p(exp(-margin)));
    const double delta = weight * -sign / (1 + exp(margin));

    assert_near(pass->losses[row], loss, 1e-6 * loss + 1e-37);
    assert_near(pass_deltas(pass, 0)[row], delta, 1e-6 * fabs(delta) + 1e-37);
}

static struct pass pass_over(const struct view *view, const struct kernels *kernels)
{
    static const struct model model = {
        .loss = &drove_logistic_loss, .layers = 1, .widths = {1, 1}, .terms_per_row = 1};
    struct activations *activations = lasting(1, sizeof *activations);
    uint32_t *rows = lasting(ROWS, sizeof *rows);
    float *scores = lasting(ROWS, sizeof *scores);

    activations->deltas[0] = lasting(ROWS, sizeof(float));
    for (uint32_t row = 0; row < ROWS; row++) {
        rows[row] = row;
        scores[row] = score_of(row);
    }
    return (struct pass){
        .model = &model,
        .kernels = kernels,
        .view = view,
        .batch_rows = ROWS,
        .rows = rows,
        .count = ROWS,
        .activations = activations,
        .scores = scores,
        .losses = lasting(ROWS, sizeof(float)),
    };
}

START_TEST(logistic_losses_of_many_rows_follow_the_formula)
{
    struct dataset *data =
        generate((struct data_shape){LAYOUT_DENSE, ROWS, 1, 2, .weighted = true});
    const struct view view = drove_view_of(data, NO_SCALING);

    data->rows.targets[UNSEEN_ROW] = UNSEEN_CLASS;
    for (int set = 0; set < set_count(); set++) {
        const struct pass pass = pass_over(&view, set_at(set));

        ck_assert(drove_compares_together(&pass));
        drove_compare_together(&pass);
        for (size_t row = 0; row < ROWS; row++) {
            assert_logistic(&pass, row);
        }
    }
}
END_TEST

TCase *compare_tests(void)
{
    TCase *tests = tcase_create("compare");

    tcase_add_test(tests, logistic_losses_of_many_rows_follow_the_formula);
    return tests;
}
