#include "base/output.h"
#include "cli/commands/top_lists.h"
#include "cli/output/json.h"
#include "cli/output/print.h"

#include <csv.h>
#include <string.h>

static const struct flag flags[] = {
    {"seen", "FILE", "the pairs of user and item to leave out, such as the training data"},
    {"top", "N", "items in a list (default: 10)"},
    {"user", "ID", "one user's list, and not everyone's"},
    {"item", "ID", "the items most like this one"},
    {"output", "FILE", "write the lines here, and not to standard output"},
    {NULL, NULL, NULL},
};

struct writer {
    struct output output;
    const char *subject_key; /* NULL unless the lists are written as JSON */
    size_t lines;
};

/* Quoted where it would not read back as one field. */
static void write_id(FILE *file, const char *id)
{
    if (strpbrk(id, " \t\r\n\"") != NULL) {
        csv_fwrite(file, id, strlen(id));
    } else {
        fputs(id, file);
    }
    putc_unlocked(' ', file);
}

static bool write_json(const struct writer *writer, const char *subject, const char *item,
                       float score)
{
    json_t *object = json_pack("{sososo}", writer->subject_key, json_text(subject), "item",
                               json_text(item), "score", json_figure(score));

    fputs(writer->lines > 0 ? ", " : "{\"recommendations\": [", writer->output.file);
    json_dumpf(object, writer->output.file, JSON_REAL_PRECISION(9));
    json_decref(object);
    return object != NULL;
}

static drove_status write_line(void *context, const char *subject, const char *item, float score)
{
    struct writer *writer = context;
    FILE *file = writer->output.file;

    if (writer->subject_key == NULL) {
        write_id(file, subject);
        write_id(file, item);
        fprintf(file, "%.9g\n", score);
    } else if (!write_json(writer, subject, item, score)) {
        return DROVE_NO_MEMORY;
    }
    writer->lines++;
    return ferror(file) ? DROVE_SYSTEM : DROVE_OK;
}

static bool write_lists(struct writer *writer, const drove_model *model, const drove_data *seen,
                        size_t top, const struct arguments *arguments, drove_error *error)
{
    const char *path = flag_text(arguments, "output");
    const char *item = flag_text(arguments, "item");
    const bool to_file = path != NULL && strcmp(path, "-") != 0;

    if (arguments->json && !to_file) {
        writer->subject_key = item != NULL ? "like" : "user";
    }
    if (!drove_output_open(&writer->output, to_file ? path : "-", error)) {
        return false;
    }
    if (drove_model_recommend(model, seen, arguments->options, top, flag_text(arguments, "user"),
                              item, write_line, writer, error) != DROVE_OK) {
        return ferror(writer->output.file) && FAIL_SYSTEM(error, writer->output.path, "write");
    }
    if (writer->subject_key != NULL) {
        fprintf(writer->output.file, "%s], \"rows\": %zu}\n",
                writer->lines == 0 ? "{\"recommendations\": [" : "", writer->lines);
    }
    if (!drove_output_commit(&writer->output, error)) {
        return false;
    }
    if (to_file) {
        print_note("wrote %zu recommendations to %s", writer->lines, path);
    }
    return !arguments->json || !to_file ||
           print_json(json_pack("{sI}", "rows", (json_int_t)writer->lines), error);
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    drove_model *model = NULL;
    drove_data *seen = NULL;
    struct writer writer = {0};
    size_t top = 0;
    const bool done = check_outputs(arguments, (const char *const[]){"output", NULL}, error) &&
                      drove_model_load(&model, arguments->operands[0], error) == DROVE_OK &&
                      list_length(arguments, model, &top, error) &&
                      read_pairs(&seen, flag_text(arguments, "seen"), false, arguments, error) &&
                      write_lists(&writer, model, seen, top, arguments, error);

    drove_output_abandon(&writer.output);
    drove_data_destroy(seen);
    drove_model_destroy(model);
    return done;
}

const struct command recommend_command = {
    .name = "recommend",
    .operands = {"MODEL"},
    .summary = "list a factorisation's best items for each user",
    .example = "drove recommend model.drove --seen plays.txt --top 10\n"
               "drove recommend model.drove --seen plays.txt --user 42\n"
               "drove recommend model.drove --item 1307",
    .description =
        "Writes \"user item score\" lines, each user's best first. A user whom the model "
        "never saw gets the most popular items. With --item, each line has that item, "
        "one like it, and the cosine between their factors.",
    .use = IN_PREDICT,
    .flags = flags,
    .run = run,
};
