/* Writes the seeds that are drove's own files, so that they are always of the present version.
 * The argument is the absolute path of a folder that has a folder for each target. */
#include "fuzz/small_run.h"
#include "store/model_file.h"
#include "store/samples.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define ROWS 12

static const char *corpora;
static drove_error error;

static const struct {
    const char *path;
    struct read_settings settings;
    const char *model;
} samples[] = {
    {"classes", {0}, "logistic"},
    {"classes", {.task = TASK_NONE}, "pca"},
    {"values", {0}, "linear"},
    {"images", {.labels_path = "labels"}, "mlp"},
    {"table", {.weight = "count"}, "logistic"},
    {"ratings", {.ratings = true, .task = TASK_REGRESS}, "mf"},
};

static void add_seed(const char *path, const char *target, int number)
{
    char seed[PATH_MAX];
    size_t size = 0;
    char *bytes = read_bytes(path, &size);

    snprintf(seed, sizeof seed, "%s/%s/%s-%d", corpora, target, path, number);
    write_bytes(seed, bytes, size);
    free(bytes);
}

START_TEST(a_model_and_a_packed_file_of_each_sample)
{
    write_sparse("classes", ROWS, 3, 1);
    write_sparse("values", ROWS, 0, 2);
    write_images("images", "labels", ROWS);
    write_table("table", ROWS);
    write_ratings("ratings", ROWS);

    struct dataset data = read_data(samples[_i].path, samples[_i].settings, NULL);
    struct predictor *predictor = random_predictor(&data, samples[_i].model, SCALE_AUTO);

    assert_succeeds(drove_predictor_save(predictor, "model", &error), error);
    assert_succeeds(drove_pack(samples[_i].path, &samples[_i].settings, "packed", &error), error);
    add_seed("model", "model", _i);
    add_seed("model", "safetensors", _i);
    add_seed("packed", "packed", _i);
    add_seed("packed", "safetensors", _i);
    free_predictor(predictor);
    drove_dataset_free(&data);
}

START_TEST(a_checkpoint)
{
    const struct checkpoint checkpoint = small_run();

    assert_succeeds(drove_checkpoint_save(&checkpoint, "checkpoint", &error), error);
    add_seed("checkpoint", "checkpoint", 0);
    add_seed("checkpoint", "safetensors", 0);
}

static TCase *seeds(void)
{
    TCase *tests = tcase_create("seeds");

    tcase_add_loop_test(tests, a_model_and_a_packed_file_of_each_sample, 0, COUNT_OF(samples));
    tcase_add_test(tests, a_checkpoint);
    return tests;
}

int main(int count, char **arguments)
{
    TCase *(*const cases[])(void) = {seeds};

    corpora = arguments[count - 1];
    return run_suites("seeds", cases, COUNT_OF(cases));
}
