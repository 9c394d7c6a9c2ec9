#include "data/arrays.h"

#include "data/builder.h"
#include "data/classes.h"
#include "data/entries.h"
#include "data/id_map.h"

#include <stdlib.h>
#include <string.h>

/* Messages count rows from 0, as the caller's arrays do. */

static bool check_finite(const float *values, size_t count, size_t row, const char *what,
                         drove_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) {
            return FAIL(error, DROVE_BAD_INPUT, "row %zu: %s is not finite", row, what);
        }
    }
    return true;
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

static bool copy_dense(struct dataset *dataset, const struct arrays *arrays, drove_error *error)
{
    const size_t width = arrays->width;

    dataset->schema.source = SOURCE_GRID;
    dataset->schema.features = width;
    for (size_t row = 0; row < arrays->rows; row++) {
        if (!check_finite(arrays->values + row * width, width, row, "a value", error)) {
            return false;
        }
    }
    memcpy(dataset->rows.values, arrays->values, arrays->rows * width * sizeof(float));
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

static bool copy_sparse(struct dataset *dataset, const struct arrays *arrays, drove_error *error)
{
    struct rows *rows = &dataset->rows;
    struct sorting_room room = {0};
    struct id_map map = {0};
    bool done = true;

    for (size_t row = 0; done && row < arrays->rows; row++) {
        done = copy_sparse_row(rows, arrays, row, &room, error);
    }
    done = done && drove_id_map_count(&map, rows->columns, rows->starts[rows->count], error) &&
           drove_id_map_rank(&map, dataset, error);
    if (done) {
        drove_id_map_translate(&map, rows->columns, rows->starts[rows->count]);
    }

    drove_id_map_free(&map);
    free(room.items);
    return done;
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
    return drove_classes_from_numbers(&dataset->schema, task, rows->targets, rows->count, error);
}

bool drove_dataset_from_arrays(struct dataset *dataset, const struct arrays *arrays, enum task task,
                               drove_error *error)
{
    const bool is_sparse = arrays->starts != NULL;
    struct row_builder builder = {
        .rows = {.layout = is_sparse ? LAYOUT_SPARSE : LAYOUT_DENSE},
        .width = arrays->width,
        .has_targets = arrays->targets != NULL && task != TASK_NONE,
        .has_weights = arrays->weights != NULL,
    };

    *dataset = (struct dataset){0};
    if (!check_arrays(arrays, error)) {
        return false;
    }

    const size_t entries = is_sparse ? arrays->starts[arrays->rows] - arrays->starts[0] : 0;
    const bool reserved = drove_builder_reserve(&builder, arrays->rows, entries, error);

    builder.rows.count = arrays->rows;
    drove_builder_finish(&builder, &dataset->rows);
    if (!reserved || !(is_sparse ? copy_sparse : copy_dense)(dataset, arrays, error) ||
        !copy_targets(dataset, arrays, task, error)) {
        drove_dataset_free(dataset);
        return false;
    }
    return true;
}
