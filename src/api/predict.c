/* From a model's scores to predictions: labels, probabilities, or values in the data's units. */
#include "api/predict.h"

#include "api/entry.h"
#include "api/handles.h"
#include "api/scoring.h"
#include "formats/io/decimal.h"
#include "models/score.h"

#include <math.h>

struct prediction {
    const struct predictor *predictor;
    const struct id_map *index;
    drove_prediction kind;
    size_t width;
    double offset;  /* added to each value */
    float *results; /* [rows x width] */
};

/* NaN for a label that is a word. */
static float label_as_number(const struct schema *schema, size_t class)
{
    const char *label = name_at(&schema->classes, class);
    const char *end = label + strlen(label);
    float number = NAN;

    return drove_parse_decimal(label, end, &number) == end ? number : NAN;
}

static bool labels_are_numbers(const struct schema *schema)
{
    for (size_t i = 0; i < schema->classes.count; i++) {
        if (isnan(label_as_number(schema, i))) {
            return false;
        }
    }
    return true;
}

static size_t width_of(const struct predictor *predictor, drove_prediction kind)
{
    const struct model *model = &predictor->model;

    if (predictor->schema.task != TASK_CLASSIFY) {
        return kind == DROVE_VALUES ? model->outputs : 0;
    }
    switch (kind) {
    case DROVE_VALUES:
        return labels_are_numbers(&predictor->schema) ? 1 : 0;
    case DROVE_CLASSES:
        return 1;
    case DROVE_PROBABILITIES:
        return gives_probabilities(model) ? predictor->schema.classes.count : 0;
    case DROVE_SCORES:
        return model->outputs;
    }
    return 0;
}

size_t drove_model_width(const drove_model *model, drove_prediction kind)
{
    struct entry entry;
    const bool usable = drove_enter(&entry) && model != NULL && model->custom_parameters == 0;
    const size_t width = usable ? width_of(&model->predictor, kind) : 0;

    drove_leave(&entry, true, NULL);
    return width;
}

/* The softmax. One score stands for two classes, of which the first scores 0. */
static void find_probabilities(const float *scores, size_t outputs, float *probabilities)
{
    if (outputs == 1) {
        probabilities[0] = (float)(1 / (1 + exp((double)scores[0])));
        probabilities[1] = (float)(1 / (1 + exp(-(double)scores[0])));
        return;
    }

    const float largest = scores[drove_best_class(scores, outputs)];
    double sum = 0;

    for (size_t k = 0; k < outputs; k++) {
        probabilities[k] = expf(scores[k] - largest);
        sum += probabilities[k];
    }
    for (size_t k = 0; k < outputs; k++) {
        probabilities[k] = (float)(probabilities[k] / sum);
    }
}

static void predict_row(const struct prediction *prediction, const float *scores, float *result)
{
    const struct predictor *predictor = prediction->predictor;
    const size_t outputs = predictor->model.outputs;

    if (predictor->schema.task == TASK_REGRESS) {
        *result = (float)(prediction->offset + value_of_score(predictor, *scores));
    } else if (predictor->schema.task == TASK_NONE || prediction->kind == DROVE_SCORES) {
        memcpy(result, scores, outputs * sizeof *scores);
    } else if (prediction->kind == DROVE_PROBABILITIES) {
        find_probabilities(scores, outputs, result);
    } else if (prediction->kind == DROVE_CLASSES) {
        *result = (float)drove_best_class(scores, outputs);
    } else {
        *result = label_as_number(&predictor->schema, drove_best_class(scores, outputs));
    }
}

static bool predict_block(void *context, const struct scored *block, drove_error *error)
{
    const struct prediction *prediction = context;

    (void)error;
    for (size_t i = 0; i < block->positions.count; i++) {
        predict_row(prediction, block->scores + i * prediction->predictor->model.outputs,
                    prediction->results + (block->positions.first + i) * prediction->width);
    }
    return true;
}

static bool check_room(const struct prediction *prediction, size_t rows, size_t capacity,
                       drove_error *error)
{
    static const char *const kinds[] = {
        [DROVE_VALUES] = "values, since its labels are words",
        [DROVE_CLASSES] = "classes",
        [DROVE_PROBABILITIES] = "probabilities",
        [DROVE_SCORES] = "scores for classes",
    };

    if (prediction->width == 0) {
        return FAIL(error, DROVE_BAD_OPTION, "this %s model gives no %s",
                    prediction->predictor->model.settings.kind->name,
                    (size_t)prediction->kind < COUNT_OF(kinds) ? kinds[prediction->kind]
                                                               : "such prediction");
    }
    if (capacity / prediction->width < rows) {
        return FAIL(error, DROVE_BAD_OPTION, "%zu rows of %zu predictions do not fit in %zu", rows,
                    prediction->width, capacity);
    }
    return true;
}

static bool predict(struct prediction *prediction, const drove_data *data,
                    const drove_options *given, size_t capacity, drove_error *error)
{
    const struct predictor *predictor = prediction->predictor;
    const struct drove_options options = options_or_defaults(given);
    const struct scoring scoring = {
        .predictor = predictor, .options = &options, .take = predict_block, .context = prediction};
    struct adapted rows = {0};

    prediction->width = width_of(predictor, prediction->kind);
    if (prediction->offset != 0) {
        drove_warn(&options.read.warnings,
                   "predictions near %.9g are rounded to a float's seven digits; `drove predict` "
                   "prints the rest",
                   prediction->offset);
    }

    const bool done = check_room(prediction, drove_data_rows(data), capacity, error) &&
                      drove_adapt_to_schema(&rows, data, &predictor->schema, prediction->index,
                                            &options.read.warnings, error) &&
                      drove_score_rows(&scoring, rows.set, error);

    drove_adapted_free(&rows);
    return done;
}

double drove_model_target_offset(const drove_model *model)
{
    return model->predictor.schema.target_offset;
}

static drove_status enter_and_predict(const drove_model *model, const drove_data *data,
                                      const drove_options *options, struct prediction prediction,
                                      size_t capacity, drove_error *error)
{
    const float *predictions = prediction.results;
    struct entry entry;
    bool done = drove_enter(&entry) && GIVEN(model, &entry) && GIVEN(data, &entry) &&
                GIVEN(predictions, &entry) && drove_require_built_in(model, &entry.error);

    if (done) {
        prediction.predictor = &model->predictor;
        prediction.index = &model->index;
        done = predict(&prediction, data, options, capacity, &entry.error);
    }
    return drove_leave(&entry, done, error);
}

drove_status drove_model_predict_less_offset(const drove_model *model, const drove_data *data,
                                             const drove_options *options, drove_prediction kind,
                                             float *predictions, size_t capacity,
                                             drove_error *error)
{
    const struct prediction prediction = {.kind = kind, .results = predictions};

    return enter_and_predict(model, data, options, prediction, capacity, error);
}

drove_status drove_model_predict(const drove_model *model, const drove_data *data,
                                 const drove_options *options, drove_prediction kind,
                                 float *predictions, size_t capacity, drove_error *error)
{
    const struct prediction prediction = {
        .kind = kind,
        .offset = model != NULL ? drove_model_target_offset(model) : 0,
        .results = predictions,
    };

    return enter_and_predict(model, data, options, prediction, capacity, error);
}
