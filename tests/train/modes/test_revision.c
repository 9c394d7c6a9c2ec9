/* AdaptiveRevision, where gradients are late. */
#include "support/reference.h"
#include "support/training.h"

#include <math.h>

#define FEATURES 12
#define RATE 0.5
#define MOST_WORKERS 64

struct server {
    double weights[FEATURES + 1];
    double sums[FEATURES + 1];
    double squares[FEATURES + 1];
    double largest[FEATURES + 1];
};

struct reader {
    double gradient[FEATURES + 1];
    struct server seen;
};

static void revise(struct server *server, const struct reader *reader)
{
    for (size_t j = 0; j <= FEATURES; j++) {
        const double g = reader->gradient[j];
        const double missed = server->sums[j] - reader->seen.sums[j];
        const double old_rate = RATE / sqrt(1 + server->largest[j]);

        server->squares[j] += g * g + 2 * g * missed;
        server->largest[j] = fmax(server->largest[j], server->squares[j]);

        const double new_rate = RATE / sqrt(1 + server->largest[j]);

        server->weights[j] += -new_rate * g + (old_rate - new_rate) * missed;
        server->sums[j] += g;
    }
}

/* The workers take the rows in turn, so each gradient is late by all the others. */
static struct server descend_late(const struct dataset *data, size_t workers)
{
    struct server server = {0};
    struct reader readers[MOST_WORKERS];

    for (size_t turn = 0; turn < data->rows.count + workers; turn++) {
        struct reader *reader = &readers[turn % workers];

        if (turn >= workers) {
            revise(&server, reader);
        }
        if (turn < data->rows.count) {
            reference_gradient(data, (struct range){turn, 1}, server.weights, 0, reader->gradient);
            reader->seen = server;
        }
    }
    return server;
}

static const char *const racing[] = {"hogwild --hot 0 --period 1", "downpour --fetch 1"};

START_TEST(late_steps_follow_the_formula)
{
    static const size_t workers[] = {3, 7, MOST_WORKERS};
    const enum layout layout = _i % 2 == 0 ? LAYOUT_SPARSE : LAYOUT_DENSE;
    const struct dataset *data =
        generate((struct data_shape){layout, 200, FEATURES, .classes = 2, .noise = 1});

    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        const struct server expected = descend_late(data, workers[i]);
        const double *weights = linear_weights(
            train(data,
                  PLAIN "--optimizer adarevision --lr %g --batch 1 --epochs 1 --sampling file "
                        "--simulate --threads %zu --mode %s",
                  RATE, workers[i], racing[_i / 2]));

        for (size_t j = 0; j <= FEATURES; j++) {
            assert_near(weights[j], expected.weights[j], 1e-5);
        }
    }
}

START_TEST(it_ends_lower_than_adagrad_after_long_delays)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_SPARSE, 4096, 30, .classes = 2, .noise = 1});
    const double least = reference_objective(data, reference_optimum(data, 1e-3), 1e-3);
    struct job job = job_of(data, "--l2 1e-3 --scale none --epochs 3 --lr 0.5 --optimizer adagrad "
                                  "--mode hogwild --hot 0 --simulate --threads 1024 --period 1");
    const double plain = fit(job)->report.objective;

    job.settings.steps.optimizer = drove_optimizer_named("adarevision");
    ck_assert_double_lt(fit(job)->report.objective - least, (plain - least) / 2);
}

START_TEST(real_workers_reach_the_optimum_in_every_mode)
{
    static const char *const options[] = {"--threads 3", "--threads 7 --batch 4 --hot 0",
                                          "--threads 64 --hot 0", "--threads 3 --noise 1e-4"};
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_SPARSE, 2000, 40, .classes = 2, .noise = 1});
    const double least = reference_objective(data, reference_optimum(data, 0.01), 0.01);

    for (size_t i = 0; drove_modes[i] != NULL; i++) {
        if (is_asynchronous(drove_modes[i])) {
            assert_near(train(data,
                              "--optimizer adarevision --l2 0.01 --scale none --epochs 8 "
                              "--mode %s %s",
                              drove_modes[i]->name, options[_i])
                            ->report.objective,
                        least, 3e-3);
        }
    }
}

TCase *revision_tests(void)
{
    TCase *tests = tcase_create("revision");

    tcase_add_loop_test(tests, late_steps_follow_the_formula, 0, 2 * COUNT_OF(racing));
    tcase_add_test(tests, it_ends_lower_than_adagrad_after_long_delays);
    tcase_add_loop_test(tests, real_workers_reach_the_optimum_in_every_mode, 0, 4);
    return tests;
}
