#include "api/predict.h"
#include "api/handles.h"
#include "base/memory.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/commands/model_operand.h"
#include "cli/output/json.h"
#include "cli/output/print.h"
#include "formats/io/csv_text.h"
#include "formats/io/decimal.h"

#include <math.h>
#include <string.h>

static const struct flag flags[] = {
    {"output", "FILE", "write the lines here, and not to standard output"},
    {"probabilities", NULL, "one for each class, in ascending order of their labels"},
    {"scores", NULL, "raw scores: one for each class, or for two the second's margin"},
    {"keep", "A,B", "write CSV, with these columns of a table before the predictions"},
    {NULL, NULL, NULL},
};

struct writer {
    const drove_model *model;
    const drove_options *options;
    drove_prediction kind;
    size_t width;
    bool as_json;
    struct kept_cells kept; /* with a list, the output is CSV */
    struct output output;
    float *predictions;
    size_t capacity;
    size_t rows;
};

static void write_label(const struct writer *writer, size_t class)
{
    const char *label = drove_model_label(writer->model, class);
    FILE *file = writer->output.file;

    if (writer->as_json) {
        json_t *text = json_text(label);

        json_dumpf(text, file, JSON_ENCODE_ANY);
        json_decref(text);
        return;
    }

    /* A quoted field can hold a line break, and a row must stay one line. */
    for (; *label != '\0'; label++) {
        putc_unlocked(*label == '\n' || *label == '\r' ? ' ' : *label, file);
    }
}

/* Nine digits give back the same float, and seventeen the same double. */
static void write_numbers(const struct writer *writer, const float *numbers)
{
    const double offset = drove_model_target_offset(writer->model);
    const bool as_list = writer->as_json && writer->width > 1;
    const char *separator = writer->kept.list != NULL ? "," : " ";
    FILE *file = writer->output.file;

    fputs(as_list ? "[" : "", file);
    for (size_t i = 0; i < writer->width; i++) {
        if (i > 0) {
            fputs(as_list ? ", " : separator, file);
        }
        if (writer->as_json && !isfinite(numbers[i])) {
            fputs("null", file);
        } else if (offset != 0) {
            fprintf(file, "%.17g", offset + numbers[i]);
        } else {
            fprintf(file, "%.9g", numbers[i]);
        }
    }
    fputs(as_list ? "]" : "", file);
}

static void write_row(struct writer *writer, const float *prediction)
{
    if (writer->as_json) {
        fputs(writer->rows == 0 ? "{\"predictions\": [" : ", ", writer->output.file);
    }
    if (writer->kind == DROVE_CLASSES) {
        write_label(writer, (size_t)*prediction);
    } else {
        write_numbers(writer, prediction);
    }
    if (!writer->as_json) {
        putc_unlocked('\n', writer->output.file);
    }
    writer->rows++;
}

/* A number such as -1 is no formula, and stays a number. */
static void write_field(FILE *file, const char *text, size_t length)
{
    float number = 0;

    if (length > 0 && drove_parse_decimal(text, text + length, &number) == text + length) {
        fwrite(text, 1, length, file);
    } else {
        drove_write_csv_text(file, text, length);
    }
}

static void write_kept(const struct writer *writer, const struct texts *texts, size_t row)
{
    const size_t count = writer->kept.names.count;

    for (size_t i = 0; i < count; i++) {
        const struct range cell = text_at(texts, row * count + i);

        write_field(writer->output.file, texts->bytes + cell.first, cell.count);
        putc_unlocked(',', writer->output.file);
    }
}

static void write_csv_label(const struct writer *writer, size_t class)
{
    const char *label = drove_model_label(writer->model, class);

    write_field(writer->output.file, label, strlen(label));
}

static void write_csv_header(const struct writer *writer)
{
    FILE *file = writer->output.file;

    write_kept(writer, &writer->kept.names, 0);
    for (size_t i = 0; i < writer->width; i++) {
        if (writer->width == 1) {
            fputs(writer->kind == DROVE_SCORES ? "score" : "prediction", file);
        } else if (writer->kind == DROVE_VALUES) {
            fprintf(file, "component%zu", i + 1);
        } else {
            write_csv_label(writer, i);
        }
        putc_unlocked(i + 1 < writer->width ? ',' : '\n', file);
    }
}

static void write_csv_row(struct writer *writer, size_t row, const float *prediction)
{
    if (writer->rows++ == 0) {
        write_csv_header(writer);
    }
    write_kept(writer, &writer->kept.cells, row);
    if (writer->kind == DROVE_CLASSES) {
        write_csv_label(writer, (size_t)*prediction);
    } else {
        write_numbers(writer, prediction);
    }
    putc_unlocked('\n', writer->output.file);
}

static drove_status write_batch(void *context, const drove_data *batch, drove_error *error)
{
    struct writer *writer = context;
    const size_t rows = drove_data_rows(batch);

    if (!drove_reserve(&writer->predictions, &writer->capacity, rows * writer->width + 1,
                       sizeof *writer->predictions, error) ||
        drove_model_predict_less_offset(writer->model, batch, writer->options, writer->kind,
                                        writer->predictions, writer->capacity, error) != DROVE_OK) {
        return error->status;
    }
    for (size_t i = 0; i < rows; i++) {
        if (writer->kept.list != NULL) {
            write_csv_row(writer, i, writer->predictions + i * writer->width);
        } else {
            write_row(writer, writer->predictions + i * writer->width);
        }
    }
    writer->kept.cells.count = 0;
    if (fflush(writer->output.file) != 0 || ferror(writer->output.file)) {
        drove_fail_system(error, writer->output.path, "write");
        return error->status;
    }
    return DROVE_OK;
}

static void finish_json(const struct writer *writer)
{
    FILE *file = writer->output.file;

    fprintf(file, "%s], \"labels\": [", writer->rows == 0 ? "{\"predictions\": [" : "");
    for (size_t i = 0; drove_model_label(writer->model, i) != NULL; i++) {
        fputs(i > 0 ? ", " : "", file);
        write_label(writer, i);
    }
    fprintf(file, "], \"rows\": %zu}\n", writer->rows);
}

static void name_columns(const struct writer *writer)
{
    char names[400] = "";
    size_t used = 0;

    for (size_t i = 0; i < writer->width && used < sizeof names; i++) {
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i > 0 ? ", " : "",
                                 drove_model_label(writer->model, writer->width == 1 ? 1 : i));
    }
    print_note("columns: %s%s", names, used < sizeof names ? "" : "...");
}

static bool choose_kind(struct writer *writer, const struct arguments *arguments,
                        drove_error *error)
{
    const bool probabilities = flag_text(arguments, "probabilities") != NULL;
    const bool scores = flag_text(arguments, "scores") != NULL;
    const bool classifies = drove_model_width(writer->model, DROVE_CLASSES) > 0;

    if (probabilities && scores) {
        return FAIL(error, DROVE_BAD_OPTION, "choose one of --probabilities and --scores");
    }
    if (!probabilities && !scores) {
        writer->kind = classifies ? DROVE_CLASSES : DROVE_VALUES;
        writer->width = drove_model_width(writer->model, writer->kind);
        return true;
    }

    writer->kind = probabilities ? DROVE_PROBABILITIES : DROVE_SCORES;
    writer->width = drove_model_width(writer->model, writer->kind);
    if (writer->width == 0) {
        return FAIL(error, DROVE_BAD_OPTION, "%s gives no %s", arguments->operands[0],
                    classifies ? "probabilities; use --scores, or train with --model logistic"
                               : "probabilities or scores, since it has no classes");
    }
    name_columns(writer);
    return true;
}

static bool write_all(struct writer *writer, const struct arguments *arguments, drove_error *error)
{
    const char *path = flag_text(arguments, "output");
    const bool to_file = path != NULL && strcmp(path, "-") != 0;

    writer->as_json = arguments->json && !to_file;
    if (writer->as_json && writer->kept.list != NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "--keep writes CSV, so with --json it needs -o");
    }
    if (!drove_output_open(&writer->output, to_file ? path : "-", error) ||
        !drove_stream_batches(arguments->operands[1], writer->model, writer->options,
                              writer->kept.list != NULL ? &writer->kept : NULL, write_batch, writer,
                              error)) {
        return false;
    }
    if (writer->as_json) {
        finish_json(writer);
    }
    if (!drove_output_commit(&writer->output, error)) {
        return false;
    }
    if (to_file) {
        print_note("wrote %zu predictions to %s", writer->rows, path);
    }
    return !arguments->json || !to_file ||
           print_json(json_pack("{sI}", "rows", (json_int_t)writer->rows), error);
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    drove_model *model = NULL;

    if (!check_outputs(arguments, (const char *const[]){"output", NULL}, error) ||
        !load_model_operand(&model, arguments, error)) {
        return false;
    }

    struct writer writer = {
        .model = model, .options = arguments->options, .kept.list = flag_text(arguments, "keep")};
    const bool done =
        choose_kind(&writer, arguments, error) && write_all(&writer, arguments, error);

    drove_output_abandon(&writer.output);
    drove_texts_free(&writer.kept.names);
    drove_texts_free(&writer.kept.cells);
    free(writer.predictions);
    drove_model_destroy(model);
    return done;
}

const struct command predict_command = {
    .name = "predict",
    .operands = {"MODEL", "DATA"},
    .summary = "print a model's prediction for each row",
    .example = "drove predict model.drove new.csv\n"
               "drove predict model.drove new.svm --probabilities -o chances.txt\n"
               "drove predict model.drove new.csv --keep id -o answers.csv",
    .description = "Writes one line a row: a label as the training data spelled it, a value, or "
                   "PCA's projections. The data needs no labels, and a table's columns may come "
                   "in any order. Text of any size is read in bounded memory.",
    .use = IN_PREDICT,
    .flags = flags,
    .run = run,
};
