/* The ratings format, "user item rating". Workers look ids up among those of earlier rounds, and
 * list the new ones, which the leader numbers in file order. Afterwards the numbers become
 * features, the most frequent first. A rating takes 12 bytes. */
#include "base/memory.h"
#include "formats/format.h"
#include "formats/io/collector.h"
#include "formats/io/parallel_reader.h"
#include "formats/io/text.h"
#include "formats/ratings/block.h"
#include "machine/team.h"

#include <math.h>

struct worker {
    struct ratings_block parsed;
    struct placement placement;

    uint32_t *new_entities; /* the entity of each of the block's new names */
    size_t new_capacity;
    uint32_t *counts; /* how often this worker has read each entity */
    size_t counts_size;

    size_t unseen_rows;
    bool lacks_ratings;
    char padding[CACHE_LINE];
};

struct loader {
    const struct read_request *request;
    struct reading_plan plan;
    struct worker *workers; /* [plan.workers] */
    struct ratings_fields fields;
    struct entities entities;
    struct collector collector;
};

/* ---- Reading ---- */

/* Against a schema, a new id is one that the model never saw. */
static void mark_unseen(struct worker *worker)
{
    const struct rows *rows = &worker->parsed.builder.rows;

    for (size_t row = 0; row < rows->count; row++) {
        uint32_t *pair = rows->columns + SIDES * row;

        worker->unseen_rows += pair[SIDE_USER] >= NEW_ENTITY || pair[SIDE_ITEM] >= NEW_ENTITY;
        worker->lacks_ratings |= isnan(rows->targets[row]);
        for (enum side side = 0; side < SIDES; side++) {
            pair[side] = pair[side] >= NEW_ENTITY ? UNSEEN_ENTITY : pair[side];
        }
    }
}

static bool parse_block(void *context, size_t index, const struct text_block *block,
                        drove_error *error)
{
    const struct loader *loader = context;
    struct worker *worker = &loader->workers[index];

    if (!drove_ratings_parse(&worker->parsed, block, error)) {
        return false;
    }
    if (loader->request->schema != NULL) {
        mark_unseen(worker);
    }
    return true;
}

static bool number_new_entities(struct entities *entities, struct worker *worker,
                                drove_error *error)
{
    const struct names *names = &worker->parsed.new_names;

    if (!drove_reserve(&worker->new_entities, &worker->new_capacity, names->count,
                       sizeof *worker->new_entities, error)) {
        return false;
    }
    for (size_t i = 0; i < names->count; i++) {
        worker->new_entities[i] = drove_entities_add(entities, name_at(names, i), error);
        if (worker->new_entities[i] == UNSEEN_ENTITY) {
            return false;
        }
    }
    return true;
}

static bool grow_counts(struct worker *worker, size_t entities, drove_error *error)
{
    const size_t old_size = worker->counts_size;

    if (entities <= old_size) {
        return true;
    }
    if (!drove_reserve(&worker->counts, &worker->counts_size, entities, sizeof(uint32_t), error)) {
        return false;
    }
    memset(worker->counts + old_size, 0, (worker->counts_size - old_size) * sizeof(uint32_t));
    return true;
}

static bool place_block(void *context, size_t index, const struct text_block *block,
                        drove_error *error)
{
    struct loader *loader = context;
    struct worker *worker = &loader->workers[index];

    if (loader->request->schema == NULL &&
        (!number_new_entities(&loader->entities, worker, error) ||
         !grow_counts(worker, loader->entities.own.count, error))) {
        return false;
    }
    return drove_collector_place(&loader->collector, &worker->parsed.builder.rows, block,
                                 &worker->placement, error);
}

static void store_block(void *context, size_t index)
{
    const struct loader *loader = context;
    const struct worker *worker = &loader->workers[index];
    const struct rows *rows = &worker->parsed.builder.rows;

    for (size_t i = 0; loader->request->schema == NULL && i < SIDES * rows->count; i++) {
        if (rows->columns[i] >= NEW_ENTITY) {
            rows->columns[i] = worker->new_entities[rows->columns[i] - NEW_ENTITY];
        }
        worker->counts[rows->columns[i]]++;
    }
    drove_collector_store(&loader->collector, rows, &worker->placement);
}

static bool end_batch(void *context, drove_error *error)
{
    struct loader *loader = context;

    return drove_collector_end_batch(&loader->collector, error);
}

static bool report_rows_left_out(const struct loader *loader, const char *path, drove_error *error)
{
    struct unlabelled_rows unrated = {0};

    for (size_t i = 0; i < loader->plan.workers; i++) {
        const struct ratings_block *parsed = &loader->workers[i].parsed;

        drove_unlabelled_add(&unrated, parsed->unrated);
        if (parsed->totals_line != 0) {
            drove_warn(&loader->request->settings->warnings,
                       "%s:%zu: this row of totals is left out", path, parsed->totals_line);
        }
    }
    return drove_unlabelled_report(unrated, loader->collector.positions, path, "rating",
                                   &loader->request->settings->warnings, error);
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
           report_rows_left_out(loader, drove_stream_name(stream), error) &&
           drove_collector_check_rows(&loader->collector, error);
}

/* ---- From entities to features ---- */

static void sum_counts(const struct member *member, void *context)
{
    const struct loader *loader = context;
    const struct range share = share_of(loader->entities.own.count, member->index, member->count);

    for (size_t i = 0; i < loader->plan.workers; i++) {
        const struct worker *worker = &loader->workers[i];
        const size_t end = smaller(share.first + share.count, worker->counts_size);

        for (size_t entity = share.first; entity < end; entity++) {
            loader->entities.counts[entity] += worker->counts[entity];
        }
    }
}

static void translate_entities(const struct member *member, void *context)
{
    const struct loader *loader = context;
    const struct rows *rows = &loader->collector.builder.rows;
    const struct range share = share_of(SIDES * rows->count, member->index, member->count);

    for (size_t i = share.first; i < share.first + share.count; i++) {
        rows->columns[i] = loader->entities.counts[rows->columns[i]];
    }
}

static bool run_team(struct loader *loader, void (*work)(const struct member *, void *),
                     drove_error *error)
{
    const struct team_job job = {.workers = loader->plan.workers, .work = work, .context = loader};

    return drove_team_run(&job, error);
}

static bool learn_schema(struct loader *loader, const char *path, struct dataset *dataset,
                         drove_error *error)
{
    drove_entities_warn_of_strays(&loader->entities, path, &loader->request->settings->warnings);
    dataset->schema.source = SOURCE_RATINGS;
    dataset->schema.task = loader->fields.has_ratings ? TASK_REGRESS : TASK_NONE;
    return run_team(loader, sum_counts, error) &&
           drove_entities_rank(&loader->entities, dataset, error) &&
           run_team(loader, translate_entities, error);
}

/* ---- The format ---- */

static bool start_loader(struct loader *loader, struct stream *stream, drove_error *error)
{
    const struct schema *schema = loader->request->schema;

    loader->workers = drove_allocate(loader->plan.workers, sizeof *loader->workers, error);
    if (loader->workers == NULL ||
        !drove_ratings_find_fields(&loader->fields, stream, loader->request, error)) {
        return false;
    }
    for (size_t i = 0; i < loader->plan.workers; i++) {
        loader->workers[i].parsed = (struct ratings_block){
            .fields = &loader->fields,
            .known = &loader->entities,
            .path = drove_stream_name(stream),
            .builder = {.rows = {.layout = LAYOUT_PAIRS},
                        .has_targets = true,
                        .has_weights = loader->fields.has_counts},
        };
    }
    loader->collector.builder.has_targets = loader->fields.has_ratings;
    loader->collector.builder.has_weights = loader->fields.has_counts;
    return schema == NULL || drove_entities_borrow(&loader->entities, &schema->entities, error);
}

static void free_loader(struct loader *loader)
{
    for (size_t i = 0; loader->workers != NULL && i < loader->plan.workers; i++) {
        drove_ratings_block_free(&loader->workers[i].parsed);
        free(loader->workers[i].new_entities);
        free(loader->workers[i].counts);
    }
    free(loader->workers);
    drove_entities_free(&loader->entities);
    drove_frame_free(&loader->fields.frame);
}

static void report_gaps(const struct loader *loader, const char *path, struct rows *rows)
{
    size_t unseen_rows = 0;

    for (size_t i = 0; i < loader->plan.workers; i++) {
        unseen_rows += loader->workers[i].unseen_rows;
        if (loader->workers[i].lacks_ratings) {
            free(rows->targets);
            rows->targets = NULL;
        }
    }
    drove_warn_of_unseen_pairs(unseen_rows, path, &loader->request->settings->warnings);
}

static bool read_ratings(struct stream *stream, const struct read_request *request,
                         struct dataset *dataset, drove_error *error)
{
    const char *path = drove_stream_name(stream);
    struct loader loader = {
        .request = request,
        .plan = drove_plan_reading(stream, request->settings),
        .collector = {.request = request,
                      .stream = stream,
                      .builder = {.rows = {.layout = LAYOUT_PAIRS}}},
    };
    const bool done = start_loader(&loader, stream, error) && read_rows(&loader, stream, error) &&
                      (request->schema != NULL || learn_schema(&loader, path, dataset, error));

    drove_builder_finish(&loader.collector.builder, &dataset->rows);
    if (done) {
        report_gaps(&loader, path, &dataset->rows);
    }
    free_loader(&loader);
    return done;
}

/* Three columns of numbers may as well be a table, so only "1::2::5" speaks for itself. */
static bool recognises_ratings(const char *head, size_t length, const struct read_request *request)
{
    const struct read_settings *settings = request->settings;
    size_t separators = 0;

    if (request->schema != NULL) {
        return request->schema->source == SOURCE_RATINGS;
    }
    for (size_t i = 0; i + 1 < length && !is_line_end(head[i]); i++) {
        if (strchr(",;\t#", head[i]) != NULL) {
            return settings->ratings;
        }
        separators += head[i] == ':' && head[i + 1] == ':';
    }
    return settings->ratings ||
           (settings->label == NULL && separators >= FIELDS - 1 && separators <= FIELDS);
}

const struct format drove_ratings_format = {
    .name = "ratings",
    .is_text = true,
    .recognises = recognises_ratings,
    .read = read_ratings,
};
