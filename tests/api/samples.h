/* Small problems, and short ways to train on them through drove.h. */
#ifndef DROVE_TESTS_API_SAMPLES_H
#define DROVE_TESTS_API_SAMPLES_H

#include "support/support.h"

#define ROWS ((size_t)240)
#define WIDTH ((size_t)5)

extern _Thread_local drove_error error;

#define assert_ok(call) ck_assert_msg((call) == DROVE_OK, "%s", error.message)
void assert_fails(drove_status status, drove_status expected, const char *part);

/* Classes are labelled 10, 20 and so on. Without classes, a target is a noisy linear function. */
struct sample {
    float values[ROWS * WIDTH];
    float targets[ROWS];
    float weights[ROWS];
};

struct sample make_sample(size_t classes, uint64_t seed);

/* These leave out the weights. */
drove_data *dense_data(const struct sample *sample);
drove_data *sample_data(size_t classes);
void write_libsvm(const char *path, const struct sample *sample);

/* From "l2=0.1 epochs=3". */
drove_options *options_of(const char *settings);
drove_trainer *trainer_of(const char *settings);
drove_model *model_of(const char *settings, const drove_data *data);

bool same_model(const drove_model *a, const drove_model *b);

/* For the caller to free. */
float *predictions_of(const drove_model *model, const drove_data *data, drove_prediction kind);

#endif
