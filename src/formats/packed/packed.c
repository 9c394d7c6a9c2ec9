/* Reading a packed data set: the mapped rows themselves where they answer the request, and else
 * copies in the terms of another schema. */
#include "formats/packed/packed.h"

#include "data/conform/conform.h"
#include "data/conform/match.h"
#include "formats/format.h"

#include <string.h>

/* Some megabytes for a sink at a time. */
#define BLOCKS_IN_A_BATCH 64

static bool recognises(const char *head, size_t length, const struct read_request *request)
{
    (void)request;

    /* A model or a checkpoint too, so that the refusal can say what it is. */
    return drove_safetensors_claims(head, length, NULL);
}

/* The twin's targets and classes change places with the data set's. */
static bool change_task(struct dataset *dataset, enum task task, drove_error *error)
{
    struct dataset twin;

    if (task == TASK_AUTO || task == dataset->schema.task) {
        return true;
    }
    if (!drove_dataset_retarget(&twin, dataset, task, error)) {
        return false;
    }

    const struct names classes = dataset->schema.classes;

    dataset->schema.task = task;
    dataset->schema.target_offset = twin.schema.target_offset;
    dataset->schema.classes = twin.schema.classes;
    dataset->rows.targets = twin.rows.targets;
    twin.schema.classes = classes;
    twin.rows.targets = NULL;
    drove_retargeted_free(&twin);
    return true;
}

static bool conform_blocks(struct rows *rows, const struct dataset *source, struct range blocks,
                           const struct schema *schema, struct unseen *unseen, drove_error *error)
{
    struct mapping *mapping = source->rows.mapping;
    const size_t first = blocks.first * mapping->block_rows;
    const struct range range = {
        first, smaller(blocks.count * mapping->block_rows, source->rows.count - first)};
    const bool conformed = drove_conform(rows, source, range, schema, NULL, unseen, error);

    for (size_t i = 0; i < blocks.count; i++) {
        mapping->advise(mapping, blocks.first + i, false);
    }
    return conformed;
}

static bool conform_all(struct dataset *dataset, const struct dataset *source,
                        const struct read_request *request, struct unseen *unseen,
                        drove_error *error)
{
    const size_t blocks = divide_up(source->rows.count, source->rows.mapping->block_rows);
    const struct batch_sink *sink = request->sink;
    bool taken = true;

    if (sink == NULL) {
        return conform_blocks(&dataset->rows, source, (struct range){0, blocks}, request->schema,
                              unseen, error);
    }
    for (size_t first = 0; first < blocks && taken; first += BLOCKS_IN_A_BATCH) {
        const struct range part = {first, smaller(BLOCKS_IN_A_BATCH, blocks - first)};
        struct dataset batch = {.schema = *request->schema};

        taken = conform_blocks(&batch.rows, source, part, request->schema, unseen, error) &&
                sink->take(sink->context, &batch, error);
        drove_rows_free(&batch.rows);
    }
    return taken;
}

/* `dataset` arrives as the mapped file. */
static bool put_in_schema(struct dataset *dataset, const struct read_request *request,
                          const char *name, drove_error *error)
{
    struct dataset source = *dataset;
    struct unseen unseen = {0};

    if (request->sink == NULL && drove_schema_equal(&source.schema, request->schema)) {
        return true;
    }
    if (!request->labels_optional && request->schema->task != TASK_NONE &&
        !drove_match_label(&source.schema, request->schema, name, error)) {
        return false;
    }
    *dataset = (struct dataset){0};

    const bool conformed = conform_all(dataset, &source, request, &unseen, error);

    if (conformed) {
        unseen.labels = request->labels_optional ? 0 : unseen.labels;
        drove_warn_unseen(&unseen, name, &request->settings->warnings);
    }
    drove_dataset_free(&source);
    return conformed;
}

static bool read_packed(struct stream *stream, const struct read_request *request,
                        struct dataset *dataset, drove_error *error)
{
    const struct read_settings *settings = request->settings;
    const enum task task = request->schema != NULL ? request->schema->task : settings->task;
    const char *name = drove_stream_name(stream);
    const int descriptor = drove_stream_plain_file(stream);

    if (descriptor < 0) {
        return FAIL_AT(error, name, 0,
                       "a " KIND_PACKED " is mapped, so it cannot be compressed or come through a "
                       "pipe");
    }
    if (!drove_packed_map(dataset, descriptor, name, error)) {
        return false;
    }
    if (dataset->schema.task == TASK_NONE && task != TASK_NONE && !request->labels_optional &&
        !(task == TASK_AUTO && is_implicit_feedback(&dataset->schema))) {
        return FAIL_AT(error, name, 0, "the data was packed without labels");
    }
    if (settings->ratings && dataset->schema.source != SOURCE_RATINGS) {
        return FAIL_AT(error, name, 0, "the data was packed as %s: pack it with --format ratings",
                       drove_source_name(dataset->schema.source));
    }
    if (dataset->schema.source == SOURCE_RATINGS && task == TASK_NONE &&
        dataset->rows.targets != NULL && !settings->only_pairs) {
        drove_warn(&settings->warnings,
                   "%s: each rating counts as 1; pack with --implicit to read them as counts",
                   name);
    }
    return request->schema != NULL ? put_in_schema(dataset, request, name, error)
                                   : change_task(dataset, task, error);
}

const struct format drove_packed_format = {
    .name = "packed",
    .recognises = recognises,
    .read = read_packed,
};
