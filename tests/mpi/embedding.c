/* One rank of embedding.sh: a program that uses nothing but the installed interface. */
#include <drove_mpi.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROWS 101

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static drove_error error;

static void require(bool holds, const char *condition, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s does not hold; the last error was \"%s\"\n", __FILE__, line,
                condition, error.message);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static int rank_in(MPI_Comm communicator)
{
    int rank = 0;

    MPI_Comm_rank(communicator, &rank);
    return rank;
}

/* From "name=value name=value". */
static drove_options *options_of(const char *text, const drove_group *group)
{
    drove_options *options = NULL;
    char name[32];
    char value[32];
    int length = 0;

    REQUIRE(drove_options_new(&options, &error) == DROVE_OK);
    for (; sscanf(text, " %31[^=]=%31s%n", name, value, &length) == 2; text += length) {
        REQUIRE(drove_options_set(options, name, value, &error) == DROVE_OK);
    }
    drove_options_use_group(options, group);
    return options;
}

/* Ends the options and the data. NULL if the fit fails. */
static drove_model *fit(drove_options *options, drove_data *data)
{
    drove_trainer *trainer = NULL;
    drove_model *model = NULL;

    REQUIRE(drove_trainer_new(&trainer, options, &error) == DROVE_OK);
    drove_trainer_fit(&model, trainer, data, NULL, &error);
    drove_trainer_destroy(trainer);
    drove_data_destroy(data);
    drove_options_destroy(options);
    return model;
}

static void all_ranks_end_with_the_same_bytes(const drove_group *group, const char *path,
                                              const char *settings)
{
    drove_options *options = options_of(settings, group);
    drove_data *data = NULL;
    void *bytes = NULL;
    size_t size = 0;

    REQUIRE(drove_options_set(options, "epochs", "2", &error) == DROVE_OK);
    REQUIRE(drove_data_read(&data, path, NULL, options, &error) == DROVE_OK);

    drove_model *model = fit(options, data);

    REQUIRE(drove_model_to_bytes(model, &bytes, &size, &error) == DROVE_OK);

    void *first_ranks = malloc(size);

    memcpy(first_ranks, bytes, size);
    MPI_Bcast(first_ranks, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD);
    require(memcmp(first_ranks, bytes, size) == 0, settings, __LINE__);
    free(first_ranks);
    free(bytes);
    drove_model_destroy(model);
}

static drove_data *points_on_a_line(float slope)
{
    drove_data *data = NULL;
    float values[ROWS];
    float targets[ROWS];

    for (size_t row = 0; row < ROWS; row++) {
        values[row] = (float)row / 50 - 1;
        targets[row] = slope * values[row];
    }
    REQUIRE(drove_data_from_dense(&data, ROWS, 1, values, targets, NULL, &error) == DROVE_OK);
    return data;
}

static void two_communicators_train_apart(void)
{
    const int half = rank_in(MPI_COMM_WORLD) % 2;
    const float slope = half == 0 ? 3 : -2;
    MPI_Comm communicator = MPI_COMM_NULL;
    drove_group *group = NULL;
    drove_data *points = points_on_a_line(slope);
    float predictions[ROWS];

    MPI_Comm_split(MPI_COMM_WORLD, half, 0, &communicator);
    REQUIRE(drove_group_new(&group, communicator, &error) == DROVE_OK);
    MPI_Comm_free(&communicator);

    drove_model *model = fit(
        options_of("model=linear scale=none l2=0 optimizer=sgd lr=1 batch=all epochs=60", group),
        points_on_a_line(slope));

    REQUIRE(drove_model_predict(model, points, NULL, DROVE_VALUES, predictions, ROWS, &error) ==
            DROVE_OK);
    REQUIRE(fabsf(predictions[ROWS - 1] - slope) < 1e-3F);
    drove_data_destroy(points);
    drove_model_destroy(model);
    drove_group_destroy(group);
}

/* The loss of row i is (w - i)^2 / 2, so the optimum is the mean of all ranks' row numbers. */
static double pull_to_row(void *context, const float *weights, const uint32_t *rows, size_t count,
                          float *sums)
{
    double loss = 0;

    (void)context;
    for (size_t i = 0; i < count; i++) {
        const float residual = weights[0] - (float)rows[i];

        sums[0] += residual;
        loss += 0.5 * residual * residual;
    }
    return loss;
}

static void a_model_of_the_callers_own_meets_every_row_once(const drove_group *group)
{
    drove_data *data = NULL;
    size_t count = 0;

    REQUIRE(drove_data_from_function(&data, ROWS, 1, NULL, pull_to_row, NULL, &error) == DROVE_OK);

    drove_model *model = fit(
        options_of("l2=0 optimizer=sgd lr=1 schedule=constant batch=all epochs=1", group), data);

    REQUIRE(model != NULL);
    REQUIRE(fabsf(drove_model_weights(model, &count)[0] - (ROWS - 1) / 2.0F) < 1e-4F);
    drove_model_destroy(model);
}

static void ranks_that_differ_are_all_refused(const drove_group *group)
{
    const bool is_odd_one = rank_in(MPI_COMM_WORLD) == 1;

    REQUIRE(fit(options_of("", group), points_on_a_line(is_odd_one ? 1 : 2)) == NULL);
    REQUIRE(strstr(error.message, "different training data") != NULL);
    REQUIRE(fit(options_of(is_odd_one ? "batch=5" : "", group), points_on_a_line(1)) == NULL);
    REQUIRE(strstr(error.message, "--batch is not the same") != NULL);
}

int main(void)
{
    static const char *const runs[][2] = {
        {"rows", "batch=64"},
        {"rows", "batch=64 threads=2 reduce=clause l1=1e-3 clip=0.1 average=true"},
        {"rows", "mode=local threads=2 holdout=0.2 patience=1"},
        {"rows", "mode=local elastic=0.3 average=true"},
        {"rows", "mode=hogwild threads=2 period=20 l1=1e-3"},
        {"rows", "mode=locked threads=2 average=true"},
        {"rows", "model=mlp hidden=4 batch=64 noise=0.01"},
        {"packed", "batch=64 class-weight=balanced"},
        {"grid", "model=mlp hidden=8 batch=64 optimizer=adam"},
        {"grid", "model=mlp hidden=8 mode=hogwild threads=2"},
        {"grid", "model=pca rank=2 batch=64"},
        {"triples", "model=mf rank=3 batch=64"},
        {"triples", "model=mf rank=3 mode=hogwild"},
    };
    drove_group *group = NULL;
    int threading = 0;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    REQUIRE(drove_group_new(&group, MPI_COMM_WORLD, &error) == DROVE_OK);

    ranks_that_differ_are_all_refused(group);
    for (size_t i = 0; i < sizeof runs / sizeof runs[0]; i++) {
        all_ranks_end_with_the_same_bytes(group, runs[i][0], runs[i][1]);
    }
    two_communicators_train_apart();
    a_model_of_the_callers_own_meets_every_row_once(group);

    drove_group_destroy(group);
    return MPI_Finalize();
}
