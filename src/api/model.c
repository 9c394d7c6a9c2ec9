/* The model handle: loading, saving, and what it can tell of itself. */
#include "api/entry.h"
#include "api/handles.h"
#include "base/memory.h"
#include "formats/table/parse/spelling_cache.h"
#include "store/model_file.h"

bool drove_require_built_in(const drove_model *model, drove_error *error)
{
    return model->custom_parameters == 0 ||
           FAIL(error, DROVE_BAD_OPTION, "a model of your own offers only drove_model_weights");
}

bool drove_model_index(drove_model *model, drove_error *error)
{
    const struct schema *schema = &model->predictor.schema;

    model->spellings = drove_spelling_cache_new(schema->column_count, error);
    return model->spellings != NULL &&
           (schema->ids == NULL || drove_id_map_of_schema(&model->index, schema, error));
}

drove_model *drove_model_share(const drove_model *model)
{
    drove_model *shared = (drove_model *)model;

    atomic_fetch_add(&shared->shares, 1);
    return shared;
}

/* From the file at `path`, or else from the bytes. */
static bool load(drove_model **result, const char *path, const void *bytes, size_t size,
                 drove_error *error)
{
    drove_model *model = drove_allocate(1, sizeof *model, error);

    if (model == NULL) {
        return false;
    }

    const bool done = path != NULL ? drove_predictor_load(&model->predictor, path, error)
                                   : drove_predictor_decode(&model->predictor, bytes, size, error);

    if (!done || !drove_model_index(model, error)) {
        drove_model_destroy(model);
        return false;
    }
    *result = model;
    return true;
}

drove_status drove_model_load(drove_model **model, const char *path, drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(model, &entry) && GIVEN(path, &entry) &&
                      load(model, path, NULL, 0, &entry.error);

    return drove_leave(&entry, done, error);
}

drove_status drove_model_from_bytes(drove_model **model, const void *bytes, size_t size,
                                    drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(model, &entry) && GIVEN(bytes, &entry) &&
                      load(model, NULL, bytes, size, &entry.error);

    return drove_leave(&entry, done, error);
}

drove_status drove_model_save(const drove_model *model, const char *path, drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && GIVEN(model, &entry) && GIVEN(path, &entry) &&
                      drove_require_built_in(model, &entry.error) &&
                      drove_predictor_save(&model->predictor, path, &entry.error);

    return drove_leave(&entry, done, error);
}

drove_status drove_model_to_bytes(const drove_model *model, void **bytes, size_t *size,
                                  drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(bytes, &entry) && GIVEN(model, &entry) &&
                      GIVEN(size, &entry) && drove_require_built_in(model, &entry.error) &&
                      drove_predictor_encode(&model->predictor, bytes, size, &entry.error);

    return drove_leave(&entry, done, error);
}

void drove_model_destroy(drove_model *model)
{
    if (model != NULL && atomic_fetch_sub(&model->shares, 1) == 0) {
        drove_spelling_cache_free(model->spellings);
        drove_id_map_free(&model->index);
        drove_predictor_free(&model->predictor);
        free(model);
    }
}

const float *drove_model_weights(const drove_model *model, size_t *count)
{
    const size_t parameters = model != NULL ? model->custom_parameters : 0;

    if (count != NULL) {
        *count = parameters;
    }
    return parameters > 0 ? model->predictor.model.parameters : NULL;
}

const char *drove_model_label(const drove_model *model, size_t index)
{
    if (model == NULL || index >= model->predictor.schema.classes.count) {
        return NULL;
    }
    return name_at(&model->predictor.schema.classes, index);
}
