/* The LIBSVM format. While the file is read, entries hold the file's own ids, and each worker
 * counts those that it meets. Afterwards the ids become columns, the most frequent first. */
#include "base/memory.h"
#include "data/conform/conform.h"
#include "data/id_map.h"
#include "formats/format.h"
#include "formats/io/collector.h"
#include "formats/io/parallel_reader.h"
#include "formats/libsvm/block.h"
#include "formats/libsvm/recognise.h"
#include "formats/libsvm/tally.h"
#include "machine/team.h"

struct worker {
    struct libsvm_block parsed;
    struct placement placement;
    struct id_tally tally;
    size_t unseen_values;
    bool has_stored;
    char padding[CACHE_LINE];
};

struct loader {
    const struct read_request *request;
    struct reading_plan plan;
    struct worker *workers; /* [plan.workers] */
    struct labels *labels;
    struct collector collector;
    struct id_map columns; /* the column of each id: the model's from the start, or learnt */
};

/* ---- Reading ---- */

/* Against a schema: replaces ids by columns, and drops the entries that have none. */
static void keep_known_entries(const struct id_map *columns, struct worker *worker)
{
    const struct rows *rows = &worker->parsed.builder.rows;
    size_t kept = 0;
    size_t entry = 0;

    for (size_t row = 0; row < rows->count; row++) {
        for (; entry < rows->starts[row + 1]; entry++) {
            rows->columns[kept] = id_map_column(columns, rows->columns[entry]);
            rows->values[kept] = rows->values[entry];
            kept += rows->columns[kept] != NO_COLUMN;
        }
        rows->starts[row + 1] = kept;
    }
    worker->unseen_values += entry - kept;
}

static bool parse_block(void *context, size_t index, const struct text_block *block,
                        drove_error *error)
{
    const struct loader *loader = context;
    struct worker *worker = &loader->workers[index];
    const struct rows *rows = &worker->parsed.builder.rows;

    if (!drove_libsvm_parse(&worker->parsed, block, error)) {
        return false;
    }
    if (loader->request->schema != NULL) {
        keep_known_entries(&loader->columns, worker);
        return true;
    }
    return drove_id_tally_count(&worker->tally, rows->columns, rows->starts[rows->count], error);
}

static bool place_block(void *context, size_t index, const struct text_block *block,
                        drove_error *error)
{
    struct loader *loader = context;
    const struct read_request *request = loader->request;
    struct worker *worker = &loader->workers[index];

    /* The file's first row shows whether it has labels. */
    if (loader->collector.positions == 0) {
        loader->collector.builder.has_targets =
            labels_are_wanted(request) &&
            (worker->parsed.starts_with_label || !request->labels_optional);
    }
    return drove_collector_place(&loader->collector, &worker->parsed.builder.rows, block,
                                 &worker->placement, error) &&
           drove_labels_place(loader->labels, index, worker->placement.rows, error);
}

static void store_block(void *context, size_t index)
{
    const struct loader *loader = context;
    struct worker *worker = &loader->workers[index];

    /* The first round has made room for the whole file. */
    if (!worker->has_stored) {
        drove_builder_populate(&loader->collector.builder, index, loader->plan.workers);
        worker->has_stored = true;
    }
    drove_collector_store(&loader->collector, &worker->parsed.builder.rows, &worker->placement);
}

static bool end_batch(void *context, drove_error *error)
{
    struct loader *loader = context;

    return drove_collector_end_batch(&loader->collector, error);
}

static bool read_rows(struct loader *loader, struct stream *stream, drove_error *error)
{
    const struct text_parser parser = {
        .parse = parse_block,
        .place = place_block,
        .store = store_block,
        .end_batch = loader->request->sink != NULL ? end_batch : NULL,
    };

    return drove_read_in_parallel(stream, loader->plan, &parser, loader, error) &&
           drove_labels_report_left_out(loader->labels, error) &&
           drove_collector_check_rows(&loader->collector, error);
}

/* ---- From ids to columns ---- */

/* Each member sums the workers' counts for one range of the ids that are not hashed. */
static void sum_direct_counts(const struct member *member, void *context)
{
    const struct loader *loader = context;
    const struct range ids = share_of(loader->columns.direct_count, member->index, member->count);

    for (size_t i = 0; i < loader->plan.workers; i++) {
        drove_id_tally_add_low_bytes(&loader->columns, &loader->workers[i].tally, ids);
    }
}

static void translate_ids(const struct member *member, void *context)
{
    const struct loader *loader = context;
    const struct collector *collector = &loader->collector;
    const struct range share = share_of(collector->entries, member->index, member->count);

    drove_id_map_translate(&loader->columns, collector->builder.rows.columns + share.first,
                           share.count);
    for (size_t i = member->index; i < loader->plan.workers; i += member->count) {
        drove_libsvm_block_free(&loader->workers[i].parsed);
        drove_id_tally_free(&loader->workers[i].tally);
    }
}

static bool run_team(struct loader *loader, void (*work)(const struct member *, void *),
                     drove_error *error)
{
    const struct team_job job = {.workers = loader->plan.workers, .work = work, .context = loader};

    return drove_team_run(&job, error);
}

static bool sum_tallies(struct loader *loader, drove_error *error)
{
    for (size_t i = 0; i < loader->plan.workers; i++) {
        if (!drove_id_tally_add_rest(&loader->columns, &loader->workers[i].tally, error)) {
            return false;
        }
    }
    return run_team(loader, sum_direct_counts, error);
}

static bool learn_columns(struct loader *loader, const char *path, struct dataset *dataset,
                          drove_error *error)
{
    if (!sum_tallies(loader, error) ||
        !drove_id_map_rank(&loader->columns, dataset, loader->plan.workers, error)) {
        return false;
    }
    if (dataset->schema.features == 0) {
        return FAIL_AT(error, path, 0, "no row has a feature that is not zero");
    }
    return run_team(loader, translate_ids, error);
}

/* ---- The format ---- */

static bool start_loader(struct loader *loader, const char *path, drove_error *error)
{
    const struct read_request *request = loader->request;

    loader->workers = drove_allocate(loader->plan.workers, sizeof *loader->workers, error);
    loader->labels = drove_labels_new(request, path, loader->plan.workers, error);
    if (loader->workers == NULL || loader->labels == NULL) {
        return false;
    }
    for (size_t i = 0; i < loader->plan.workers; i++) {
        loader->workers[i].parsed = (struct libsvm_block){
            .path = path,
            .labels = loader->labels,
            .worker = i,
            .builder = {.rows = {.layout = LAYOUT_SPARSE}, .has_targets = true},
        };
    }
    return request->schema == NULL ||
           drove_id_map_of_schema(&loader->columns, request->schema, error);
}

static void free_loader(struct loader *loader)
{
    for (size_t i = 0; loader->workers != NULL && i < loader->plan.workers; i++) {
        drove_libsvm_block_free(&loader->workers[i].parsed);
        drove_id_tally_free(&loader->workers[i].tally);
    }
    free(loader->workers);
    drove_id_map_free(&loader->columns);
    drove_labels_free(loader->labels);
}

static void warn_of_unseen_values(const struct loader *loader, const char *path)
{
    struct unseen unseen = {0};

    for (size_t i = 0; i < loader->plan.workers; i++) {
        unseen.values += loader->workers[i].unseen_values;
    }
    drove_warn_unseen(&unseen, path, &loader->request->settings->warnings);
}

static bool read_libsvm(struct stream *stream, const struct read_request *request,
                        struct dataset *dataset, drove_error *error)
{
    const char *path = drove_stream_name(stream);
    struct loader loader = {
        .request = request,
        .plan = drove_plan_reading(stream, request->settings),
        .collector = {.request = request,
                      .stream = stream,
                      .builder = {.rows = {.layout = LAYOUT_SPARSE}}},
    };
    bool done = start_loader(&loader, path, error) && read_rows(&loader, stream, error) &&
                (request->schema != NULL || learn_columns(&loader, path, dataset, error));

    drove_builder_finish(&loader.collector.builder, &dataset->rows);
    if (done) {
        warn_of_unseen_values(&loader, path);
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
