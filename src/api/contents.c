/* What a caller can read of a model: what it is, its tensors, and the names of its features. */
#include "api/describe.h"
#include "api/entry.h"
#include "api/handles.h"
#include "api/report.h"
#include "base/memory.h"
#include "store/export.h"
#include "train/options/choices.h"

#include <stdio.h>

/* The model's own tensors, the scaling's, and the three that are worked out. */
#define MAX_LISTED (COUNT_OF(((struct model *)NULL)->tensors) + 9)

/* Room for a tensor's name and a comma. */
#define NAME_ROOM 24

/* One of the three arrays is set. */
struct listed_tensor {
    const char *name;
    size_t rows;
    size_t width;
    const float *floats;
    const double *doubles;
    const uint32_t *ids;
};

struct listing {
    struct listed_tensor tensors[MAX_LISTED];
    size_t count;
    struct folded folded;
};

static void list(struct listing *listing, struct listed_tensor tensor)
{
    listing->tensors[listing->count++] = tensor;
}

static void list_floats(struct listing *listing, const char *name, size_t rows, size_t width,
                        const float *values)
{
    if (values != NULL) {
        list(listing, (struct listed_tensor){name, rows, width, .floats = values});
    }
}

static void list_stored(struct listing *listing, const struct predictor *predictor)
{
    const struct model *model = &predictor->model;
    const struct scaling *scaling = &predictor->scaling;
    const size_t features = predictor->schema.features;

    for (size_t i = 0; i < model->tensor_count; i++) {
        const struct tensor *tensor = &model->tensors[i];

        list_floats(listing, tensor->name, tensor->rows, tensor->width,
                    model->parameters + tensor->offset);
    }
    list_floats(listing, "scaling.factor", 1, 1, &scaling->factor);
    list_floats(listing, "scaling.target_shift", 1, 1, &scaling->target_shift);
    list_floats(listing, "scaling.target_scale", 1, 1, &scaling->target_scale);
    list_floats(listing, "scaling.shift", features, 1, scaling->shift);
    list_floats(listing, "scaling.scale", features, 1, scaling->scale);
    list_floats(listing, "scaling.fill", features, 1, scaling->fill);
    if (predictor->schema.ids != NULL) {
        list(listing, (struct listed_tensor){"ids", features, 1, .ids = predictor->schema.ids});
    }
}

/* A model that has no one weight for a feature refuses to be folded, which is no failure here. */
static bool list_folded(struct listing *listing, const struct predictor *predictor,
                        drove_error *error)
{
    struct folded *folded = &listing->folded;
    drove_error refusal;

    if (!drove_fold_weights(folded, predictor, &refusal)) {
        return refusal.status == DROVE_BAD_OPTION ||
               FAIL(error, refusal.status, "%s", refusal.message);
    }
    list(listing, (struct listed_tensor){"coefficients", folded->features, folded->outputs,
                                         .doubles = folded->weights});
    list(listing,
         (struct listed_tensor){"intercepts", 1, folded->outputs, .doubles = folded->intercepts});
    return true;
}

/* A comma-separated list, in names[MAX_LISTED * NAME_ROOM]. */
static void join_names(const struct listing *listing, char *names)
{
    for (size_t i = 0; i < listing->count; i++) {
        names += snprintf(names, NAME_ROOM, "%s%s", i > 0 ? "," : "", listing->tensors[i].name);
    }
}

static void fill_report(drove_report *report, const struct predictor *predictor,
                        const char *tensors)
{
    static const char *const inputs[] = {
        [SOURCE_IDS] = "sparse",
        [SOURCE_GRID] = "dense",
        [SOURCE_TABLE] = "table",
        [SOURCE_RATINGS] = "ratings",
    };
    const struct schema *schema = &predictor->schema;

    drove_report_add_text(report, "model", predictor->model.settings.kind->name);
    drove_describe_loss(report, &predictor->model.settings);
    drove_report_add_text(report, "task",
                          schema->task == TASK_NONE ? "none" : drove_task_names(schema->task));
    drove_report_add_text(report, "input", inputs[schema->source]);
    drove_report_add_number(report, "features", (double)schema->features);
    drove_report_add_text(report, "tensors", tensors);
}

static bool describe(drove_report **result, const struct predictor *predictor, drove_error *error)
{
    struct listing listing = {0};

    list_stored(&listing, predictor);
    if (!list_folded(&listing, predictor, error)) {
        return false;
    }

    /* One block, so that the report takes its text with it. */
    struct {
        drove_report report;
        char tensors[MAX_LISTED * NAME_ROOM];
    } *block = drove_allocate(1, sizeof *block, error);

    if (block != NULL) {
        join_names(&listing, block->tensors);
        fill_report(&block->report, predictor, block->tensors);
        *result = &block->report;
    }
    drove_folded_weights_free(&listing.folded);
    return block != NULL;
}

drove_status drove_model_describe(drove_report **report, const drove_model *model,
                                  drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(report, &entry) && GIVEN(model, &entry) &&
                      drove_require_built_in(model, &entry.error) &&
                      describe(report, &model->predictor, &entry.error);

    return drove_leave(&entry, done, error);
}

static const struct listed_tensor *find_tensor(const struct listing *listing, const char *name)
{
    for (size_t i = 0; i < listing->count; i++) {
        if (strcmp(listing->tensors[i].name, name) == 0) {
            return &listing->tensors[i];
        }
    }
    return NULL;
}

static bool refuse_name(const struct listing *listing, const char *name, drove_error *error)
{
    char names[MAX_LISTED * NAME_ROOM];

    join_names(listing, names);
    return FAIL(error, DROVE_BAD_OPTION, "the model has no tensor \"%.60s\"; it has %s", name,
                names);
}

static bool copy_values(const struct listed_tensor *tensor, double *values, size_t capacity,
                        drove_error *error)
{
    const size_t count = tensor->rows * tensor->width;

    if (count > capacity) {
        return FAIL(error, DROVE_BAD_OPTION, "the %zu numbers of \"%s\" do not fit in %zu", count,
                    tensor->name, capacity);
    }
    for (size_t i = 0; i < count; i++) {
        if (tensor->floats != NULL) {
            values[i] = tensor->floats[i];
        } else {
            values[i] = tensor->ids != NULL ? tensor->ids[i] : tensor->doubles[i];
        }
    }
    return true;
}

static bool copy_tensor(const struct predictor *predictor, const char *name, size_t shape[2],
                        double *values, size_t capacity, drove_error *error)
{
    struct listing listing = {0};

    list_stored(&listing, predictor);
    if (find_tensor(&listing, name) == NULL && !list_folded(&listing, predictor, error)) {
        return false;
    }

    const struct listed_tensor *tensor = find_tensor(&listing, name);
    bool done = false;

    if (tensor == NULL) {
        refuse_name(&listing, name, error);
    } else {
        shape[0] = tensor->rows;
        shape[1] = tensor->width;
        done = values == NULL || copy_values(tensor, values, capacity, error);
    }
    drove_folded_weights_free(&listing.folded);
    return done;
}

drove_status drove_model_copy_tensor(const drove_model *model, const char *name, size_t shape[2],
                                     double *values, size_t capacity, drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && GIVEN(model, &entry) && GIVEN(name, &entry) &&
                      GIVEN(shape, &entry) && drove_require_built_in(model, &entry.error) &&
                      copy_tensor(&model->predictor, name, shape, values, capacity, &entry.error);

    return drove_leave(&entry, done, error);
}

size_t drove_model_feature_name(const drove_model *model, size_t index, char *name, size_t size)
{
    if (name == NULL || size == 0) {
        return 0;
    }

    name[0] = '\0';
    if (model != NULL && model->custom_parameters == 0 &&
        index < model->predictor.schema.features) {
        drove_schema_feature_name(&model->predictor.schema, index, name, size);
    }
    return strlen(name);
}
