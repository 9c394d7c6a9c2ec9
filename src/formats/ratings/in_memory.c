#include "formats/ratings/in_memory.h"

#include "data/builder.h"
#include "formats/columns.h"
#include "formats/labels/labels.h"
#include "formats/ratings/entities.h"
#include "formats/ratings/fields.h"

#include <float.h>
#include <stdio.h>

struct loader {
    const struct read_request *request;
    struct entities entities;
    struct row_builder builder;
    size_t unseen_rows;
    drove_error *error;
};

static bool read_entity(struct loader *loader, size_t row, enum side side, uint32_t *entity)
{
    const struct read_request *request = loader->request;
    char room[NUMBER_TEXT_SIZE];
    char name[MAX_ID_BYTES + 2];
    struct cell id;

    if (!drove_column_cell(&request->columns->columns[side], row, room, &id, request->path,
                           loader->error)) {
        return false;
    }
    id = drove_cell_without_zero_fraction(id);
    if (id.length == 0 || id.length > MAX_ID_BYTES) {
        return FAIL_AT(loader->error, request->path, row + 1, "the %s needs an id of 1 to %d bytes",
                       side == SIDE_USER ? "user" : "item", MAX_ID_BYTES);
    }
    *entity = drove_entities_find(&loader->entities, side, id);
    if (request->schema != NULL) {
        return true;
    }

    if (*entity == UNSEEN_ENTITY) {
        snprintf(name, sizeof name, "%c%.*s", side == SIDE_USER ? USER_PREFIX : ITEM_PREFIX,
                 (int)id.length, id.text);
        *entity = drove_entities_add(&loader->entities, name, loader->error);
    }
    if (*entity != UNSEEN_ENTITY) {
        loader->entities.counts[*entity]++;
    }
    return *entity != UNSEEN_ENTITY;
}

static bool read_row(struct loader *loader, size_t row)
{
    const struct read_request *request = loader->request;
    const struct row_builder *builder = &loader->builder;
    const bool has_value = builder->has_targets || builder->has_weights;
    const double value = has_value ? request->columns->columns[FIELD_RATING].numbers[row] : 0;
    struct rows *rows = &loader->builder.rows;
    uint32_t *pair = rows->columns + SIDES * rows->count;

    if (!read_entity(loader, row, SIDE_USER, &pair[SIDE_USER]) ||
        !read_entity(loader, row, SIDE_ITEM, &pair[SIDE_ITEM])) {
        return false;
    }
    if (!(fabs(value) <= FLT_MAX) || (builder->has_weights && value < 0)) {
        return FAIL_AT(loader->error, request->path, row + 1, "%g is not a %s", value,
                       builder->has_weights ? "count" : "rating");
    }
    if (builder->has_targets) {
        rows->targets[rows->count] = (float)value;
    }
    if (builder->has_weights) {
        rows->weights[rows->count] = weight_of_count((float)value);
    }
    loader->unseen_rows += pair[SIDE_USER] == UNSEEN_ENTITY || pair[SIDE_ITEM] == UNSEEN_ENTITY;
    rows->count += shard_keeps(request->settings->shard, row);
    return true;
}

static bool start_loader(struct loader *loader)
{
    const struct read_request *request = loader->request;
    const struct named_columns *given = request->columns;
    const bool has_values = given->count == FIELDS && given->columns[FIELD_RATING].numbers != NULL;
    const bool needs_values = labels_are_wanted(request) && !request->labels_optional;

    if (!has_values && (given->count != SIDES || needs_values)) {
        return FAIL_AT(loader->error, request->path, 0,
                       "a factorisation takes the users, the items, and numbers that are ratings "
                       "or counts; only implicit feedback and scoring do without those");
    }
    loader->builder = (struct row_builder){
        .rows = {.layout = LAYOUT_PAIRS},
        .has_targets = has_values && labels_are_wanted(request),
        .has_weights = has_values && !labels_are_wanted(request),
    };
    return drove_builder_reserve(&loader->builder, given->rows, 0, loader->error) &&
           (request->schema == NULL ||
            drove_entities_borrow(&loader->entities, &request->schema->entities, loader->error));
}

static bool learn_schema(struct loader *loader, struct dataset *dataset)
{
    dataset->schema.source = SOURCE_RATINGS;
    dataset->schema.task = loader->builder.has_targets ? TASK_REGRESS : TASK_NONE;
    if (!drove_entities_rank(&loader->entities, dataset, loader->error)) {
        return false;
    }
    for (size_t i = 0; i < SIDES * dataset->rows.count; i++) {
        dataset->rows.columns[i] = loader->entities.counts[dataset->rows.columns[i]];
    }
    return true;
}

static bool read_columns(struct stream *stream, const struct read_request *request,
                         struct dataset *dataset, drove_error *error)
{
    struct loader loader = {.request = request, .error = error};
    bool done = start_loader(&loader);

    (void)stream;
    for (size_t row = 0; done && row < request->columns->rows; row++) {
        done = read_row(&loader, row);
    }
    drove_builder_finish(&loader.builder, &dataset->rows);
    done = done && (request->schema != NULL || learn_schema(&loader, dataset));
    if (done) {
        drove_warn_of_unseen_pairs(loader.unseen_rows, request->path, &request->settings->warnings);
    }
    drove_entities_free(&loader.entities);
    return done;
}

const struct format drove_rating_columns_format = {.name = "ratings", .read = read_columns};
