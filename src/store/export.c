#include "store/export.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/sizes.h"
#include "formats/io/csv_text.h"
#include "models/losses/loss.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* LIBLINEAR writes a line for every index up to the largest, used or not. */
#define MAX_LIBLINEAR_INDEX 100000000

struct indexed_feature {
    uint32_t index; /* the user's id, or the position from 1 */
    uint32_t feature;
};

struct listing {
    const struct predictor *predictor;
    struct folded folded;
    struct indexed_feature *order; /* [features] by ascending index */
    struct output output;
};

static int compare_indices(const void *first, const void *second)
{
    const struct indexed_feature *a = first;
    const struct indexed_feature *b = second;

    return (a->index > b->index) - (a->index < b->index);
}

static bool prepare_listing(struct listing *listing, drove_error *error)
{
    const struct schema *schema = &listing->predictor->schema;

    if (!drove_fold_weights(&listing->folded, listing->predictor, error)) {
        return false;
    }
    listing->order = drove_allocate(schema->features, sizeof *listing->order, error);
    if (listing->order == NULL) {
        return false;
    }
    for (uint32_t j = 0; j < schema->features; j++) {
        const uint32_t index = schema->source == SOURCE_IDS ? schema->ids[j] : j + 1;

        listing->order[j] = (struct indexed_feature){index, j};
    }
    qsort(listing->order, schema->features, sizeof *listing->order, compare_indices);
    return true;
}

static void free_listing(struct listing *listing)
{
    drove_output_abandon(&listing->output);
    drove_folded_weights_free(&listing->folded);
    free(listing->order);
}

static const double *weights_at(const struct listing *listing, size_t position)
{
    return listing->folded.weights + listing->order[position].feature * listing->folded.outputs;
}

/* In full precision: for a feature with a large mean, its term and the intercept nearly cancel. */
static void write_numbers(FILE *file, const double *numbers, size_t count, char separator)
{
    for (size_t k = 0; k < count; k++) {
        fprintf(file, "%.17g%c", numbers != NULL ? numbers[k] : 0,
                k + 1 < count ? separator : '\n');
    }
}

static bool refuse_liblinear(drove_error *error, const char *what, const char *name,
                             const char *why)
{
    return FAIL(error, DROVE_BAD_OPTION,
                "a LIBLINEAR model cannot hold the %s \"%.200s\": %s; try --format csv", what, name,
                why);
}

static bool is_an_int(const char *text)
{
    char *end = NULL;
    const double value = strtod(text, &end);

    return end != text && *end == '\0' && value == floor(value) && fabs(value) <= INT_MAX &&
           strpbrk(text, "xX") == NULL;
}

static bool liblinear_can_name(const struct schema *schema, drove_error *error)
{
    for (size_t i = 0; i < schema->classes.count; i++) {
        if (!is_an_int(name_at(&schema->classes, i))) {
            return refuse_liblinear(error, "label", name_at(&schema->classes, i),
                                    "its labels are 32-bit integers");
        }
    }
    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].kind == COLUMN_CATEGORY) {
            return refuse_liblinear(error, "column", schema->columns[i].name,
                                    "it knows no categories");
        }
        if (schema->columns[i].kind == COLUMN_TEXT) {
            return refuse_liblinear(error, "column", schema->columns[i].name, "it knows no words");
        }
    }
    return true;
}

static size_t largest_index(const struct listing *listing)
{
    return listing->folded.features > 0 ? listing->order[listing->folded.features - 1].index : 0;
}

static bool liblinear_can_index(const struct listing *listing, drove_error *error)
{
    const size_t largest = largest_index(listing);
    char index[24];

    if (listing->folded.features > 0 && listing->order[0].index == 0) {
        return refuse_liblinear(error, "feature index", "0", "its indices start at 1");
    }
    if (largest > MAX_LIBLINEAR_INDEX || (largest + 1) * listing->folded.outputs > INT_MAX) {
        snprintf(index, sizeof index, "%zu", largest);
        return refuse_liblinear(error, "feature index", index,
                                "it would need a line for every smaller index too");
    }
    return true;
}

static void write_liblinear_classes(FILE *file, const struct predictor *predictor)
{
    const struct names *classes = &predictor->schema.classes;

    fprintf(file, "solver_type %s\n", predictor->model.loss->liblinear_type);
    if (predictor->schema.task == TASK_REGRESS) {
        fputs("nr_class 2\n", file);
        return;
    }
    fprintf(file, "nr_class %zu\nlabel", classes->count);

    /* A positive score means our second class of two, and LIBLINEAR's first. */
    for (size_t i = 0; i < classes->count; i++) {
        fprintf(file, " %d", (int)strtod(name_at(classes, classes->count == 2 ? 1 - i : i), NULL));
    }
    fputc('\n', file);
}

static void write_liblinear(const struct listing *listing)
{
    FILE *file = listing->output.file;
    const size_t largest = largest_index(listing);
    size_t position = 0;

    write_liblinear_classes(file, listing->predictor);
    fprintf(file, "nr_feature %zu\nbias 1\nw\n", largest);
    for (size_t index = 1; index <= largest && !ferror(file); index++) {
        const bool known = listing->order[position].index == index;

        write_numbers(file, known ? weights_at(listing, position++) : NULL, listing->folded.outputs,
                      ' ');
    }
    write_numbers(file, listing->folded.intercepts, listing->folded.outputs, ' ');
}

bool drove_export_liblinear(const struct predictor *predictor, const char *path, drove_error *error)
{
    const struct model_kind *kind = predictor->model.settings.kind;
    struct listing listing = {.predictor = predictor};

    if (!kind->is_convex) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "a LIBLINEAR model is logistic, svm or linear, and this one is %s", kind->name);
    }
    if (predictor->model.loss->liblinear_type == NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "LIBLINEAR cannot predict as --loss %s does",
                    predictor->model.loss->name);
    }

    bool done = liblinear_can_name(&predictor->schema, error) && prepare_listing(&listing, error) &&
                liblinear_can_index(&listing, error) &&
                drove_output_open(&listing.output, path, error);

    if (done) {
        write_liblinear(&listing);
        done = drove_output_commit(&listing.output, error);
    }
    free_listing(&listing);
    return done;
}

/* Room for any name of a feature or a class, and for a mark before it. */
static size_t name_room(const struct schema *schema)
{
    size_t longest = larger(schema->entities.text_size, schema->classes.text_size);

    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];

        longest = larger(longest, strlen(column->name) + column->categories.text_size);
    }
    return 2 * longest + (size_t)MAX_NGRAM * WORD_BYTES; /* enough for a cross, or a term */
}

static void write_csv_header(const struct listing *listing, char *room, size_t size)
{
    const struct model_kind *kind = listing->predictor->model.settings.kind;
    const size_t outputs = listing->folded.outputs;
    FILE *file = listing->output.file;

    fputs("name", file);
    for (size_t k = 0; k < outputs; k++) {
        fputc(',', file);
        kind->folding->name_output(listing->predictor, k, room, size);
        drove_write_csv_text(file, room, strlen(room));
    }
    fputc('\n', file);
}

static void write_csv(const struct listing *listing, char *room, size_t size)
{
    const struct folded *folded = &listing->folded;
    FILE *file = listing->output.file;
    size_t column = 0;

    write_csv_header(listing, room, size);
    for (size_t position = 0; position < folded->features; position++) {
        drove_schema_next_feature_name(&listing->predictor->schema,
                                       listing->order[position].feature, &column, room, size);
        drove_write_csv_text(file, room, strlen(room));
        fputc(',', file);
        write_numbers(file, weights_at(listing, position), folded->outputs, ',');
    }
    fputs("(intercept),", file);
    write_numbers(file, folded->intercepts, folded->outputs, ',');
}

bool drove_export_csv(const struct predictor *predictor, const char *path, drove_error *error)
{
    struct listing listing = {.predictor = predictor};
    const size_t size = name_room(&predictor->schema);
    char *room = drove_allocate(size, 1, error);
    bool done = room != NULL && prepare_listing(&listing, error) &&
                drove_output_open(&listing.output, path, error);

    if (done) {
        write_csv(&listing, room, size);
        done = drove_output_commit(&listing.output, error);
    }
    free_listing(&listing);
    free(room);
    return done;
}
