#include "train/update/grow.h"

#include "base/memory.h"
#include "data/classes.h"
#include "data/conform/conform.h"
#include "data/conform/match.h"
#include "data/derived/extend.h"
#include "formats/labels/label_text.h"
#include "train/update/entities.h"

#include <string.h>

/* ---- Features ---- */

static bool append_missing_ids(struct growth *growth, const struct schema *model,
                               drove_error *error)
{
    struct schema *schema = &growth->set.schema;
    size_t capacity = 0;

    if (!drove_reserve(&schema->ids, &capacity, schema->features + model->features,
                       sizeof *schema->ids, error)) {
        return false;
    }
    for (size_t j = 0; j < model->features; j++) {
        if (growth->features[j] == NO_COLUMN) {
            growth->features[j] = (uint32_t)schema->features;
            schema->ids[schema->features++] = model->ids[j];
        }
    }
    return true;
}

static bool extends_table(const struct schema *table, const struct schema *model)
{
    bool extends = table->column_count >= model->column_count &&
                   drove_derived_extends(&table->derived, &model->derived);

    for (size_t i = 0; extends && i < model->column_count; i++) {
        const struct column *own = &table->columns[i];
        const struct column *old = &model->columns[i];

        extends = own->kind == old->kind && own->offset == old->offset &&
                  strcmp(own->name, old->name) == 0 &&
                  drove_names_extend(&own->categories, &old->categories);
    }
    return extends;
}

/* Each column, and each list of derived features, starts with those that the model has. */
static bool place_table_features(struct growth *growth, const struct schema *model,
                                 drove_error *error)
{
    const struct schema *table = &growth->set.schema;

    if (!extends_table(table, model)) {
        return FAIL(error, DROVE_BAD_INPUT,
                    "the table was read for another model: read it with the same --update");
    }
    for (size_t i = 0; i < model->column_count; i++) {
        for (size_t k = 0; k < features_in_column(&model->columns[i]); k++) {
            growth->features[model->columns[i].first_feature + k] =
                (uint32_t)(table->columns[i].first_feature + k);
        }
    }
    drove_derived_places(&table->derived, &model->derived, plain_features(table),
                         growth->features + plain_features(model));
    return true;
}

static bool grow_features(struct growth *growth, const struct dataset *data,
                          const struct schema *model, drove_error *error)
{
    if (model->source == SOURCE_GRID) {
        growth->features = drove_match_features(&data->schema, model, NULL, error);
        return growth->features != NULL &&
               (data->schema.is_pixels == model->is_pixels ||
                FAIL(error, DROVE_BAD_INPUT,
                     "the model was trained on IDX bytes, and needs those"));
    }
    if (model->source == SOURCE_IDS) {
        growth->features = drove_match_features(model, &data->schema, NULL, error);
        return growth->features != NULL && append_missing_ids(growth, model, error);
    }

    growth->features = drove_allocate(model->features, sizeof *growth->features, error);
    return growth->features != NULL && place_table_features(growth, model, error);
}

static bool grow_frequencies(struct dataset *set, const struct dataset *data, drove_error *error)
{
    if (data->frequencies == NULL) {
        return true;
    }
    set->frequencies = drove_allocate(set->schema.features, sizeof *set->frequencies, error);
    if (set->frequencies != NULL) {
        memcpy(set->frequencies, data->frequencies, data->schema.features * sizeof(uint32_t));
    }
    return set->frequencies != NULL;
}

/* ---- Classes ---- */

struct class_entry {
    const char *name;
    float value;
    uint32_t number; /* in the order of arrival: the model's classes, and then the new ones */
};

struct class_list {
    struct class_entry *entries;
    struct names plain_names; /* "+1" and "1.0" are both "1" */
    bool has_words;
};

/* The class's number, old or new; NO_NAME after a failure. */
static uint32_t enlist(struct class_list *list, const char *name, drove_error *error)
{
    const size_t count = list->plain_names.count;
    struct class_entry entry = {.name = name, .number = (uint32_t)count};
    char room[NUMBER_NAME_SIZE];
    const char *plain = name;

    if (drove_label_kind(name, strlen(name), &entry.value) == LABEL_NUMBER) {
        drove_label_plain_name(name, strlen(name), entry.value, room);
        plain = room;
    } else {
        list->has_words = true;
    }

    const uint32_t number = drove_names_add(&list->plain_names, plain, strlen(plain), error);

    if (number == count) {
        list->entries[count] = entry;
    }
    return number;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct class_entry *)a)->name, ((const struct class_entry *)b)->name);
}

static int by_value(const void *a, const void *b)
{
    const float left = ((const struct class_entry *)a)->value;
    const float right = ((const struct class_entry *)b)->value;

    return left != right ? (left > right) - (left < right) : by_name(a, b);
}

/* Names the classes, and fills places[] with where each of the list's has gone. New classes are
 * sorted in among the old, so that the order is the one that training on all rows would give. */
static bool order_classes(struct class_list *list, size_t old_count, struct names *classes,
                          uint32_t *places, drove_error *error)
{
    const size_t count = list->plain_names.count;

    if (count > MAX_CLASSES) {
        return FAIL(error, DROVE_BAD_INPUT, "more than %zu classes, which is the limit",
                    MAX_CLASSES);
    }
    if (count > old_count) {
        qsort(list->entries, count, sizeof *list->entries, list->has_words ? by_name : by_value);
    }
    for (size_t i = 0; i < count; i++) {
        const struct class_entry *entry = &list->entries[i];

        places[entry->number] = drove_names_add(classes, entry->name, strlen(entry->name), error);
        if (places[entry->number] == NO_NAME) {
            return false;
        }
    }
    return true;
}

/* The set's targets are the numbers of the classes in `own`. */
static bool grow_classes(struct growth *growth, const struct names *own, const struct names *old,
                         drove_error *error)
{
    const struct rows *rows = &growth->set.rows;
    uint32_t *numbers = drove_allocate(own->count, sizeof *numbers, error);
    struct class_list list = {
        .entries = drove_allocate(old->count + own->count, sizeof *list.entries, error)};

    growth->classes = drove_allocate(old->count + own->count, sizeof *growth->classes, error);

    bool done = numbers != NULL && list.entries != NULL && growth->classes != NULL;

    for (size_t k = 0; done && k < old->count; k++) {
        done = enlist(&list, name_at(old, k), error) != NO_NAME &&
               (list.plain_names.count > k ||
                FAIL(error, DROVE_BAD_INPUT, "the model has two classes for the number %.60s",
                     name_at(old, k)));
    }
    for (size_t k = 0; done && k < own->count; k++) {
        numbers[k] = enlist(&list, name_at(own, k), error);
        done = numbers[k] != NO_NAME;
    }
    done = done &&
           order_classes(&list, old->count, &growth->set.schema.classes, growth->classes, error);

    for (size_t row = 0; done && row < rows->count; row++) {
        if (rows->targets[row] != UNSEEN_CLASS) {
            rows->targets[row] = (float)growth->classes[numbers[(size_t)rows->targets[row]]];
        }
    }
    drove_names_free(&list.plain_names);
    free(list.entries);
    free(numbers);
    return done;
}

static bool grow_targets(struct growth *growth, const struct dataset *data,
                         const struct schema *model, drove_error *error)
{
    struct dataset *set = &growth->set;
    const struct range all = {0, data->rows.count};

    set->rows.targets = drove_allocate(all.count, sizeof *set->rows.targets, error);
    if (set->rows.targets == NULL) {
        return false;
    }
    if (model->task == TASK_REGRESS) {
        set->schema.target_offset = model->target_offset;
        return all.count == 0 || drove_conform_targets(set->rows.targets, data, all, model, error);
    }

    if (all.count > 0) {
        memcpy(set->rows.targets, data->rows.targets, all.count * sizeof *set->rows.targets);
    }
    drove_names_free(&set->schema.classes);
    return grow_classes(growth, &data->schema.classes, &model->classes, error);
}

static bool grow_ratings(struct growth *growth, const struct dataset *data,
                         const struct predictor *old, drove_error *error)
{
    struct dataset *set = &growth->set;
    struct unseen unseen = {0};

    growth->owns_rows = true;
    growth->features = drove_allocate(old->schema.features, sizeof *growth->features, error);
    set->schema.target_offset = old->schema.target_offset;
    return growth->features != NULL &&
           drove_merge_entities(&set->schema, growth->features, old, data, error) &&
           drove_conform(&set->rows, data, (struct range){0, data->rows.count}, &set->schema, NULL,
                         &unseen, error);
}

bool drove_grow(struct growth *growth, const struct dataset *data, const struct predictor *old,
                drove_error *error)
{
    const struct schema *model = &old->schema;
    struct dataset *set = &growth->set;

    *growth = (struct growth){.set.sharded = data->sharded};
    if (data->schema.source != model->source) {
        return FAIL(error, DROVE_BAD_INPUT, "the model was trained on %s, but the data is %s",
                    drove_source_name(model->source), drove_source_name(data->schema.source));
    }
    if (!drove_schema_copy(&set->schema, &data->schema, error)) {
        return false;
    }
    if (set->schema.encoding[0] == '\0') {
        memcpy(set->schema.encoding, model->encoding, sizeof model->encoding);
    }
    if (model->source == SOURCE_RATINGS) {
        return grow_ratings(growth, data, old, error);
    }

    set->rows = data->rows;
    set->rows.targets = NULL;
    return grow_features(growth, data, model, error) && grow_frequencies(set, data, error) &&
           grow_targets(growth, data, model, error);
}

void drove_growth_free(struct growth *growth)
{
    if (growth->owns_rows) {
        drove_rows_free(&growth->set.rows);
    }
    drove_schema_free(&growth->set.schema);
    free(growth->set.rows.targets);
    free(growth->set.frequencies);
    free(growth->features);
    free(growth->classes);
    *growth = (struct growth){0};
}
