#include "data/arrays.h"

#include "base/memory.h"
#include "data/builder.h"
#include "data/classes.h"
#include "data/entries.h"
#include "data/id_map.h"
#include "machine/memory_limit.h"

#include <stdlib.h>
#include <string.h>

/* Messages count rows from 0, as the caller's arrays do. */

static bool check_finite(const float *values, size_t count, size_t row, const char *what,
                         drove_error *error)
{
    unsigned faults = 0;

#pragma omp simd reduction(| : faults)
    for (size_t i = 0; i < count; i++) {
        faults |= !isfinite(values[i]);
    }
    return faults == 0 || FAIL(error, DROVE_BAD_INPUT, "row %zu: %s is not finite", row, what);
}

static bool check_row(const struct arrays *arrays, size_t row, drove_error *error)
{
    if (arrays->starts != NULL && arrays->starts[row] > arrays->starts[row + 1]) {
        return FAIL(error, DROVE_BAD_INPUT, "row %zu: its start lies after that of the next", row);
    }
    if (arrays->weights != NULL && !(arrays->weights[row] >= 0 && isfinite(arrays->weights[row]))) {
        return FAIL(error, DROVE_BAD_INPUT, "row %zu: the weight is negative or not finite", row);
    }
    return arrays->targets == NULL ||
           check_finite(&arrays->targets[row], 1, row, "the target", error);
}

static bool check_arrays(const struct arrays *arrays, drove_error *error)
{
    const bool is_sparse = arrays->starts != NULL;

    if (arrays->rows == 0 || arrays->rows > MAX_ROWS) {
        return FAIL(error, DROVE_BAD_INPUT, "the data must have from 1 to %zu rows, not %zu",
                    MAX_ROWS, arrays->rows);
    }
    if (!is_sparse && (arrays->width == 0 || arrays->width > MAX_WIDTH)) {
        return FAIL(error, DROVE_BAD_INPUT, "a row must have from 1 to %zu values, not %zu",
                    MAX_WIDTH, arrays->width);
    }

    const bool has_values = !is_sparse || arrays->starts[arrays->rows] > arrays->starts[0];

    if (has_values && (arrays->values == NULL || (is_sparse && arrays->ids == NULL))) {
        return FAIL(error, DROVE_BAD_OPTION, "the array of values or of ids is NULL");
    }
    for (size_t row = 0; row < arrays->rows; row++) {
        if (!check_row(arrays, row, error)) {
            return false;
        }
    }
    return true;
}

static void lend_values(struct rows *rows, const float *values)
{
    free(rows->values);
    rows->values = (float *)values;
    rows->values_are_lent = true;
}

static bool take_dense(struct dataset *dataset, const struct arrays *arrays, drove_error *error)
{
    const size_t width = arrays->width;

    dataset->schema.source = SOURCE_GRID;
    dataset->schema.features = width;
    for (size_t row = 0; row < arrays->rows; row++) {
        if (!check_finite(arrays->values + row * width, width, row, "a value", error)) {
            return false;
        }
    }

    if (arrays->lends_values) {
        lend_values(&dataset->rows, arrays->values);
    } else {
        memcpy(dataset->rows.values, arrays->values, arrays->rows * width * sizeof(float));
    }
    return true;
}

static size_t count_entries(const struct arrays *arrays)
{
    return arrays->starts != NULL ? arrays->starts[arrays->rows] - arrays->starts[0] : 0;
}

/* Whether every row is already in the form of entries.h, with finite values. */
static bool is_tidy(const struct arrays *arrays)
{
    unsigned faults = 0;

    for (size_t row = 0; faults == 0 && row < arrays->rows; row++) {
        const size_t first = arrays->starts[row];
        const size_t end = arrays->starts[row + 1];

#pragma omp simd reduction(| : faults)
        for (size_t at = first; at < end; at++) {
            faults |= !isfinite(arrays->values[at]);
            faults |= !is_stored(arrays->values[at]);
        }
#pragma omp simd reduction(| : faults)
        for (size_t at = first + 1; at < end; at++) {
            faults |= arrays->ids[at - 1] >= arrays->ids[at];
        }
    }
    return faults == 0;
}

/* The ids are copied all the same, since they are about to be replaced by columns. */
static bool borrow_sparse_rows(struct rows *rows, const struct arrays *arrays, drove_error *error)
{
    const size_t first = arrays->starts[0];
    const size_t entries = count_entries(arrays);

    if (!drove_memory_require((double)entries * sizeof *rows->columns, "the data", error)) {
        return false;
    }
    free(rows->columns);
    rows->columns = drove_allocate_aligned(entries, sizeof *rows->columns, error);
    if (rows->columns == NULL) {
        return false;
    }

    memcpy(rows->columns, arrays->ids + first, entries * sizeof *rows->columns);
    for (size_t row = 0; row <= arrays->rows; row++) {
        rows->starts[row] = arrays->starts[row] - first;
    }
    lend_values(rows, arrays->values + first);
    return true;
}

static bool copy_sparse_row(struct rows *rows, const struct arrays *arrays, size_t row,
                            struct sorting_room *room, drove_error *error)
{
    uint32_t *ids = rows->columns + rows->starts[row];
    float *values = rows->values + rows->starts[row];
    size_t count = arrays->starts[row + 1] - arrays->starts[row];
    drove_error fault;

    if (count > 0) {
        memcpy(ids, arrays->ids + arrays->starts[row], count * sizeof *ids);
        memcpy(values, arrays->values + arrays->starts[row], count * sizeof *values);
    }
    if (!check_finite(values, count, row, "a value", error)) {
        return false;
    }
    if (!drove_entries_tidy(ids, values, &count, room, &fault)) {
        return FAIL(error, fault.status, "row %zu: %s", row, fault.message);
    }
    rows->starts[row + 1] = rows->starts[row] + count;
    return true;
}

static bool copy_sparse_rows(struct rows *rows, const struct arrays *arrays, drove_error *error)
{
    struct sorting_room room = {0};
    bool done = true;

    for (size_t row = 0; done && row < arrays->rows; row++) {
        done = copy_sparse_row(rows, arrays, row, &room, error);
    }
    free(room.items);
    return done;
}

static bool replace_ids_by_columns(struct dataset *dataset, drove_error *error)
{
    struct rows *rows = &dataset->rows;
    const size_t entries = rows->starts[rows->count];
    struct id_map map = {0};
    const bool done = drove_id_map_start(&map, entries, error) &&
                      drove_id_map_count(&map, rows->columns, entries, error) &&
                      drove_id_map_rank(&map, dataset, 1, error);

    if (done) {
        drove_id_map_translate(&map, rows->columns, entries);
    }
    drove_id_map_free(&map);
    return done;
}

/* The same for a server's usual request. In one row all ids are equally frequent, and ascend. */
static bool take_ids_of_one_row(struct dataset *dataset, drove_error *error)
{
    struct schema *schema = &dataset->schema;
    uint32_t *columns = dataset->rows.columns;

    schema->source = SOURCE_IDS;
    schema->features = dataset->rows.starts[1];
    schema->ids = drove_duplicate(columns, schema->features, sizeof *schema->ids, error);
    dataset->frequencies = drove_allocate(schema->features, sizeof *dataset->frequencies, error);
    if (schema->ids == NULL || dataset->frequencies == NULL) {
        return false;
    }

    for (size_t column = 0; column < schema->features; column++) {
        columns[column] = (uint32_t)column;
        dataset->frequencies[column] = 1;
    }
    return true;
}

static bool take_sparse(struct dataset *dataset, const struct arrays *arrays, drove_error *error)
{
    const bool taken = arrays->lends_values ? borrow_sparse_rows(&dataset->rows, arrays, error)
                                            : copy_sparse_rows(&dataset->rows, arrays, error);

    return taken && (arrays->rows == 1 ? take_ids_of_one_row(dataset, error)
                                       : replace_ids_by_columns(dataset, error));
}

static bool name_classes(struct dataset *dataset, const char *const *names, drove_error *error)
{
    struct names *classes = &dataset->schema.classes;

    dataset->schema.task = TASK_CLASSIFY;
    for (size_t i = 0; names[i] != NULL; i++) {
        if (i == MAX_CLASSES) {
            return FAIL(error, DROVE_BAD_INPUT, "more than %zu classes, which is the limit",
                        MAX_CLASSES);
        }
        if (drove_names_add(classes, names[i], strlen(names[i]), error) == NO_NAME) {
            return false;
        }
        if (classes->count == i) {
            return FAIL(error, DROVE_BAD_INPUT, "the class \"%.60s\" is named twice", names[i]);
        }
    }

    for (size_t row = 0; row < dataset->rows.count; row++) {
        const float target = dataset->rows.targets[row];

        if (target < 0 || target >= (float)classes->count || target != truncf(target)) {
            return FAIL(error, DROVE_BAD_INPUT,
                        "row %zu: the target %g is not the index of one of the %zu classes", row,
                        (double)target, classes->count);
        }
    }
    return true;
}

static bool copy_targets(struct dataset *dataset, const struct arrays *arrays, enum task task,
                         drove_error *error)
{
    struct rows *rows = &dataset->rows;

    if (arrays->weights != NULL) {
        memcpy(rows->weights, arrays->weights, rows->count * sizeof *rows->weights);
    }
    if (arrays->targets == NULL || task == TASK_NONE) {
        dataset->schema.task = TASK_NONE;
        return true;
    }

    memcpy(rows->targets, arrays->targets, rows->count * sizeof *rows->targets);
    if (arrays->classes != NULL) {
        return name_classes(dataset, arrays->classes, error);
    }
    return drove_classes_from_numbers(&dataset->schema, task, rows->targets, rows->count, error);
}

/* Takes no room for values that are lent. */
static bool take_room(struct rows *rows, const struct arrays *arrays, enum task task,
                      drove_error *error)
{
    struct row_builder builder = {
        .rows = {.layout = arrays->starts != NULL ? LAYOUT_SPARSE : LAYOUT_DENSE},
        .width = arrays->lends_values ? 0 : arrays->width,
        .has_targets = arrays->targets != NULL && task != TASK_NONE,
        .has_weights = arrays->weights != NULL,
    };
    const size_t entries = arrays->lends_values ? 0 : count_entries(arrays);
    const bool reserved = drove_builder_reserve(&builder, arrays->rows, entries, error);

    builder.rows.count = arrays->rows;
    drove_builder_finish(&builder, rows);
    return reserved;
}

bool drove_dataset_from_arrays(struct dataset *dataset, const struct arrays *arrays, enum task task,
                               drove_error *error)
{
    const bool is_sparse = arrays->starts != NULL;
    struct arrays given = *arrays;

    *dataset = (struct dataset){0};
    if (!check_arrays(&given, error)) {
        return false;
    }
    if (is_sparse && given.lends_values) {
        given.lends_values = count_entries(&given) > 0 && is_tidy(&given);
    }

    if (!take_room(&dataset->rows, &given, task, error) ||
        !(is_sparse ? take_sparse : take_dense)(dataset, &given, error) ||
        !copy_targets(dataset, &given, task, error)) {
        drove_dataset_free(dataset);
        return false;
    }
    return true;
}
