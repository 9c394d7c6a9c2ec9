/* The list of models, and the choice among them. */
#include "base/memory.h"
#include "machine/memory_limit.h"
#include "models/model.h"

#include <string.h>

#define DEFAULT_QUANTILE 0.5

/* One line a model: the name of its descriptor. */
#define MODEL_KINDS(X)     \
    X(drove_logistic)      \
    X(drove_svm)           \
    X(drove_least_squares) \
    X(drove_mlp)           \
    X(drove_pca)           \
    X(drove_factorization) \
    X(drove_implicit)

#define DECLARE(name) extern const struct model_kind name;
#define POINT_TO(name) &(name),

MODEL_KINDS(DECLARE)

const struct model_kind *const drove_model_kinds[] = {MODEL_KINDS(POINT_TO) NULL};

const struct model_kind *drove_model_kind_named(const char *name)
{
    const struct model_kind *const *kind = drove_model_kinds;

    while (*kind != NULL && strcmp((*kind)->name, name) != 0) {
        kind++;
    }
    return *kind;
}

bool drove_kind_asked(const struct model_settings *settings, const struct model_kind **kind,
                      drove_error *error)
{
    *kind = settings->is_implicit ? &drove_implicit : settings->kind;
    return !settings->is_implicit || settings->kind == NULL ||
           settings->kind->input == INPUT_RATINGS ||
           FAIL(error, DROVE_BAD_OPTION, "--implicit is a factorisation, so leave out --model %s",
                settings->kind->name);
}

bool drove_loss_asked(const struct model_settings *settings, const struct loss **loss,
                      drove_error *error)
{
    *loss = settings->quantile > 0 ? &drove_quantile_loss : settings->loss;
    return settings->loss == NULL || settings->loss == *loss ||
           FAIL(error, DROVE_BAD_OPTION, "--quantile is for --loss quantile, and not for %s",
                settings->loss->name);
}

static const struct model_kind *default_kind(const struct model_settings *settings,
                                             const struct schema *schema)
{
    if (schema->source == SOURCE_RATINGS) {
        return schema->task == TASK_NONE ? &drove_implicit : &drove_factorization;
    }
    if (settings->hidden.count > 0) {
        return &drove_mlp;
    }
    if (schema->task == TASK_REGRESS) {
        return &drove_least_squares;
    }
    return settings->loss == NULL || settings->loss->gives_probabilities ? &drove_logistic
                                                                         : &drove_svm;
}

static bool check_fit(const struct model_kind *kind, const struct schema *schema,
                      drove_error *error)
{
    if (!reads_source(kind, schema)) {
        return FAIL(error, DROVE_BAD_OPTION, "the model %s %s rows of user, item and rating",
                    kind->name, kind->input == INPUT_RATINGS ? "needs" : "cannot learn from");
    }
    if (kind->task == TASK_NONE) {
        return true;
    }
    if (schema->task != TASK_CLASSIFY && schema->task != TASK_REGRESS) {
        return FAIL(error, DROVE_BAD_INPUT, "the model %s needs labels, and the data has none",
                    kind->name);
    }
    if (kind->task != TASK_AUTO && kind->task != schema->task) {
        return FAIL(error, DROVE_BAD_OPTION, "the model %s needs %s as labels", kind->name,
                    kind->task == TASK_CLASSIFY ? "classes" : "numbers");
    }
    if (schema->task == TASK_CLASSIFY && schema->classes.count < 2) {
        return FAIL(error, DROVE_BAD_INPUT, "a classifier needs at least two classes");
    }
    return true;
}

/* A kind's `shape` takes the loss that was asked for, if it can. */
static bool check_loss(const struct model *model, const struct loss *asked, drove_error *error)
{
    return asked == NULL || (model->loss != NULL && strcmp(model->loss->name, asked->name) == 0) ||
           FAIL(error, DROVE_BAD_OPTION, "the model %s cannot take --loss %s on this data",
                model->settings.kind->name, asked->name);
}

bool drove_model_create(struct model *model, const struct model_settings *settings,
                        const struct schema *schema, drove_error *error)
{
    const struct model_kind *kind = NULL;
    const struct loss *loss = NULL;

    *model = (struct model){.settings = *settings, .terms_per_row = 1};
    if (!drove_kind_asked(settings, &kind, error) || !drove_loss_asked(settings, &loss, error)) {
        return false;
    }
    model->settings.loss = loss;
    if (loss == &drove_quantile_loss && settings->quantile == 0) {
        model->settings.quantile = DEFAULT_QUANTILE;
    }
    kind = kind != NULL ? kind : default_kind(&model->settings, schema);
    model->settings.kind = kind;
    if (!check_fit(kind, schema, error) || !kind->shape(model, schema, error) ||
        !check_loss(model, loss, error) ||
        !drove_memory_require((double)model->size * sizeof(float), "the model", error)) {
        return false;
    }

    model->parameters = drove_allocate(model->size, sizeof(float), error);
    return model->parameters != NULL;
}
