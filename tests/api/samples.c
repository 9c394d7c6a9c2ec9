#include "api/samples.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Thread_local drove_error error;

void assert_fails(drove_status status, drove_status expected, const char *part)
{
    ck_assert_msg(status == expected, "status %d, not %d: %s", status, expected, error.message);
    ck_assert_int_eq(error.status, expected);
    assert_contains(error.message, part);
}

/* Between -1 and 1, and exact in a short decimal. */
static float draw(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (float)(*state >> 56) / 128 - 1;
}

struct sample make_sample(size_t classes, uint64_t seed)
{
    struct sample sample;

    for (size_t i = 0; i < ROWS; i++) {
        float *row = sample.values + i * WIDTH;

        for (size_t j = 0; j < WIDTH; j++) {
            row[j] = draw(&seed);
        }

        const float signal = row[0] - row[1] / 2 + draw(&seed) / 4; /* within 1.75 of 0 */

        sample.targets[i] =
            classes > 0 ? 10 * ceilf((signal + 1.8F) / 3.6F * (float)classes) : 100 + 8 * signal;
        sample.weights[i] = (float)(i % 4);
    }
    return sample;
}

drove_data *dense_data(const struct sample *sample)
{
    drove_data *data = NULL;

    assert_ok(
        drove_data_from_dense(&data, ROWS, WIDTH, sample->values, sample->targets, NULL, &error));
    return data;
}

drove_data *sample_data(size_t classes)
{
    const struct sample sample = make_sample(classes, 1);

    return dense_data(&sample);
}

void write_libsvm(const char *path, const struct sample *sample)
{
    FILE *file = fopen(path, "w");

    ck_assert_ptr_nonnull(file);
    for (size_t i = 0; i < ROWS; i++) {
        fprintf(file, "%.9g", sample->targets[i]);
        for (size_t j = 0; j < WIDTH; j++) {
            fprintf(file, " %zu:%.9g", 7 * j, sample->values[i * WIDTH + j]);
        }
        fputc('\n', file);
    }
    ck_assert_int_eq(fclose(file), 0);
}

drove_options *options_of(const char *settings)
{
    drove_options *options = NULL;
    char name[32];
    char value[64];
    int length = 0;

    assert_ok(drove_options_new(&options, &error));
    while (sscanf(settings, " %31[^=]=%63s%n", name, value, &length) == 2) {
        assert_ok(drove_options_set(options, name, value, &error));
        settings += length;
    }
    ck_assert_str_eq(settings, "");
    return options;
}

drove_trainer *trainer_of(const char *settings)
{
    drove_options *options = options_of(settings);
    drove_trainer *trainer = NULL;

    assert_ok(drove_trainer_new(&trainer, options, &error));
    drove_options_destroy(options);
    return trainer;
}

drove_model *model_of(const char *settings, const drove_data *data)
{
    drove_trainer *trainer = trainer_of(settings);
    drove_model *model = NULL;

    assert_ok(drove_trainer_fit(&model, trainer, data, NULL, &error));
    drove_trainer_destroy(trainer);
    return model;
}

bool same_model(const drove_model *a, const drove_model *b)
{
    void *bytes[2] = {NULL, NULL};
    size_t sizes[2] = {0, 0};

    assert_ok(drove_model_to_bytes(a, &bytes[0], &sizes[0], &error));
    assert_ok(drove_model_to_bytes(b, &bytes[1], &sizes[1], &error));

    const bool same = sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0;

    free(bytes[0]);
    free(bytes[1]);
    return same;
}

float *predictions_of(const drove_model *model, const drove_data *data, drove_prediction kind)
{
    const size_t count = drove_data_rows(data) * drove_model_width(model, kind);
    float *predictions = calloc(count + 1, sizeof *predictions);

    assert_ok(drove_model_predict(model, data, NULL, kind, predictions, count, &error));
    return predictions;
}
