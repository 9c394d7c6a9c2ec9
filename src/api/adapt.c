/* Data in the terms that a model or a task needs. */
#include "api/handles.h"
#include "data/conform/conform.h"

static bool require_rows(const drove_data *data, drove_error *error)
{
    return data->custom.gradient == NULL ||
           FAIL(error, DROVE_BAD_OPTION, "a gradient function cannot stand in for rows here");
}

bool drove_adapt_to_schema(struct adapted *adapted, const drove_data *data,
                           const struct schema *schema, const struct id_map *index,
                           const struct warnings *warnings, drove_error *error)
{
    const struct range all = {0, data->set.rows.count};
    struct unseen unseen = {0};

    *adapted = (struct adapted){.set = &data->set};
    if (!require_rows(data, error)) {
        return false;
    }
    if ((data->model != NULL && &data->model->predictor.schema == schema) ||
        drove_schema_equal(&data->set.schema, schema)) {
        return true;
    }

    if (!drove_conform(&adapted->conformed.rows, &data->set, all, schema, index, &unseen, error)) {
        return false;
    }
    adapted->conformed.schema = *schema;
    adapted->conformed.sharded = data->set.sharded;
    adapted->set = &adapted->conformed;
    drove_warn_unseen(&unseen, drove_data_name(data), warnings);
    return true;
}

bool drove_adapt_to_task(struct adapted *adapted, const drove_data *data, enum task task,
                         drove_error *error)
{
    *adapted = (struct adapted){.set = &data->set};
    if (!require_rows(data, error)) {
        return false;
    }
    if (task == TASK_AUTO && is_implicit_feedback(&data->set.schema)) {
        return true;
    }
    if (task != TASK_NONE && data->set.rows.targets == NULL && data->set.rows.count > 0) {
        return FAIL_AT(error, drove_data_name(data), 0,
                       "no labels to learn from; only --model pca needs none");
    }
    if (task == TASK_AUTO || task == data->set.schema.task) {
        return true;
    }

    if (!drove_dataset_retarget(&adapted->retargeted, &data->set, task, error)) {
        return false;
    }
    adapted->set = &adapted->retargeted;
    return true;
}

void drove_adapted_free(struct adapted *adapted)
{
    if (adapted->set == &adapted->retargeted) {
        drove_retargeted_free(&adapted->retargeted);
    }
    adapted->conformed.schema = (struct schema){0};
    drove_dataset_free(&adapted->conformed);
    *adapted = (struct adapted){0};
}

bool drove_require_labels(const struct dataset *set, const char *name, drove_error *error)
{
    return set->schema.task == TASK_NONE || set->rows.targets != NULL || set->rows.count == 0 ||
           FAIL_AT(error, name, 0, "the rows have no labels");
}
