#include "base/sizes.h"
#include "cli/commands/inspect.h"
#include "cli/commands/studies.h"
#include "cli/output/json.h"
#include "cli/output/table.h"
#include "models/folded.h"
#include "store/model_file.h"
#include "study/inspect/heaviest.h"

#include <math.h>

#define DEFAULT_TOP 10
#define CLASSES_SHOWN 20

static size_t count_parameters(const struct model *model)
{
    size_t count = 0;

    for (size_t t = 0; t < model->tensor_count; t++) {
        count += model->tensors[t].rows * model->tensors[t].width;
    }
    return count;
}

/* The output that a weight belongs to: a class, or a component counted from 1. */
static json_t *json_output(const struct predictor *predictor, const struct heavy_weight *weight)
{
    const struct names *classes = &predictor->schema.classes;

    if (predictor->schema.task == TASK_NONE) {
        return json_integer((json_int_t)weight->output + 1);
    }
    if (predictor->schema.task != TASK_CLASSIFY || isnan(weight->weight)) {
        return json_null();
    }
    return json_text(
        name_at(classes, predictor->model.outputs == 1 ? classes->count - 1 : weight->output));
}

static json_t *json_weights(const struct predictor *predictor, const struct heaviest *heaviest)
{
    json_t *rows = json_array();

    for (size_t i = 0; i < heaviest->count; i++) {
        const struct heavy_weight *weight = &heaviest->weights[i];
        char name[256];

        drove_schema_feature_name(&predictor->schema, weight->feature, name, sizeof name);
        json_array_append_new(rows, json_pack("{so so so so}", "feature", json_text(name), "output",
                                              json_output(predictor, weight), "weight",
                                              json_figure(weight->weight), "scaled_weight",
                                              json_figure(weight->scaled)));
    }
    return rows;
}

static json_t *json_model(const struct predictor *predictor, const struct heaviest *heaviest)
{
    const struct schema *schema = &predictor->schema;
    json_t *classes = json_array();
    json_t *options = json_object();

    for (size_t k = 0; k < schema->classes.count; k++) {
        json_array_append_new(classes, json_text(name_at(&schema->classes, k)));
    }
    for (size_t i = 0; i < predictor->options.count; i++) {
        const struct fact *option = &predictor->options.items[i];

        json_object_set_new(options, option->name, json_option(option->value));
    }
    return json_pack(
        "{ss sI sI sI so so so so}", "model", predictor->model.settings.kind->name, "features",
        (json_int_t)schema->features, "parameters", (json_int_t)count_parameters(&predictor->model),
        "nonzeros", (json_int_t)heaviest->nonzeros, "labels", classes, "columns",
        json_columns(schema), "options", options, "heaviest", json_weights(predictor, heaviest));
}

static void print_schema(const struct predictor *predictor)
{
    const struct schema *schema = &predictor->schema;

    print_fact("model", "%s", predictor->model.settings.kind->name);
    print_fact("features", "%zu", schema->features);
    print_fact("parameters", "%zu", count_parameters(&predictor->model));
    print_columns(schema);

    for (size_t k = 0; k < smaller(schema->classes.count, CLASSES_SHOWN); k++) {
        print_fact(k == 0 ? "classes" : "", "%s", name_at(&schema->classes, k));
    }
    if (schema->classes.count > CLASSES_SHOWN) {
        print_fact("", "and %zu more", schema->classes.count - CLASSES_SHOWN);
    }
    for (size_t i = 0; i < predictor->options.count; i++) {
        const struct fact *option = &predictor->options.items[i];

        print_fact(i == 0 ? "options" : "", "--%s %s", option->name, option->value);
    }
}

static void print_weights(const struct predictor *predictor, const struct heaviest *heaviest)
{
    const struct folding *folding = predictor->model.settings.kind->folding;
    const bool is_network = heaviest->intercepts == NULL;
    const struct table_column columns[] = {
        {"feature", "feature", AS_TEXT},
        {"output", predictor->schema.task == TASK_NONE ? "component" : "for class", AS_TEXT},
        {"weight", folding != NULL ? folding->weight_name : "weight", AS_LOSS},
        {"scaled_weight", is_network ? "length into the first layer" : "after scaling", AS_FIGURE},
    };
    json_t *rows = json_weights(predictor, heaviest);

    if (heaviest->outputs == 1 && heaviest->intercepts != NULL) {
        print_fact("intercept", "%.6g", heaviest->intercepts[0]);
    }
    printf("\n%zu of %zu %s are not zero.%s\n", heaviest->nonzeros, heaviest->total,
           is_network ? "inputs' weights" : "weights", heaviest->count > 0 ? " The heaviest:" : "");
    if (heaviest->count > 0) {
        print_table(columns, COUNT_OF(columns), rows);
    }
    json_decref(rows);
}

bool inspect_model(const struct arguments *arguments, drove_error *error)
{
    const char *path = arguments->operands[0];
    struct predictor predictor = {0};
    struct heaviest heaviest = {0};
    size_t top = DEFAULT_TOP;
    bool done = flag_count(arguments, "top", 1, UINT32_MAX, &top, error) &&
                drove_predictor_load(&predictor, path, error) &&
                drove_heaviest(&predictor, top, &heaviest, error);

    if (done && arguments->json) {
        done = print_json(json_model(&predictor, &heaviest), error);
    } else if (done) {
        print_schema(&predictor);
        print_weights(&predictor, &heaviest);
    }
    drove_heaviest_free(&heaviest);
    drove_predictor_free(&predictor);
    return done;
}
