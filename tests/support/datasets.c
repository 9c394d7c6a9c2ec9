#include "support/datasets.h"

#include <stdio.h>
#include <stdlib.h>

static const struct read_settings default_settings;

static void print_label(FILE *text, const struct schema *schema, float target)
{
    if (schema->task != TASK_CLASSIFY) {
        fprintf(text, "%g", target);
    } else if (target == UNSEEN_CLASS) {
        fputs("unseen", text);
    } else {
        fputs(name_at(&schema->classes, (size_t)target), text);
    }
}

static void print_name(FILE *text, const struct schema *schema, uint32_t feature)
{
    char name[64] = "unseen";

    if (feature != UNSEEN_ENTITY) {
        drove_schema_feature_name(schema, feature, name, sizeof name);
    }
    fprintf(text, " %s", name);
}

static void print_features(FILE *text, const struct schema *schema, const struct rows *rows,
                           size_t row)
{
    if (rows->layout == LAYOUT_PAIRS) {
        print_name(text, schema, rows->columns[2 * row]);
        print_name(text, schema, rows->columns[2 * row + 1]);
    } else if (rows->layout == LAYOUT_SPARSE) {
        for (size_t i = rows->starts[row]; i < rows->starts[row + 1]; i++) {
            print_name(text, schema, rows->columns[i]);
            fprintf(text, ":%g", rows->values[i]);
        }
    } else {
        for (size_t i = row * schema->features; i < (row + 1) * schema->features; i++) {
            if (rows->layout == LAYOUT_BYTES) {
                fprintf(text, " %d/255", rows->bytes[i]);
            } else {
                fprintf(text, " %g", rows->values[i]);
            }
        }
    }
}

static void print_rows(FILE *text, const struct schema *schema, const struct rows *rows)
{
    for (size_t row = 0; row < rows->count; row++) {
        if (rows->targets != NULL) {
            print_label(text, schema, rows->targets[row]);
        }
        print_features(text, schema, rows, row);
        fputc('\n', text);
    }
}

char *rows_as_text(const struct schema *schema, const struct rows *rows)
{
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);

    print_rows(file, schema, rows);
    fclose(file);
    return text;
}

void assert_rows(const struct schema *schema, const struct rows *rows, const char *expected)
{
    char *text = rows_as_text(schema, rows);

    ck_assert_msg(strcmp(text, expected) == 0, "the rows are\n%.900s\nand not\n%.900s", text,
                  expected);
    free(text);
}

const char *classes_as_text(const struct schema *schema)
{
    static char text[1024];

    text[0] = '\0';
    for (size_t i = 0; i < schema->classes.count; i++) {
        const size_t used = strlen(text);

        snprintf(text + used, sizeof text - used, "%s ", name_at(&schema->classes, i));
    }
    return text;
}

static struct read_request request_for(const char *path, const struct read_settings *settings,
                                       const struct schema *schema)
{
    return (struct read_request){
        .path = path,
        .settings = settings != NULL ? settings : &default_settings,
        .schema = schema,
    };
}

struct dataset read_dataset(const char *path, const struct read_settings *settings,
                            const struct schema *schema)
{
    const struct read_request request = request_for(path, settings, schema);
    struct dataset dataset;
    drove_error error;

    assert_succeeds(drove_read(&request, &dataset, &error), error);
    return dataset;
}

void assert_reads_as(const char *path, const struct read_settings *settings,
                     const struct schema *schema, const char *expected)
{
    struct dataset dataset = read_dataset(path, settings, schema);

    assert_rows(&dataset.schema, &dataset.rows, expected);
    drove_dataset_free(&dataset);
}

void assert_read_fails(const char *path, const struct read_settings *settings,
                       const struct schema *schema, const char *part_of_message)
{
    const struct read_request request = request_for(path, settings, schema);
    struct dataset dataset;
    drove_error error;

    ck_assert_msg(!drove_read(&request, &dataset, &error), "read in spite of \"%s\"",
                  part_of_message);
    assert_contains(error.message, part_of_message);
    ck_assert_uint_eq(dataset.rows.count, 0);
}

struct collector {
    FILE *text;
    size_t batches;
};

static bool collect(void *context, const struct dataset *batch, drove_error *error)
{
    struct collector *collector = context;

    (void)error;
    print_rows(collector->text, &batch->schema, &batch->rows);
    collector->batches++;
    return true;
}

char *streamed_as_text(struct read_request request, size_t *batches)
{
    char *text = NULL;
    size_t length = 0;
    struct collector collector = {open_memstream(&text, &length), 0};
    const struct batch_sink sink = {collect, &collector};
    struct dataset dataset;
    drove_error error;

    request.sink = &sink;
    assert_succeeds(drove_read(&request, &dataset, &error), error);
    ck_assert_uint_eq(dataset.rows.count, 0);
    fclose(collector.text);
    *batches = collector.batches;
    return text;
}
