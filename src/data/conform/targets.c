/* Converting targets to another schema, or to another task. */
#include "data/conform/conform.h"

#include "base/memory.h"
#include "data/classes.h"

#include <math.h>

/* The target that `schema` has for each of the source's classes, for the caller to free. */
static float *translate_classes(const struct names *classes, const struct schema *schema,
                                drove_error *error)
{
    float *meanings = drove_allocate(classes->count, sizeof *meanings, error);

    for (size_t i = 0; meanings != NULL && i < classes->count; i++) {
        const char *name = name_at(classes, i);

        if (schema->task == TASK_CLASSIFY) {
            meanings[i] = drove_class_named(schema, name);
        } else if (!drove_class_value(name, &meanings[i])) {
            drove_fail(error, DROVE_BAD_INPUT,
                       "the label \"%s\" is not a number, which regression needs", name);
            free(meanings);
            return NULL;
        } else {
            meanings[i] = (float)(meanings[i] - schema->target_offset);
        }
    }
    return meanings;
}

bool drove_conform_targets(float *targets, const struct dataset *source, struct range range,
                           const struct schema *schema, drove_error *error)
{
    const float *given = source->rows.targets + range.first;

    if (source->schema.task != TASK_CLASSIFY) {
        for (size_t i = 0; i < range.count; i++) {
            char name[NUMBER_NAME_SIZE];

            targets[i] = (float)(given[i] + (source->schema.target_offset - schema->target_offset));
            if (schema->task == TASK_CLASSIFY) {
                drove_number_name(targets[i], name);
                targets[i] = drove_class_named(schema, name);
            }
        }
        return true;
    }

    float *meanings = translate_classes(&source->schema.classes, schema, error);
    const float unknown = schema->task == TASK_CLASSIFY ? UNSEEN_CLASS : NAN;

    if (meanings == NULL) {
        return false;
    }
    for (size_t i = 0; i < range.count; i++) {
        targets[i] = given[i] != UNSEEN_CLASS ? meanings[(size_t)given[i]] : unknown;
    }
    free(meanings);
    return true;
}

static bool retarget(struct dataset *twin, const struct dataset *source, enum task task,
                     drove_error *error)
{
    const struct range all = {0, source->rows.count};

    if (source->schema.task == TASK_NONE) {
        return FAIL(error, DROVE_BAD_INPUT, "the data has no labels, and this model needs them");
    }

    /* Each rank would find the classes of its own rows only. */
    if (task == TASK_CLASSIFY && source->schema.task == TASK_REGRESS && source->sharded) {
        return FAIL(error, DROVE_BAD_INPUT,
                    "the labels were read as values: read or pack the data with --task classify");
    }

    twin->rows.targets = drove_allocate(all.count, sizeof(float), error);
    if (twin->rows.targets == NULL) {
        return false;
    }
    if (task == TASK_CLASSIFY && source->schema.task == TASK_CLASSIFY &&
        !drove_names_copy(&twin->schema.classes, &source->schema.classes, error)) {
        return false;
    }

    /* Targets that are to become new classes are first copied as the values that they are. */
    const bool new_classes = task == TASK_CLASSIFY && source->schema.task == TASK_REGRESS;

    twin->schema.task = new_classes ? TASK_REGRESS : task;
    return (all.count == 0 ||
            drove_conform_targets(twin->rows.targets, source, all, &twin->schema, error)) &&
           (!new_classes ||
            drove_classes_from_numbers(&twin->schema, task, twin->rows.targets, all.count, error));
}

bool drove_dataset_retarget(struct dataset *twin, const struct dataset *source, enum task task,
                            drove_error *error)
{
    const enum task chosen = task == TASK_AUTO ? source->schema.task : task;

    *twin = *source;
    twin->schema.task = TASK_NONE;
    twin->schema.target_offset = chosen == TASK_REGRESS ? source->schema.target_offset : 0;
    twin->schema.classes = (struct names){0};
    twin->rows.targets = NULL;
    if (chosen != TASK_NONE && !retarget(twin, source, chosen, error)) {
        drove_retargeted_free(twin);
        return false;
    }
    return true;
}

void drove_retargeted_free(struct dataset *twin)
{
    drove_names_free(&twin->schema.classes);
    free(twin->rows.targets);
    *twin = (struct dataset){0};
}
