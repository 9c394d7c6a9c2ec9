/* The data handle from a caller's named columns. */
#include "formats/columns.h"

#include "api/entry.h"
#include "api/handles.h"
#include "base/memory.h"

/* The handle shares the model's schema, whose copy would cost more than a request does. */
static bool read_for_scoring(drove_data *data, struct read_request request,
                             const drove_model *model, const struct drove_options *options,
                             drove_error *error)
{
    request.labels_optional = true;
    request.spellings = model->spellings;
    if (!drove_read_for_model(&data->set, request, model, options, error)) {
        return false;
    }
    data->model = drove_model_share(model);
    data->set.schema = model->predictor.schema;
    return true;
}

static bool from_columns(drove_data **result, const struct named_columns *columns,
                         const drove_model *model, const drove_options *given, drove_error *error)
{
    static const char name[] = "the columns";
    const struct drove_options options = options_or_defaults(given);
    const struct read_request request = {.path = name, .columns = columns};
    drove_data *data = drove_allocate(1, sizeof *data, error);
    bool done = data != NULL;

    if (done) {
        data->name = drove_copy_text(name, strlen(name), error);
        done = data->name != NULL && drove_columns_check(columns, name, error) &&
               (model != NULL ? read_for_scoring(data, request, model, &options, error)
                              : drove_read_for_training(&data->set, request, &options, error));
    }
    if (!drove_ranks_agree(model == NULL ? options.ranks : NULL, done, error)) {
        drove_data_destroy(data);
        return false;
    }
    *result = data;
    return true;
}

drove_status drove_data_from_columns(drove_data **data, size_t rows, size_t count,
                                     const drove_column *columns, const drove_model *model,
                                     const drove_options *options, drove_error *error)
{
    const struct named_columns given = {columns, count, rows};
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(data, &entry) && GIVEN(columns, &entry) &&
                      from_columns(data, &given, model, options, &entry.error);

    return drove_leave(&entry, done, error);
}
