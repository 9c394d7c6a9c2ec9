/* A model of your own: Poisson regression. A count y has the mean exp(w.x), so a row's loss is
 * exp(w.x) - y w.x, up to a constant, and its gradient is (exp(w.x) - y) x.
 *
 *     ./poisson [sync|hogwild|locked|local]
 */
#include <drove.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 20000,
    WIDTH = 3
};

struct observation {
    float x[WIDTH];
    float count;
};

static double dot(const float *weights, const float *x)
{
    double sum = 0;

    for (size_t j = 0; j < WIDTH; j++) {
        sum += (double)weights[j] * x[j];
    }
    return sum;
}

/* Workers call this at the same time, so it writes to nothing but `sums`. */
static double gradient(void *context, const float *weights, const uint32_t *rows, size_t count,
                       float *sums)
{
    const struct observation *observations = context;
    double loss = 0;

    for (size_t i = 0; i < count; i++) {
        const struct observation *row = &observations[rows[i]];
        const double score = dot(weights, row->x);
        const double mean = exp(score);

        loss += mean - row->count * score;
        for (size_t j = 0; j < WIDTH; j++) {
            sums[j] += (float)(mean - row->count) * row->x[j];
        }
    }
    return loss;
}

static double uniform(void)
{
    return (rand() + 0.5) / (RAND_MAX + 1.0);
}

/* A count is how many exponential waits fit into the mean. */
static struct observation observe(const float *truth)
{
    struct observation row = {.x = {1, (float)(2 * uniform() - 1), (float)(2 * uniform() - 1)}};
    double left = exp(dot(truth, row.x)) + log(uniform());

    while (left > 0) {
        row.count++;
        left += log(uniform());
    }
    return row;
}

int main(int argc, char **argv)
{
    static struct observation observations[ROWS];
    const float truth[WIDTH] = {1.0F, 0.5F, -0.3F};
    drove_options *options = NULL;
    drove_data *data = NULL;
    drove_trainer *trainer = NULL;
    drove_model *model = NULL;
    drove_error error;

    for (size_t i = 0; i < ROWS; i++) {
        observations[i] = observe(truth);
    }

    if (drove_options_new(&options, &error) ||
        drove_options_set(options, "mode", argc > 1 ? argv[1] : "sync", &error) ||
        drove_options_set(options, "threads", "2", &error) ||
        drove_options_set(options, "epochs", "10", &error) ||
        drove_trainer_new(&trainer, options, &error) ||
        drove_data_from_function(&data, ROWS, WIDTH, NULL, gradient, observations, &error) ||
        drove_trainer_check_gradient(trainer, data, NULL, &error) ||
        drove_trainer_fit(&model, trainer, data, NULL, &error)) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        for (size_t j = 0; j < WIDTH; j++) {
            printf("fitted %6.3f  true %6.3f\n", drove_model_weights(model, NULL)[j], truth[j]);
        }
    }

    drove_model_destroy(model);
    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
    drove_options_destroy(options);
    return error.status != DROVE_OK;
}
