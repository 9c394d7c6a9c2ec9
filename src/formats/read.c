#include "formats/read.h"

#include "base/sizes.h"
#include "formats/foreign.h"
#include "formats/format.h"
#include "formats/lookalike.h"
#include "formats/ratings/in_memory.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* How much of a file the formats are shown. */
#define HEAD_BYTES ((size_t)64 << 10)

#define ANY_SOURCE (-1)

struct known_format {
    const struct format *format;
    int source; /* of the rows that it holds */
};

/* In the order in which they are tried. Text that none recognises goes to the last. */
static const struct known_format formats[] = {
    {&drove_packed_format, ANY_SOURCE}, {&drove_idx_format, SOURCE_GRID},
    {&drove_npy_format, SOURCE_GRID},   {&drove_ratings_format, SOURCE_RATINGS},
    {&drove_libsvm_format, SOURCE_IDS}, {&drove_table_format, SOURCE_TABLE},
};

static const struct known_format *find_by_name(const char *name, drove_error *error)
{
    char names[128] = "";

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const size_t used = strlen(names);

        if (strcmp(formats[i].format->name, name) == 0) {
            return &formats[i];
        }
        snprintf(names + used, sizeof names - used, "%s%s", i > 0 ? ", " : "",
                 formats[i].format->name);
    }
    drove_fail(error, DROVE_BAD_OPTION, "--format: \"%s\" is not one of %s", name, names);
    return NULL;
}

static bool peek_at_head(struct stream *stream, const char **head, size_t *length,
                         drove_error *error)
{
    return drove_stream_peek(stream, HEAD_BYTES, head, length, error) &&
           (*length > 0 || FAIL_AT(error, drove_stream_name(stream), 0, "the file is empty"));
}

static const struct known_format *find_by_content(const char *head, size_t length, bool is_text,
                                                  const struct read_request *request)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const struct format *format = formats[i].format;

        if (format->is_text == is_text && format->recognises(head, length, request)) {
            return &formats[i];
        }
    }
    return is_text ? &formats[COUNT_OF(formats) - 1] : NULL;
}

/* A model that was trained on a table settles the doubt, as --format does. */
static const struct known_format *guess_text_format(const char *head, size_t length,
                                                    const struct read_request *request,
                                                    const char *name, drove_error *error)
{
    const struct known_format *known = find_by_content(head, length, true, request);
    const bool expects_table = request->schema != NULL && request->schema->source == SOURCE_TABLE;
    const char *advice =
        known->source == SOURCE_TABLE && !expects_table ? drove_lookalike(head, length) : NULL;

    if (advice != NULL) {
        drove_fail_at(error, name, 0, "this looks like %s; --format csv reads it as a table",
                      advice);
        return NULL;
    }
    return known;
}

/* A model's data is read in the encoding of its training file, unless another is named. */
static const char *choose_encoding(const struct stream *stream, const struct read_request *request)
{
    const struct schema *schema = request->schema != NULL ? request->schema : request->growing;

    if (request->settings->encoding != NULL || schema == NULL || schema->encoding[0] == '\0') {
        return request->settings->encoding;
    }
    drove_warn(
        &request->settings->warnings,
        "%s is read as %s, as the training data was; --encoding names another, such as utf-8",
        drove_stream_name(stream), schema->encoding);
    return schema->encoding;
}

static void remember_encoding(const char *encoding, struct schema *schema)
{
    if (encoding != NULL && strcasecmp(encoding, "utf-8") != 0 &&
        strcasecmp(encoding, "utf8") != 0 && strlen(encoding) < sizeof schema->encoding) {
        memcpy(schema->encoding, encoding, strlen(encoding) + 1);
    }
}

/* Also puts the stream into text mode, if that is what the format reads. */
static const struct known_format *choose_format(struct stream *stream,
                                                const struct known_format *named,
                                                const struct read_request *request,
                                                drove_error *error)
{
    const char *head = NULL;
    size_t length = 0;

    if (!peek_at_head(stream, &head, &length, error)) {
        return NULL;
    }

    const struct known_format *known =
        named != NULL ? named : find_by_content(head, length, false, request);

    if (known != NULL && !known->format->is_text) {
        return known;
    }
    if (!drove_refuse_foreign(stream, error) ||
        !drove_stream_as_text(stream, choose_encoding(stream, request), error) ||
        !peek_at_head(stream, &head, &length, error)) {
        return NULL;
    }
    return known != NULL
               ? known
               : guess_text_format(head, length, request, drove_stream_name(stream), error);
}

static bool check_options(const struct known_format *known, const struct read_request *request,
                          const char *name, drove_error *error)
{
    const struct read_settings *settings = request->settings;
    const bool is_grid = known->source == SOURCE_GRID;

    /* Packed rows may validate a model that is being trained on a table. */
    const bool may_be_table =
        known->source == SOURCE_TABLE || (known->source == ANY_SOURCE && request->schema != NULL);
    const bool has_text = known->format->is_text || may_be_table || settings->labels_path != NULL;
    const struct {
        const char *option;
        const char *value;
        bool applies;
    } options[] = {
        {"--labels", settings->labels_path, is_grid},
        {"--label", settings->label, may_be_table},
        {"--weight", settings->weight, may_be_table},
        {"--difficulty", settings->difficulty, may_be_table},
        {"--drop", settings->drop, may_be_table},
        {"--categorical", settings->categorical, may_be_table},
        {"--keep", request->kept != NULL ? request->kept->list : NULL,
         known->source == SOURCE_TABLE},
        {"--text", settings->text, may_be_table},
        {"--cross", settings->cross, may_be_table},
        {"--encoding", settings->encoding, has_text},
    };

    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i].value != NULL && !options[i].applies) {
            return FAIL(error, DROVE_BAD_OPTION, "%s does not apply to %s, whose format is %s",
                        options[i].option, name, known->format->name);
        }
    }
    return settings->ngrams == 0 || settings->text != NULL ||
           FAIL(error, DROVE_BAD_OPTION, "--ngrams needs --text, which names the columns of text");
}

static bool check_source(const struct known_format *known, const struct schema *schema,
                         const char *name, drove_error *error)
{
    if (schema == NULL || known->source == ANY_SOURCE || known->source == (int)schema->source) {
        return true;
    }
    return FAIL_AT(error, name, 0, "the model was trained on %s, but this file holds %s",
                   drove_source_name(schema->source),
                   drove_source_name((enum source)known->source));
}

/* What every format would otherwise do for itself. */
static bool finish(const struct known_format *known, const struct read_request *request,
                   struct dataset *dataset, drove_error *error)
{
    if (request->sink != NULL) {
        drove_dataset_free(dataset);
        return true;
    }

    /* Packed rows are left whole, for the trainer to shard. */
    dataset->sharded = known->format != &drove_packed_format && request->settings->shard.count > 1;
    if (request->schema == NULL) {
        if (known->format->is_text) {
            remember_encoding(request->settings->encoding, &dataset->schema);
        }
        return true;
    }
    drove_schema_free(&dataset->schema);
    return (request->columns != NULL && request->growing == NULL) ||
           drove_schema_copy(&dataset->schema, request->schema, error);
}

static bool is_pipe(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* That the labels have a large offset shows only after the last, when they are already rounded. So
 * the file is read once more; a pipe cannot be, and its labels stay as they are. */
static bool take_out_target_offset(const struct known_format *known, struct stream *stream,
                                   const struct read_request *request, struct dataset *dataset,
                                   drove_error *error)
{
    struct read_settings settings = *request->settings;
    struct read_request again = *request;
    const char *labels = settings.labels_path;

    again.target_offset = dataset->schema.target_offset;
    if (request->schema != NULL || again.target_offset == 0 || known->source == ANY_SOURCE) {
        return true;
    }
    if (!drove_stream_can_rewind(stream) ||
        (labels != NULL && (strcmp(labels, "-") == 0 || is_pipe(labels)))) {
        drove_warn(&settings.warnings,
                   "%s: the labels, near %.9g, are rounded to a float's seven digits; from a file, "
                   "and not a pipe, they would keep the rest",
                   drove_stream_name(stream), again.target_offset);
        dataset->schema.target_offset = 0;
        return true;
    }
    settings.task = TASK_REGRESS;
    settings.warnings = (struct warnings){0};
    again.settings = &settings;
    drove_dataset_free(dataset);
    return drove_stream_rewind(stream, error) &&
           known->format->read(stream, &again, dataset, error);
}

static const struct known_format *format_of_columns(const struct read_request *request,
                                                    drove_error *error)
{
    static const struct known_format pairs = {&drove_rating_columns_format, SOURCE_RATINGS};

    return request->settings->ratings ? &pairs : find_by_name(drove_table_format.name, error);
}

bool drove_read_stream(struct stream *stream, const struct read_request *request,
                       struct dataset *dataset, drove_error *error)
{
    const char *name = drove_stream_name(stream);
    const struct known_format *known = NULL;

    *dataset = (struct dataset){0};
    if (request->settings->format != NULL && request->columns == NULL) {
        known = find_by_name(request->settings->format, error);
        if (known == NULL) {
            return false;
        }
    }
    known = request->columns != NULL ? format_of_columns(request, error)
                                     : choose_format(stream, known, request, error);

    const bool done = known != NULL && check_source(known, request->schema, name, error) &&
                      check_options(known, request, name, error) &&
                      known->format->read(stream, request, dataset, error) &&
                      take_out_target_offset(known, stream, request, dataset, error) &&
                      finish(known, request, dataset, error);

    if (!done) {
        drove_dataset_free(dataset);
    }
    return done;
}

/* Every rank reads every row, but a pipe gives each byte to one reader. */
static bool check_all_can_read(const char *path, drove_error *error)
{
    const bool is_input = path != NULL && strcmp(path, "-") == 0;

    return path == NULL || !(is_input || is_pipe(path)) ||
           FAIL(error, DROVE_BAD_OPTION,
                "%s%s reaches only one rank; give a file that all can read",
                is_input ? "standard input" : "the pipe ", is_input ? "" : path);
}

bool drove_read(const struct read_request *request, struct dataset *dataset, drove_error *error)
{
    *dataset = (struct dataset){0};
    if (request->settings->shard.count > 1 &&
        (!check_all_can_read(request->path, error) ||
         !check_all_can_read(request->settings->labels_path, error))) {
        return false;
    }

    struct stream *stream = request->columns != NULL ? drove_stream_of_nothing(request->path, error)
                                                     : drove_stream_open(request->path, error);
    const bool done = stream != NULL && drove_read_stream(stream, request, dataset, error);

    drove_stream_close(stream);
    return done;
}
