/* The counts are metadata, which release 1.0 passes over. Only the tensors need a later one. */
#include "store/evidence_file.h"

#include "base/memory.h"

#include <float.h>
#include <string.h>

#define KEY "evidence"
#define USES "evidence.uses"

static struct tensor_form curvature_form(const struct tensor *tensor, char name[TENSOR_NAME_BYTES])
{
    snprintf(name, TENSOR_NAME_BYTES, KEY ".%s", tensor->name);
    return (struct tensor_form){name, ELEMENT_F32, tensor->rows, tensor->width};
}

static struct tensor_form couplings_form(const struct tensor *weights)
{
    return (struct tensor_form){KEY ".couplings", ELEMENT_F32, weights->rows, weights->width};
}

static void draft_curvature(struct draft *draft, const struct model *model,
                            const struct weight_curvature *curvature)
{
    const struct tensor *weights = feature_tensor(model);
    char name[TENSOR_NAME_BYTES];

    for (size_t i = 0; i < model->tensor_count; i++) {
        const struct tensor *tensor = &model->tensors[i];

        drove_draft_tensor(draft, curvature_form(tensor, name),
                           curvature->diagonal + tensor->offset);
    }
    drove_draft_tensor(draft, couplings_form(weights), curvature->couplings + weights->offset);
    drove_draft_needs_version(draft, 2);
}

static struct tensor_form uses_form(const struct predictor *predictor)
{
    return (struct tensor_form){USES, ELEMENT_F32, predictor->schema.features, 0};
}

void drove_draft_evidence(struct draft *draft, const struct predictor *predictor)
{
    const struct evidence *evidence = &predictor->evidence;

    if (evidence->rows == 0) {
        return;
    }
    drove_draft_json(draft, KEY,
                     json_pack("{sfsfsb}", "rows", evidence->rows, "row_weight",
                               evidence->row_weight, "default_l2", evidence->has_default_l2));

    if (evidence->curvature.diagonal != NULL) {
        draft_curvature(draft, &predictor->model, &evidence->curvature);
    }
    if (evidence->uses != NULL) {
        drove_draft_tensor(draft, uses_form(predictor), evidence->uses);
        drove_draft_needs_version(draft, 2);
    }
}

static bool read_counts(const struct safetensors *file, struct evidence *evidence)
{
    json_t *object = drove_safetensors_json(file, KEY);
    int is_default = 0;

    if (object == NULL) {
        return false;
    }

    const bool parsed = json_unpack(object, "{sFsFsb}", "rows", &evidence->rows, "row_weight",
                                    &evidence->row_weight, "default_l2", &is_default) == 0;

    json_decref(object);
    evidence->has_default_l2 = is_default != 0;
    return (parsed && evidence->rows > 0 && evidence->row_weight > 0) ||
           DAMAGED(file, "its evidence counts no rows");
}

static bool read_amounts(struct safetensors *file, struct tensor_form form, float least,
                         float *amounts)
{
    const void *stored = drove_safetensors_take(file, form);
    const size_t count = tensor_bytes(&form) / sizeof *amounts;
    bool is_sound = true;

    if (stored == NULL) {
        return false;
    }
    memcpy(amounts, stored, count * sizeof *amounts);
    for (size_t i = 0; i < count; i++) {
        is_sound &= amounts[i] >= least && amounts[i] <= FLT_MAX;
    }
    return is_sound || DAMAGED(file, "tensor \"%s\" holds a number out of range", form.name);
}

static bool read_curvature(struct safetensors *file, const struct model *model,
                           struct weight_curvature *curvature)
{
    const struct tensor *weights = feature_tensor(model);
    char name[TENSOR_NAME_BYTES];

    if (!drove_safetensors_has(file, couplings_form(weights).name)) {
        return true;
    }
    curvature->diagonal = drove_allocate(model->size, sizeof(float), file->error);
    curvature->couplings = drove_allocate(model->size, sizeof(float), file->error);

    bool done = curvature->diagonal != NULL && curvature->couplings != NULL &&
                read_amounts(file, couplings_form(weights), -FLT_MAX,
                             curvature->couplings + weights->offset);

    for (size_t i = 0; done && i < model->tensor_count; i++) {
        const struct tensor *tensor = &model->tensors[i];

        done = read_amounts(file, curvature_form(tensor, name), 0,
                            curvature->diagonal + tensor->offset);
    }
    return done;
}

static bool read_uses(struct safetensors *file, struct predictor *predictor)
{
    float **uses = &predictor->evidence.uses;

    if (!drove_safetensors_has(file, USES)) {
        return true;
    }
    *uses = drove_allocate(predictor->schema.features, sizeof **uses, file->error);
    return *uses != NULL && read_amounts(file, uses_form(predictor), 0, *uses);
}

bool drove_read_evidence(struct safetensors *file, struct predictor *predictor)
{
    return json_object_get(file->metadata, KEY) == NULL ||
           (read_counts(file, &predictor->evidence) &&
            read_curvature(file, &predictor->model, &predictor->evidence.curvature) &&
            read_uses(file, predictor));
}
