/* The IDX and NPY formats: an array of rows, with its labels in another file. */
#include "base/sizes.h"
#include "data/builder.h"
#include "data/conform/match.h"
#include "formats/format.h"
#include "formats/io/collector.h"
#include "formats/labels/label_file.h"
#include "formats/labels/label_text.h"
#include "formats/labels/labels.h"

#include <math.h>
#include <string.h>

#define BATCH_VALUES ((size_t)2 << 20)

struct grid {
    struct array_file *array;
    const struct read_request *request;
    const char *name;
    struct label_file label_file;
    struct labels *labels; /* NULL if rows get no targets */
    struct row_builder builder;
    size_t batch_rows;
    bool expects_pixels; /* the model was trained on IDX bytes */
};

static bool open_labels(struct grid *grid, drove_error *error)
{
    const struct read_request *request = grid->request;
    const char *path = request->settings->labels_path;

    if (!labels_are_wanted(request) || (path == NULL && request->labels_optional)) {
        return true;
    }
    if (path == NULL) {
        return FAIL_AT(error, grid->name, 0,
                       "an array holds no labels: name their file with --labels (or, for "
                       "--validate, with --validate-labels)");
    }
    if (strcmp(path, "-") == 0 && strcmp(request->path, "-") == 0) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "the data and its labels cannot both be standard input");
    }
    if (!drove_label_file_open(&grid->label_file, request->settings, grid->name, grid->array->rows,
                               error)) {
        return false;
    }
    grid->labels = drove_labels_new(request, drove_stream_name(grid->label_file.stream), 1, error);
    return grid->labels != NULL;
}

/* The same bytes mean the same to a model of pixels, whichever format brings them. */
static bool holds_pixels(const struct grid *grid)
{
    const struct array_file *array = grid->array;

    return array->is_image || (grid->expects_pixels && array->is_uint8);
}

static bool check_scale(const struct grid *grid, drove_error *error)
{
    return grid->request->schema == NULL || grid->expects_pixels || !grid->array->is_image ||
           FAIL_AT(error, grid->name, 0, UNEXPECTED_PIXELS_MESSAGE);
}

/* One row more than is kept, since other ranks' rows are checked in the next free place. */
static bool reserve_rows(struct grid *grid, drove_error *error)
{
    const struct array_file *array = grid->array;
    const struct read_settings *settings = grid->request->settings;
    const size_t batch_values = settings->block_bytes != 0 ? settings->block_bytes : BATCH_VALUES;
    size_t held = shard_size(settings->shard, array->rows);

    grid->batch_rows = divide_up(batch_values, array->width);
    if (grid->request->sink != NULL) {
        held = smaller(held, grid->batch_rows);
    }
    grid->builder = (struct row_builder){
        .rows = {.layout = holds_pixels(grid) ? LAYOUT_BYTES : LAYOUT_DENSE},
        .width = array->width,
        .has_targets = grid->labels != NULL,
    };
    return drove_builder_reserve(&grid->builder, smaller(held + 1, array->rows), 0, error);
}

static bool read_features(struct grid *grid, size_t position, drove_error *error)
{
    const size_t width = grid->array->width;
    const struct rows *rows = &grid->builder.rows;
    const void *items = drove_array_next_row(grid->array, error);

    if (items == NULL) {
        return false;
    }
    if (rows->layout == LAYOUT_BYTES) {
        memcpy(rows->bytes + rows->count * width, items, width);
        return true;
    }

    float *values = rows->values + rows->count * width;

    drove_array_to_floats(grid->array, items, values);
    for (size_t i = 0; i < width; i++) {
        if (!isfinite(values[i])) {
            return FAIL_AT(
                error, grid->name, position + 1,
                "value %zu of this row is %s, and not a finite number within a float's range",
                i + 1, isnan(values[i]) ? "nan" : "too large");
        }
        if (grid->expects_pixels && values[i] >= UNDIVIDED_PIXEL) {
            return FAIL_AT(error, grid->name, position + 1, UNDIVIDED_PIXEL_MESSAGE,
                           (double)values[i]);
        }
    }
    return true;
}

static bool read_target(struct grid *grid, bool *is_left_out, drove_error *error)
{
    const struct rows *rows = &grid->builder.rows;
    struct label_file *file = &grid->label_file;

    if (!drove_label_file_next(file, error)) {
        return false;
    }

    const bool is_missing =
        label_is_missing(file->label, file->length) && !(file->is_quoted && file->length > 0);

    *is_left_out = is_missing && drove_labels_leave_out(grid->labels, 0, file->line);
    return *is_left_out ||
           drove_labels_add(grid->labels, 0, file->label, is_missing ? 0 : file->length, file->line,
                            &rows->targets[rows->count], error);
}

static bool read_rows(struct grid *grid, drove_error *error)
{
    const struct read_request *request = grid->request;
    struct rows *rows = &grid->builder.rows;
    size_t labelled = 0;

    for (size_t position = 0; position < grid->array->rows; position++) {
        bool is_left_out = false;

        if (!read_features(grid, position, error) ||
            (grid->labels != NULL && !read_target(grid, &is_left_out, error))) {
            return false;
        }
        if (!is_left_out) {
            rows->count += shard_keeps(request->settings->shard, labelled++);
        }

        const bool batch_ends =
            rows->count == grid->batch_rows || position + 1 == grid->array->rows;

        if (request->sink != NULL && batch_ends && !drove_deliver(request, rows, error)) {
            return false;
        }
    }
    return true;
}

static bool check_width(const struct grid *grid, drove_error *error)
{
    const struct schema *schema = grid->request->schema;
    const struct array_file *array = grid->array;

    if (schema == NULL || schema->features == array->width) {
        return true;
    }

    const bool may_be_one_row = array->rows * array->width == schema->features;

    return FAIL_AT(error, grid->name, 0, "the rows have %zu value%s, but the model takes %zu%s",
                   array->width, array->width == 1 ? "" : "s", schema->features,
                   may_be_one_row ? "; a single row needs a first dimension of 1" : "");
}

/* The array has its header. */
static bool read_grid(struct array_file *array, const struct read_request *request,
                      struct dataset *dataset, drove_error *error)
{
    struct grid grid = {
        .array = array,
        .request = request,
        .name = drove_stream_name(array->stream),
        .expects_pixels = request->schema != NULL && request->schema->is_pixels,
    };
    bool done = drove_array_start(array, error) && check_width(&grid, error) &&
                check_scale(&grid, error) && open_labels(&grid, error) &&
                reserve_rows(&grid, error) && read_rows(&grid, error);

    drove_builder_finish(&grid.builder, &dataset->rows);
    dataset->schema = (struct schema){
        .source = SOURCE_GRID,
        .features = array->width,
        .is_pixels = array->is_image,
        .task = TASK_NONE,
    };
    if (done && grid.labels != NULL) {
        done = drove_label_file_finish(&grid.label_file, error) &&
               drove_labels_report_left_out(grid.labels, error) &&
               drove_labels_finish(grid.labels, dataset, error);
    }

    drove_labels_free(grid.labels);
    drove_label_file_close(&grid.label_file);
    drove_array_free(array);
    return done;
}

static bool recognises_idx(const char *head, size_t length, const struct read_request *request)
{
    (void)request;
    return drove_is_idx(head, length);
}

static bool read_idx(struct stream *stream, const struct read_request *request,
                     struct dataset *dataset, drove_error *error)
{
    struct array_file array = {.stream = stream};

    return drove_idx_header(&array, error) && read_grid(&array, request, dataset, error);
}

const struct format drove_idx_format = {
    .name = "idx",
    .recognises = recognises_idx,
    .read = read_idx,
};

static bool recognises_npy(const char *head, size_t length, const struct read_request *request)
{
    (void)request;
    return drove_is_npy(head, length);
}

static bool read_npy(struct stream *stream, const struct read_request *request,
                     struct dataset *dataset, drove_error *error)
{
    struct array_file array = {.stream = stream};

    return drove_npy_header(&array, error) && read_grid(&array, request, dataset, error);
}

const struct format drove_npy_format = {
    .name = "npy",
    .recognises = recognises_npy,
    .read = read_npy,
};
