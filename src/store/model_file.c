#include "store/model_file.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "formats/safetensors/schema_json.h"
#include "models/layers/layer.h"
#include "store/evidence_file.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

static struct tensor_form vector_form(const char *name, size_t count)
{
    return (struct tensor_form){name, ELEMENT_F32, count, 0};
}

static struct tensor_form matrix_form(const struct tensor *tensor)
{
    return (struct tensor_form){tensor->name, ELEMENT_F32, tensor->rows, tensor->width};
}

static json_t *architecture_as_json(const struct model_settings *settings)
{
    json_t *hidden = json_array();

    for (size_t i = 0; i < settings->hidden.count; i++) {
        json_array_append_new(hidden, json_integer((json_int_t)settings->hidden.widths[i]));
    }
    if (json_array_size(hidden) != settings->hidden.count) {
        json_decref(hidden);
        return NULL;
    }
    return json_pack("{sssosssI}", "kind", settings->kind->name, "hidden", hidden, "activation",
                     drove_activations[settings->activation]->name, "rank",
                     (json_int_t)settings->rank);
}

/* Release 1.0.0 would take the loss for the kind's usual one. */
static void draft_loss(struct draft *draft, const struct model_settings *settings)
{
    if (settings->loss != NULL) {
        drove_draft_needs_version(draft, 2);
        drove_draft_json(
            draft, "loss",
            json_pack("{sssf}", "name", settings->loss->name, "quantile", settings->quantile));
    }
}

/* As tensors, which keep every bit. */
static void draft_scaling(struct draft *draft, const struct scaling *scaling, size_t features)
{
    drove_draft_tensor(draft, vector_form("scaling.factor", 1), &scaling->factor);
    drove_draft_tensor(draft, vector_form("scaling.target_shift", 1), &scaling->target_shift);
    drove_draft_tensor(draft, vector_form("scaling.target_scale", 1), &scaling->target_scale);
    if (scaling->scale != NULL) {
        drove_draft_tensor(draft, vector_form("scaling.shift", features), scaling->shift);
        drove_draft_tensor(draft, vector_form("scaling.scale", features), scaling->scale);
        drove_draft_tensor(draft, vector_form("scaling.fill", features), scaling->fill);
    }
}

static struct draft draft_predictor(const struct predictor *predictor, drove_error *error)
{
    const struct model *model = &predictor->model;

    if (drove_model_kind_named(model->settings.kind->name) == NULL) {
        drove_fail(error, DROVE_BAD_OPTION,
                   "a model of the caller's own cannot be saved, since a file cannot hold its "
                   "code: keep its parameters instead");
        return (struct draft){.error = error, .failed = true};
    }

    struct draft draft = drove_draft_new(KIND_MODEL, error);

    drove_draft_needs_version(&draft,
                              drove_activations[model->settings.activation]->format_version);
    drove_draft_json(&draft, "architecture", architecture_as_json(&model->settings));
    draft_loss(&draft, &model->settings);
    drove_draft_facts(&draft, "options", &predictor->options);
    drove_draft_schema(&draft, &predictor->schema);
    for (size_t i = 0; i < model->tensor_count; i++) {
        const struct tensor *tensor = &model->tensors[i];

        drove_draft_tensor(&draft, matrix_form(tensor), model->parameters + tensor->offset);
    }
    draft_scaling(&draft, &predictor->scaling, predictor->schema.features);
    drove_draft_evidence(&draft, predictor);
    return draft;
}

bool drove_predictor_save(const struct predictor *predictor, const char *path, drove_error *error)
{
    struct draft draft = draft_predictor(predictor, error);
    const bool saved = drove_draft_save(&draft, path);

    drove_draft_free(&draft);
    return saved;
}

bool drove_predictor_encode(const struct predictor *predictor, void **bytes, size_t *size,
                            drove_error *error)
{
    struct draft draft = draft_predictor(predictor, error);
    const bool encoded = drove_draft_encode(&draft, bytes, size);

    drove_draft_free(&draft);
    return encoded;
}

static bool parse_architecture(json_t *object, struct model_settings *settings)
{
    const char *kind = NULL;
    const char *activation = NULL;
    json_t *hidden = NULL;
    json_int_t rank = 0;

    if (json_unpack(object, "{sssosssI!}", "kind", &kind, "hidden", &hidden, "activation",
                    &activation, "rank", &rank) != 0 ||
        json_array_size(hidden) > MAX_HIDDEN_LAYERS) {
        return false;
    }
    settings->kind = drove_model_kind_named(kind);
    settings->activation = drove_activation_number(activation);
    settings->rank = (size_t)rank;
    settings->hidden.count = json_array_size(hidden);

    for (size_t i = 0; i < settings->hidden.count; i++) {
        settings->hidden.widths[i] = (size_t)json_integer_value(json_array_get(hidden, i));
        if (settings->hidden.widths[i] == 0 || settings->hidden.widths[i] > MAX_LAYER_WIDTH) {
            return false;
        }
    }
    return settings->kind != NULL && drove_activations[settings->activation] != NULL &&
           settings->rank <= MAX_LAYER_WIDTH;
}

static bool read_loss(const struct safetensors *file, struct model_settings *settings)
{
    if (json_object_get(file->metadata, "loss") == NULL) {
        return true;
    }

    json_t *object = drove_safetensors_json(file, "loss");
    const char *name = NULL;

    if (object == NULL) {
        return false;
    }
    if (json_unpack(object, "{sssf!}", "name", &name, "quantile", &settings->quantile) == 0) {
        settings->loss = drove_loss_named(name);
    }
    json_decref(object);
    return (settings->loss != NULL && settings->quantile >= 0 && settings->quantile < 1) ||
           DAMAGED(file, "its loss is not one that this release knows");
}

static bool kind_suits_schema(const struct model_kind *kind, const struct schema *schema)
{
    if (!reads_source(kind, schema)) {
        return false;
    }
    if (kind->task == TASK_AUTO) {
        return schema->task != TASK_NONE;
    }
    return kind->task == TASK_NONE || kind->task == schema->task;
}

/* A lower bound on the model's size, so that a damaged file cannot cause a huge allocation. */
static double least_parameters(const struct model_settings *settings, const struct schema *schema)
{
    double inputs = (double)schema->features;
    double count = 0;

    for (size_t i = 0; i < settings->hidden.count; i++) {
        count += inputs * (double)settings->hidden.widths[i];
        inputs = (double)settings->hidden.widths[i];
    }
    if (settings->kind->task != TASK_NONE && schema->classes.count > 2) {
        return count + inputs * (double)schema->classes.count;
    }
    return count + inputs * (double)larger(settings->rank, 1);
}

static bool create_model(const struct safetensors *file, struct predictor *predictor)
{
    json_t *object = drove_safetensors_json(file, "architecture");
    const struct schema *schema = &predictor->schema;
    struct model_settings settings = {0};
    drove_error refusal;

    if (object == NULL) {
        return false;
    }

    const bool parsed = parse_architecture(object, &settings);

    json_decref(object);
    if (!parsed || !kind_suits_schema(settings.kind, schema) ||
        least_parameters(&settings, schema) * sizeof(float) > (double)file->data_size) {
        return DAMAGED(file, "its architecture does not match the rest of it");
    }
    if (!read_loss(file, &settings)) {
        return false;
    }
    if (drove_model_create(&predictor->model, &settings, schema, &refusal)) {
        return true;
    }
    *file->error = refusal;
    return refusal.status != DROVE_NO_MEMORY && DAMAGED(file, "%s", refusal.message);
}

static bool read_floats(struct safetensors *file, struct tensor_form form, float *values)
{
    const void *stored = drove_safetensors_take(file, form);
    const size_t count = tensor_bytes(&form) / sizeof *values;
    bool finite = true;

    if (stored == NULL) {
        return false;
    }
    memcpy(values, stored, count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        finite &= isfinite(values[i]) != 0;
    }
    return finite || DAMAGED(file, "tensor \"%s\" holds a number that is not finite", form.name);
}

static bool read_parameters(struct safetensors *file, struct model *model)
{
    for (size_t i = 0; i < model->tensor_count; i++) {
        const struct tensor *tensor = &model->tensors[i];

        if (!read_floats(file, matrix_form(tensor), model->parameters + tensor->offset)) {
            return false;
        }
    }
    return true;
}

static bool read_new_floats(struct safetensors *file, const char *name, size_t count,
                            float **values)
{
    *values = drove_allocate(count, sizeof **values, file->error);
    return *values != NULL && read_floats(file, vector_form(name, count), *values);
}

static bool read_scaling(struct safetensors *file, const struct schema *schema,
                         struct scaling *scaling)
{
    if (!read_floats(file, vector_form("scaling.factor", 1), &scaling->factor) ||
        !read_floats(file, vector_form("scaling.target_shift", 1), &scaling->target_shift) ||
        !read_floats(file, vector_form("scaling.target_scale", 1), &scaling->target_scale)) {
        return false;
    }

    /* A class's number is used as an index, and so must not be shifted or scaled. */
    const bool moves_targets = scaling->target_shift != 0 || scaling->target_scale != 1;

    if (scaling->target_scale <= 0 || (schema->task == TASK_CLASSIFY && moves_targets)) {
        return DAMAGED(file, "its scaling does not suit its targets");
    }
    return !drove_safetensors_has(file, "scaling.scale") ||
           (read_new_floats(file, "scaling.shift", schema->features, &scaling->shift) &&
            read_new_floats(file, "scaling.scale", schema->features, &scaling->scale) &&
            read_new_floats(file, "scaling.fill", schema->features, &scaling->fill));
}

/* Closes the file, whether or not it was `opened`. */
static bool read_predictor(struct safetensors *file, bool opened, struct predictor *predictor)
{
    *predictor = (struct predictor){0};

    const bool read = opened && drove_safetensors_schema(file, &predictor->schema) &&
                      drove_safetensors_facts(file, "options", &predictor->options) &&
                      create_model(file, predictor) && read_parameters(file, &predictor->model) &&
                      read_scaling(file, &predictor->schema, &predictor->scaling) &&
                      drove_read_evidence(file, predictor) && drove_safetensors_all_taken(file);

    if (!read) {
        drove_predictor_free(predictor);
        *predictor = (struct predictor){0};
    }
    drove_safetensors_close(file);
    return read;
}

bool drove_predictor_load(struct predictor *predictor, const char *path, drove_error *error)
{
    struct safetensors file;
    const bool opened = drove_safetensors_load(&file, KIND_MODEL, path, error);

    return read_predictor(&file, opened, predictor);
}

bool drove_predictor_decode(struct predictor *predictor, const void *bytes, size_t size,
                            drove_error *error)
{
    struct safetensors file;
    const bool opened = drove_safetensors_open(&file, KIND_MODEL, "memory", bytes, size, error);

    return read_predictor(&file, opened, predictor);
}

bool drove_is_model_file(const char *path)
{
    struct stat status;
    char head[SAFETENSORS_HEAD];
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;

    if (file == NULL) {
        return false;
    }

    const size_t length = fread(head, 1, sizeof head, file);

    fclose(file);
    return drove_safetensors_claims(head, length, KIND_MODEL);
}
