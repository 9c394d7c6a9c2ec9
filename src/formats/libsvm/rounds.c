/* Reading LIBSVM text on many cores, in rounds of one block a worker:
 *
 *     parse    each worker reads its block and parses it into arrays of its own;
 *     place    one worker takes the blocks in file order, meets the labels, deals the rows and
 *              gives each its place in the data set;
 *     store    each worker copies its entries there, while they are still in its cache.
 *
 * Only `place` depends on the rows before, so neither the result nor the first error depends on
 * the number of workers, and the text is never in memory as a whole. Until the last round entries
 * hold ids; the columns follow from how often each id occurred. */
#include "formats/format.h"
#include "formats/io/text.h"
#include "formats/libsvm/loader.h"
#include "machine/memory_limit.h"

#include <string.h>

/* For a sink, the rows of about this many blocks make a batch. */
#define BLOCKS_PER_BATCH 16

/* ---- Parse ---- */

static void fetch_blocks(struct loader *loader)
{
    bool failed = false;

    for (size_t i = 0; i < loader->lane_count && !loader->in_place; i++) {
        struct lane *lane = &loader->lanes[i];

        failed = failed ||
                 !drove_block_next(&lane->text, loader->stream, loader->block_bytes, &lane->error);
        lane->fault = failed ? FAULT_IN_FULL : NO_FAULT;
    }
}

/* Against a schema: replaces ids by columns, and drops the entries that have none. */
static void keep_known_entries(const struct id_map *columns, struct lane *lane)
{
    struct libsvm_block *block = &lane->parsed;
    size_t kept = 0;
    size_t entry = 0;

    for (size_t row = 0; row < block->row_count; row++) {
        for (; entry < block->rows[row].end; entry++) {
            block->ids[kept] = id_map_column(columns, block->ids[entry]);
            block->values[kept] = block->values[entry];
            kept += block->ids[kept] != NO_COLUMN;
        }
        block->rows[row].end = kept;
    }
    lane->unseen_values += block->entry_count - kept;
    block->entry_count = kept;
}

static enum fault fault_at(const struct text_block *text, size_t sound)
{
    if (sound == text->length) {
        return NO_FAULT;
    }
    return text->text[sound] == '\0' ? FAULT_ZERO_BYTE : FAULT_NOT_UTF8;
}

static enum fault parse_block(const struct loader *loader, struct lane *lane, size_t number)
{
    struct text_block *text = &lane->text;
    struct libsvm_block *parsed = &lane->parsed;
    size_t sound = text->length;

    if (loader->in_place && (!drove_block_at(text, loader->stream, number * loader->block_bytes,
                                             loader->block_bytes, &lane->error) ||
                             !drove_check_utf8(text->text, text->length, &sound, &lane->error))) {
        return FAULT_IN_FULL;
    }

    const enum fault after_sound_lines = fault_at(text, sound);

    while (sound > 0 && !is_line_end(text->text[sound - 1])) {
        sound--;
    }
    if (!drove_libsvm_parse(parsed, text->text, sound, &lane->error)) {
        return lane->error.status == DROVE_BAD_INPUT ? FAULT_IN_LINE : FAULT_IN_FULL;
    }

    if (loader->request->schema != NULL) {
        keep_known_entries(&loader->columns, lane);
    } else if (!drove_id_map_count(&lane->tally, parsed->ids, parsed->entry_count, &lane->error)) {
        return FAULT_IN_FULL;
    }
    return after_sound_lines;
}

/* ---- Place ---- */

/* Makes room for a plain file at once, judging by its first block. Since that is a guess, the
 * file is refused only if not even half as much would fit. */
static bool reserve_for_file(struct loader *loader, const struct lane *lane)
{
    const struct deal deal = loader->request->settings->deal;
    const double blocks = (double)drove_stream_size(loader->stream) / (double)lane->text.length;
    const double share =
        deal.count == 0 ? 1 : (double)deal_share(deal, deal.count) / (double)deal.count;
    const double rows = 1.05 * blocks * share * (double)lane->parsed.row_count;
    const double entries = 1.05 * blocks * share * (double)lane->parsed.entry_count;
    const double bytes =
        rows * (sizeof(uint64_t) + sizeof(float)) + entries * (sizeof(uint32_t) + sizeof(float));
    drove_error unused;

    if (!drove_memory_require(bytes, "the data", loader->error)) {
        return drove_memory_require(bytes / 2, "the data", &unused);
    }
    return drove_builder_reserve(&loader->builder, smaller((size_t)rows, MAX_ROWS), (size_t)entries,
                                 loader->error);
}

/* The file's first row shows whether it has labels. */
static bool begin_rows(struct loader *loader, const struct lane *lane)
{
    const struct read_request *request = loader->request;
    const bool has_label = lane->parsed.rows[0].label_length > 0;

    loader->builder.has_targets =
        labels_are_wanted(request) && (has_label || !request->labels_optional);
    if (loader->in_place && request->sink == NULL && lane->fault == NO_FAULT) {
        return reserve_for_file(loader, lane);
    }
    return true;
}

static bool place_rows(struct loader *loader, struct lane *lane)
{
    const struct deal deal = loader->request->settings->deal;
    const struct libsvm_block *block = &lane->parsed;
    struct rows *rows = &loader->builder.rows;

    if ((loader->positions == 0 && !begin_rows(loader, lane)) ||
        !drove_builder_reserve(&loader->builder, rows->count + block->row_count,
                               loader->entries + block->entry_count, loader->error)) {
        return false;
    }

    for (size_t i = 0; i < block->row_count; i++) {
        const struct libsvm_row *row = &block->rows[i];
        float target = 0;

        if (!drove_labels_add(loader->labels, row->label, row->label_length,
                              loader->lines + row->line + 1, &target, loader->error)) {
            return false;
        }
        if (deal_keeps(deal, loader->positions++)) {
            if (loader->builder.has_targets) {
                rows->targets[rows->count] = target;
            }
            loader->entries += libsvm_entries_of(block, i).count;
            rows->starts[++rows->count] = loader->entries;
        }
    }
    return true;
}

static bool place_block(struct loader *loader, struct lane *lane)
{
    const char *name = drove_stream_name(loader->stream);

    if (lane->fault == FAULT_IN_FULL) {
        *loader->error = lane->error;
        return false;
    }

    lane->first_position = loader->positions;
    lane->first_entry = loader->entries;
    if (lane->parsed.row_count > 0 && !place_rows(loader, lane)) {
        return false;
    }
    loader->blocks++;
    loader->lines += lane->parsed.lines;
    loader->ended |= lane->text.is_last;

    if (lane->fault == FAULT_IN_LINE) {
        drove_fail_at(loader->error, name, loader->lines + 1, "%s", lane->error.message);
    } else if (lane->fault == FAULT_NOT_UTF8) {
        drove_fail_encoding(loader->error, name, loader->lines + 1, NULL);
    } else if (lane->fault == FAULT_ZERO_BYTE) {
        drove_fail_zero_byte(loader->error, name, loader->lines + 1);
    }
    return lane->fault == NO_FAULT;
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

/* ---- Store ---- */

static void store_entries(const struct loader *loader, const struct lane *lane)
{
    const struct libsvm_block *block = &lane->parsed;
    const struct rows *rows = &loader->builder.rows;
    size_t next = lane->first_entry;

    for (size_t i = 0; i < block->row_count; i++) {
        const struct range entries = libsvm_entries_of(block, i);

        if (deal_keeps(loader->request->settings->deal, lane->first_position + i)) {
            memcpy(rows->columns + next, block->ids + entries.first,
                   entries.count * sizeof(uint32_t));
            memcpy(rows->values + next, block->values + entries.first,
                   entries.count * sizeof(float));
            next += entries.count;
        }
    }
}

/* ---- Rounds ---- */

static void run_rounds(const struct member *member, void *context)
{
    struct loader *loader = context;

    do {
        for (size_t i = member->index; i < loader->lane_count; i += member->count) {
            struct lane *lane = &loader->lanes[i];

            if (lane->fault == NO_FAULT) {
                lane->fault = parse_block(loader, lane, loader->blocks + i);
            }
        }
        drove_team_wait(member);

        if (member->index == 0) {
            place_blocks(loader);
        }
        drove_team_wait(member);

        for (size_t i = member->index; i < loader->lane_count && !loader->failed;
             i += member->count) {
            store_entries(loader, &loader->lanes[i]);
        }
    } while (!loader->failed && !loader->ended && loader->blocks < loader->batch_ends_at);
}

/* A sink is called between teams, so that it can start one of its own. */
bool drove_libsvm_read_rows(struct loader *loader)
{
    const struct read_request *request = loader->request;

    fetch_blocks(loader);
    while (!loader->ended) {
        loader->batch_ends_at =
            request->sink != NULL ? loader->blocks + BLOCKS_PER_BATCH : SIZE_MAX;
        if (!run_team(loader, run_rounds)) {
            return false;
        }
        if (request->sink != NULL) {
            loader->entries = 0;
            if (!drove_deliver(request, &loader->builder.rows, loader->error)) {
                return false;
            }
        }
    }
    return loader->positions > 0 ||
           FAIL_AT(loader->error, drove_stream_name(loader->stream), 0, "the file has no rows");
}
