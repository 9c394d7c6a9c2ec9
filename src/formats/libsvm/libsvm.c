/* The LIBSVM format: sets up the workers, has them read the rows, and learns the schema. */
#include "base/memory.h"
#include "data/conform.h"
#include "formats/format.h"
#include "formats/libsvm/loader.h"
#include "formats/libsvm/recognise.h"

#define BLOCK_BYTES ((size_t)512 << 10)

/* Rows are placed serially, and each worker has a tally of its own: more would not pay. */
#define MOST_WORKERS 32

static void translate_ids(const struct member *member, void *context)
{
    const struct loader *loader = context;
    const struct range share = share_of(loader->entries, member->index, member->count);

    drove_id_map_translate(&loader->lanes[0].tally, loader->builder.rows.columns + share.first,
                           share.count);
}

static bool learn_columns(struct loader *loader, struct dataset *dataset)
{
    struct id_map *tally = &loader->lanes[0].tally;

    for (size_t i = 1; i < loader->lane_count; i++) {
        if (!drove_id_map_merge(tally, &loader->lanes[i].tally, loader->error)) {
            return false;
        }
        drove_id_map_free(&loader->lanes[i].tally);
    }
    if (!drove_id_map_rank(tally, dataset, loader->error)) {
        return false;
    }
    if (dataset->schema.features == 0) {
        return FAIL_AT(loader->error, drove_stream_name(loader->stream), 0,
                       "no row has a feature that is not zero");
    }
    return run_team(loader, translate_ids);
}

static size_t count_workers(const struct loader *loader)
{
    const struct read_settings *settings = loader->request->settings;
    size_t useful = MOST_WORKERS;

    if (settings->block_bytes != 0) {
        return larger(settings->threads, 1);
    }
    if (loader->in_place) {
        useful = clamp(drove_stream_size(loader->stream) / BLOCK_BYTES, 1, useful);
    }
    if (settings->threads != 0) {
        useful = smaller(useful, settings->threads);
    }
    return useful > 1 ? smaller(useful, drove_usable_cores()) : 1;
}

static bool start_loader(struct loader *loader)
{
    const struct read_request *request = loader->request;
    const size_t workers = count_workers(loader);

    loader->lanes = drove_allocate(workers, sizeof *loader->lanes, loader->error);
    if (loader->lanes == NULL) {
        return false;
    }
    loader->lane_count = workers;
    loader->labels = drove_labels_new(request, drove_stream_name(loader->stream), loader->error);
    return loader->labels != NULL &&
           (request->schema == NULL ||
            drove_id_map_of_schema(&loader->columns, request->schema, loader->error));
}

static void free_loader(struct loader *loader)
{
    for (size_t i = 0; i < loader->lane_count; i++) {
        free(loader->lanes[i].text.buffer);
        drove_libsvm_block_free(&loader->lanes[i].parsed);
        drove_id_map_free(&loader->lanes[i].tally);
    }
    free(loader->lanes);
    drove_id_map_free(&loader->columns);
    drove_labels_free(loader->labels);
}

static void warn_of_unseen_values(const struct loader *loader)
{
    struct unseen unseen = {0};

    for (size_t i = 0; i < loader->lane_count; i++) {
        unseen.values += loader->lanes[i].unseen_values;
    }
    drove_warn_unseen(&unseen, drove_stream_name(loader->stream),
                      &loader->request->settings->warnings);
}

static bool read_libsvm(struct stream *stream, const struct read_request *request,
                        struct dataset *dataset, drove_error *error)
{
    const size_t block_bytes = request->settings->block_bytes;
    struct loader loader = {
        .request = request,
        .stream = stream,
        .in_place = drove_stream_plain_file(stream) >= 0,
        .block_bytes = block_bytes != 0 ? block_bytes : BLOCK_BYTES,
        .builder = {.rows = {.layout = LAYOUT_SPARSE}},
        .error = error,
    };
    bool done = start_loader(&loader) && drove_libsvm_read_rows(&loader) &&
                (request->schema != NULL || learn_columns(&loader, dataset));

    drove_builder_finish(&loader.builder, &dataset->rows);
    if (done) {
        warn_of_unseen_values(&loader);
        done = drove_labels_finish(loader.labels, dataset, error);
    }
    free_loader(&loader);
    return done;
}

const struct format drove_libsvm_format = {
    .name = "libsvm",
    .is_text = true,
    .recognises = drove_libsvm_recognises,
    .read = read_libsvm,
};
