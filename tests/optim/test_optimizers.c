/* Each optimiser against its textbook formula, worked in double precision. */
#include "support/reference.h"
#include "support/training.h"

#include <math.h>

#define FEATURES 21
#define STEPS 10
#define BETA 0.8
#define L2 0.05

/* What the formulas remember of one weight. */
struct memory {
    double mean;
    double squares;
    double square_steps;
};

/* Each gives the direction of step t, from 1, which the rate then multiplies. */
static double sgd(struct memory *memory, double g, double t)
{
    (void)memory;
    (void)t;
    return g;
}

static double momentum(struct memory *memory, double g, double t)
{
    memory->mean = (1 - BETA) * g + BETA * memory->mean;
    return memory->mean / (1 - pow(BETA, t));
}

static double look_ahead(struct memory *memory, double g)
{
    memory->mean = (1 - BETA) * g + BETA * memory->mean;
    return (1 - BETA) * g + BETA * memory->mean;
}

static double nesterov(struct memory *memory, double g, double t)
{
    return look_ahead(memory, g) / (1 - pow(BETA, t + 1));
}

static double adagrad(struct memory *memory, double g, double t)
{
    (void)t;
    memory->squares += g * g;
    return g / (sqrt(memory->squares) + 1e-8);
}

/* With no delay it is AdaGrad started at 1. */
static double adarevision(struct memory *memory, double g, double t)
{
    (void)t;
    memory->squares += g * g;
    return g / sqrt(1 + memory->squares);
}

static double rmsprop(struct memory *memory, double g, double t)
{
    (void)t;
    memory->squares = 0.9 * memory->squares + 0.1 * g * g;
    return g / (sqrt(memory->squares) + 1e-8);
}

static double adadelta(struct memory *memory, double g, double t)
{
    (void)t;
    memory->squares = 0.9 * memory->squares + 0.1 * g * g;

    const double step = g * sqrt(memory->square_steps + 1e-6) / sqrt(memory->squares + 1e-6);

    memory->square_steps = 0.9 * memory->square_steps + 0.1 * step * step;
    return step;
}

static double adams_divisor(struct memory *memory, double g, double t)
{
    memory->squares = 0.999 * memory->squares + 0.001 * g * g;
    return sqrt(memory->squares / (1 - pow(0.999, t))) + 1e-8;
}

static double adam(struct memory *memory, double g, double t)
{
    return momentum(memory, g, t) / adams_divisor(memory, g, t);
}

static double nadam(struct memory *memory, double g, double t)
{
    return look_ahead(memory, g) / (1 - pow(BETA, t)) / adams_divisor(memory, g, t);
}

static const struct formula {
    const char *name;
    double (*direction)(struct memory *memory, double g, double t);
    double rate;
} formulas[] = {
    {"sgd", sgd, 0.2},         {"momentum", momentum, 0.2}, {"nesterov", nesterov, 0.2},
    {"adagrad", adagrad, 0.1}, {"rmsprop", rmsprop, 0.02},  {"adadelta", adadelta, 3},
    {"adam", adam, 0.05},      {"nadam", nadam, 0.05},      {"adarevision", adarevision, 0.3},
};

static void descend(const struct formula *formula, const struct dataset *data, size_t batch,
                    double *weights)
{
    const size_t rows = data->rows.count;
    struct memory memories[FEATURES + 1] = {0};
    double gradient[FEATURES + 1];

    for (size_t step = 0; step < STEPS; step++) {
        const size_t first = step % divide_up(rows, batch) * batch;

        reference_gradient(data, (struct range){first, smaller(batch, rows - first)}, weights, L2,
                           gradient);
        for (size_t j = 0; j <= FEATURES; j++) {
            weights[j] -=
                formula->rate * formula->direction(&memories[j], gradient[j], (double)step + 1);
        }
    }
}

static void assert_follows(const struct formula *formula, const struct dataset *data, size_t batch)
{
    static const char *const sets[] = {"auto", "scalar"};
    double expected[FEATURES + 1] = {0};

    descend(formula, data, batch, expected);
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        const double *weights = linear_weights(
            train(data,
                  PLAIN "--optimizer %s --lr %g --momentum %g --l2 %g --batch %zu --sampling file "
                        "--epochs %zu --isa %s",
                  formula->name, formula->rate, BETA, L2, batch,
                  STEPS / divide_up(data->rows.count, batch), sets[i]));

        for (size_t j = 0; j <= FEATURES; j++) {
            assert_near(weights[j], expected[j], 5e-6);
        }
    }
}

/* Two epochs of five batches, of which the last is short. */
START_TEST(ten_steps_on_dense_rows_follow_the_formula)
{
    assert_follows(&formulas[_i],
                   generate((struct data_shape){LAYOUT_DENSE, 93, FEATURES, .classes = 2}), 20);
    assert_follows(&formulas[_i],
                   generate((struct data_shape){LAYOUT_DENSE, 93, FEATURES, .classes = 0}), 20);
}

/* In a full batch every weight pays exactly its penalty. */
START_TEST(ten_steps_on_all_sparse_rows_follow_the_formula)
{
    assert_follows(&formulas[_i],
                   generate((struct data_shape){LAYOUT_SPARSE, 150, FEATURES, .classes = 2}), 150);
}

/* Racing workers can leave any mixture of their states. Here one has met a gradient of 1, and the
 * other none; the next step meets none either. */
START_TEST(a_lost_update_of_the_state_cannot_throw_a_weight_far)
{
    const struct optimizer *optimizer = drove_optimizer_named(formulas[_i].name);
    const struct step step = drove_step(optimizer, 100, 0.01, 0.9);

    for (size_t lost = 0; lost < MAX_OPTIMIZER_STATE; lost++) {
        float state[MAX_OPTIMIZER_STATE] = {0};
        float gradient = 1;
        float weight = 0;
        const struct span span = {&step, 1, &gradient, &weight,
                                  .state = {&state[0], &state[1], &state[2]}};

        optimizer->apply[ISA_SCALAR](&span);
        state[lost] = gradient = weight = 0;
        optimizer->apply[ISA_SCALAR](&span);
        assert_near(weight, 0, 10 * step.rate);
    }
}

START_TEST(every_optimizer_has_a_formula_here)
{
    size_t count = 0;

    while (drove_optimizers[count] != NULL) {
        count++;
    }
    ck_assert_uint_eq(count, COUNT_OF(formulas));
    ck_assert_ptr_null(drove_optimizer_named("newton"));
}

START_TEST(the_automatic_rate_nears_the_optimum_whatever_the_scale)
{
    static const float factors[] = {1, 1e-3F, 1e3F};

    for (size_t i = 0; i < 2 * COUNT_OF(factors); i++) {
        const enum layout layout = i % 2 == 0 ? LAYOUT_SPARSE : LAYOUT_DENSE;
        struct dataset *data = generate((struct data_shape){layout, 500, 6, 2, .noise = 1});
        const double least = reference_objective(data, reference_optimum(data, 0), 0);

        multiply_features(data, factors[i / 2]);
        assert_near(
            train(data, "--optimizer %s --l2 0 --epochs 20", formulas[_i].name)->report.objective,
            least, 5e-3);
    }
}

TCase *optimizers_tests(void)
{
    TCase *tests = tcase_create("optimizers");

    tcase_add_loop_test(tests, ten_steps_on_dense_rows_follow_the_formula, 0, COUNT_OF(formulas));
    tcase_add_loop_test(tests, ten_steps_on_all_sparse_rows_follow_the_formula, 0,
                        COUNT_OF(formulas));
    tcase_add_loop_test(tests, a_lost_update_of_the_state_cannot_throw_a_weight_far, 0,
                        COUNT_OF(formulas));
    tcase_add_test(tests, every_optimizer_has_a_formula_here);
    tcase_add_loop_test(tests, the_automatic_rate_nears_the_optimum_whatever_the_scale, 0,
                        COUNT_OF(formulas));
    return tests;
}
