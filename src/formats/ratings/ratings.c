/* Reading "user item rating" on many cores, in rounds of one block a worker:
 *
 *     parse    each worker parses its block, and looks its ids up among those of earlier rounds;
 *     place    one worker takes the blocks in file order, numbers the new ids, and deals the rows.
 *
 * Ids are numbered in the order of the file, so neither the result nor the first error depends on
 * the number of workers. A rating takes 12 bytes, and the text is never in memory as a whole. */
#include "base/memory.h"
#include "data/builder.h"
#include "formats/format.h"
#include "formats/io/blocks.h"
#include "formats/io/text.h"
#include "formats/ratings/block.h"
#include "machine/team.h"

#include <math.h>

#define BLOCK_BYTES ((size_t)256 << 10)

/* Beyond these, the workers would only wait for `place`. */
#define MOST_WORKERS 8

/* For a sink, the rows of about this many blocks make a batch. */
#define BLOCKS_PER_BATCH 16

/* What one worker holds. */
struct lane {
    struct text_block text;
    struct ratings_block parsed;
    bool unread;
    bool unparsed;
    drove_error error; /* long, which also keeps neighbouring lanes off each other's cache lines */
};

struct loader {
    const struct read_request *request;
    struct stream *stream;
    struct ratings_shape shape;
    struct entities entities;
    struct row_builder builder;
    struct lane *lanes;
    size_t lane_count;

    size_t blocks; /* placed so far, as are the next two */
    size_t lines;
    size_t positions;
    size_t unseen_rows;
    bool lacks_ratings;
    size_t batch_ends_at; /* a number of blocks */
    bool ended;
    bool failed;
    drove_error *error;
};

static void fetch_blocks(struct loader *loader)
{
    const size_t asked = loader->request->settings->block_bytes;
    bool failed = false;

    for (size_t i = 0; i < loader->lane_count; i++) {
        struct lane *lane = &loader->lanes[i];

        failed = failed || !drove_block_next(&lane->text, loader->stream,
                                             asked != 0 ? asked : BLOCK_BYTES, &lane->error);
        lane->unread = failed;
    }
}

static bool parse_block(struct lane *lane, size_t lines_before, drove_error *error)
{
    return drove_ratings_parse(&lane->parsed, (struct cell){lane->text.text, lane->text.length},
                               lines_before, error);
}

/* Numbers the block's new ids, and counts all. */
static bool meet_ids(struct loader *loader, struct ratings_block *block)
{
    struct entities *entities = &loader->entities;
    const char *unseen = block->unseen;

    for (size_t i = 0; i < block->count; i++) {
        for (enum side side = 0; side < SIDES; side++) {
            uint32_t *entity = &block->ratings[i].pair[side];

            if (*entity == UNSEEN_ENTITY) {
                const struct cell id = cell_of(unseen);

                unseen += id.length + 1;
                *entity = drove_entities_add(entities, side, id, loader->error);
                if (*entity == UNSEEN_ENTITY) {
                    return false;
                }
            }
            entities->counts[*entity]++;
        }
    }
    return true;
}

static void count_gaps(struct loader *loader, const struct ratings_block *block)
{
    for (size_t i = 0; i < block->count; i++) {
        const struct rating *rating = &block->ratings[i];

        loader->unseen_rows +=
            rating->pair[SIDE_USER] == UNSEEN_ENTITY || rating->pair[SIDE_ITEM] == UNSEEN_ENTITY;
        loader->lacks_ratings |= isnan(rating->value);
    }
}

static bool keep_rows(struct loader *loader, const struct ratings_block *block)
{
    const struct deal deal = loader->request->settings->deal;
    const size_t first = loader->positions;
    const size_t kept = deal_share(deal, first + block->count) - deal_share(deal, first);
    struct rows *rows = &loader->builder.rows;

    if (!drove_builder_reserve(&loader->builder, rows->count + kept, 0, loader->error)) {
        return false;
    }
    for (size_t i = 0; i < block->count; i++) {
        if (deal_keeps(deal, first + i)) {
            memcpy(rows->columns + SIDES * rows->count, block->ratings[i].pair,
                   sizeof block->ratings[i].pair);
            if (loader->builder.has_targets) {
                rows->targets[rows->count] = block->ratings[i].value;
            }
            rows->count++;
        }
    }
    loader->positions += block->count;
    return true;
}

static bool place_block(struct loader *loader, struct lane *lane)
{
    if (lane->unread) {
        *loader->error = lane->error;
        return false;
    }

    /* Only now is it known at which line the block starts, which the message needs. */
    if (lane->unparsed && !parse_block(lane, loader->lines, loader->error)) {
        return false;
    }
    if (loader->request->schema != NULL) {
        count_gaps(loader, &lane->parsed);
    } else if (loader->positions + lane->parsed.count > MAX_ROWS) {
        return FAIL_AT(loader->error, drove_stream_name(loader->stream), 0,
                       "more than %zu rows, which is the limit", MAX_ROWS);
    } else if (!meet_ids(loader, &lane->parsed)) {
        return false;
    }
    loader->blocks++;
    loader->lines += lane->parsed.lines;
    loader->ended |= lane->text.is_last;
    return keep_rows(loader, &lane->parsed);
}

static void place_blocks(struct loader *loader)
{
    for (size_t i = 0; i < loader->lane_count && !loader->failed; i++) {
        loader->failed = !place_block(loader, &loader->lanes[i]);
    }
    if (!loader->failed && !loader->ended) {
        fetch_blocks(loader);
    }
}

static void run_rounds(const struct member *member, void *context)
{
    struct loader *loader = context;

    do {
        for (size_t i = member->index; i < loader->lane_count; i += member->count) {
            struct lane *lane = &loader->lanes[i];

            lane->unparsed = !lane->unread && !parse_block(lane, 0, &lane->error);
        }
        drove_team_wait(member);

        if (member->index == 0) {
            place_blocks(loader);
        }
        drove_team_wait(member);
    } while (!loader->failed && !loader->ended && loader->blocks < loader->batch_ends_at);
}

static void translate_entities(const struct member *member, void *context)
{
    const struct loader *loader = context;
    const struct rows *rows = &loader->builder.rows;
    const struct range share = share_of(SIDES * rows->count, member->index, member->count);

    for (size_t i = share.first; i < share.first + share.count; i++) {
        rows->columns[i] = loader->entities.counts[rows->columns[i]];
    }
}

static bool run_team(struct loader *loader, void (*work)(const struct member *, void *))
{
    const struct team_job job = {.workers = loader->lane_count, .work = work, .context = loader};

    return drove_team_run(&job, loader->error) && !loader->failed;
}

/* A block of one byte is completed to one line. */
static bool skip_to_first_row(struct loader *loader)
{
    for (; loader->lines + 1 < loader->shape.frame.first_line; loader->lines++) {
        if (!drove_block_next(&loader->lanes[0].text, loader->stream, 1, loader->error)) {
            return false;
        }
    }
    return true;
}

/* A sink is called between teams, so that it can start one of its own. */
static bool read_rows(struct loader *loader)
{
    const struct read_request *request = loader->request;

    fetch_blocks(loader);
    while (!loader->ended) {
        loader->batch_ends_at =
            request->sink != NULL ? loader->blocks + BLOCKS_PER_BATCH : SIZE_MAX;
        if (!run_team(loader, run_rounds) ||
            (request->sink != NULL &&
             !drove_deliver(request, &loader->builder.rows, loader->error))) {
            return false;
        }
    }
    return loader->positions > 0 ||
           FAIL_AT(loader->error, drove_stream_name(loader->stream), 0, "the file has no rows");
}

static size_t count_workers(const struct loader *loader)
{
    const struct read_settings *settings = loader->request->settings;
    size_t useful =
        settings->threads != 0 ? smaller(settings->threads, MOST_WORKERS) : MOST_WORKERS;

    if (settings->block_bytes != 0) {
        return larger(settings->threads, 1);
    }
    if (drove_stream_plain_file(loader->stream) >= 0) {
        useful = clamp(drove_stream_size(loader->stream) / BLOCK_BYTES, 1, useful);
    }
    return useful > 1 ? smaller(useful, drove_usable_cores()) : 1;
}

static bool start_loader(struct loader *loader)
{
    const struct schema *schema = loader->request->schema;
    const size_t workers = count_workers(loader);

    loader->lanes = drove_allocate(workers, sizeof *loader->lanes, loader->error);
    if (loader->lanes == NULL ||
        !drove_ratings_shape(&loader->shape, loader->stream, loader->request, loader->error)) {
        return false;
    }
    loader->lane_count = workers;
    for (size_t i = 0; i < workers; i++) {
        loader->lanes[i].parsed = (struct ratings_block){
            .shape = &loader->shape,
            .entities = &loader->entities,
            .stream = loader->stream,
        };
    }
    loader->builder.has_targets = loader->shape.has_ratings;
    return schema == NULL ||
           drove_entities_borrow(&loader->entities, &schema->entities, loader->error);
}

static void free_loader(struct loader *loader)
{
    for (size_t i = 0; i < loader->lane_count; i++) {
        free(loader->lanes[i].text.buffer);
        drove_ratings_block_free(&loader->lanes[i].parsed);
    }
    free(loader->lanes);
    drove_entities_free(&loader->entities);
    drove_frame_free(&loader->shape.frame);
}

static bool learn_schema(struct loader *loader, struct dataset *dataset)
{
    drove_entities_warn_of_strays(&loader->entities, drove_stream_name(loader->stream),
                                  &loader->request->settings->warnings);
    dataset->schema.source = SOURCE_RATINGS;
    dataset->schema.task = TASK_REGRESS;
    return drove_entities_rank(&loader->entities, dataset, loader->error) &&
           run_team(loader, translate_entities);
}

static bool read_ratings(struct stream *stream, const struct read_request *request,
                         struct dataset *dataset, drove_error *error)
{
    struct loader loader = {
        .request = request,
        .stream = stream,
        .builder = {.rows = {.layout = LAYOUT_PAIRS}},
        .error = error,
    };
    const bool done = start_loader(&loader) && skip_to_first_row(&loader) && read_rows(&loader) &&
                      (request->schema != NULL || learn_schema(&loader, dataset));

    drove_builder_finish(&loader.builder, &dataset->rows);
    if (loader.lacks_ratings) {
        free(dataset->rows.targets);
        dataset->rows.targets = NULL;
    }
    if (done && loader.unseen_rows > 0) {
        drove_warn(&request->settings->warnings,
                   "%s: %zu row%s a user or an item that the model never saw; the mean and the "
                   "known bias stand in",
                   drove_stream_name(stream), loader.unseen_rows,
                   loader.unseen_rows == 1 ? " has" : "s have");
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
