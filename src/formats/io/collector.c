#include "formats/io/collector.h"

#include "machine/memory_limit.h"

#include <string.h>

static size_t entries_in(const struct rows *rows, struct range range)
{
    if (rows->layout != LAYOUT_SPARSE || range.count == 0) {
        return 0;
    }
    return rows->starts[range.first + range.count] - rows->starts[range.first];
}

/* Makes room for a plain file of sparse rows at once, judging by its first block. Since that is a
 * guess, the file is refused only if not even half as much would fit. */
static bool reserve_for_file(struct collector *collector, const struct rows *parsed,
                             const struct text_block *block, drove_error *error)
{
    const struct shard shard = collector->request->settings->shard;
    const double blocks = (double)drove_stream_size(collector->stream) / (double)block->length;
    const double share =
        shard.count == 0 ? 1 : (double)shard_size(shard, shard.count) / (double)shard.count;
    const double rows = 1.05 * blocks * share * (double)parsed->count;
    const double entries = 1.05 * blocks * share * (double)parsed->starts[parsed->count];
    const double bytes =
        rows * (sizeof(uint64_t) + sizeof(float)) + entries * (sizeof(uint32_t) + sizeof(float));
    drove_error unused;

    return drove_builder_reserve(&collector->builder, smaller((size_t)rows, MAX_ROWS),
                                 (size_t)entries, &unused) ||
           drove_memory_require(bytes / 2, "the data", &unused) ||
           drove_memory_require(bytes, "the data", error);
}

static bool should_reserve_for_file(const struct collector *collector,
                                    const struct text_block *block)
{
    return collector->builder.row_capacity == 0 && collector->request->sink == NULL &&
           collector->builder.rows.layout == LAYOUT_SPARSE && !block->is_faulty &&
           drove_stream_plain_file(collector->stream) >= 0;
}

static size_t count_kept_entries(struct shard shard, const struct rows *parsed,
                                 size_t first_position)
{
    size_t entries = 0;

    if (shard.count == 0 || parsed->layout != LAYOUT_SPARSE) {
        return entries_in(parsed, (struct range){0, parsed->count});
    }
    for (size_t row = 0; row < parsed->count; row++) {
        if (shard_keeps(shard, first_position + row)) {
            entries += entries_in(parsed, (struct range){row, 1});
        }
    }
    return entries;
}

bool drove_collector_place(struct collector *collector, const struct rows *parsed,
                           const struct text_block *block, struct placement *placement,
                           drove_error *error)
{
    const struct shard shard = collector->request->settings->shard;
    const size_t first = collector->positions;
    const size_t kept = shard_size(shard, first + parsed->count) - shard_size(shard, first);
    struct rows *rows = &collector->builder.rows;

    *placement =
        (struct placement){first, {rows->count, kept}, collector->entries, rows->texts.count};
    if (parsed->count == 0) {
        return true;
    }
    if (collector->request->schema == NULL && first + parsed->count > MAX_ROWS) {
        return FAIL_AT(error, drove_stream_name(collector->stream), 0,
                       "more than %zu rows, which is the limit", MAX_ROWS);
    }
    if (should_reserve_for_file(collector, block) &&
        !reserve_for_file(collector, parsed, block, error)) {
        return false;
    }

    collector->positions += parsed->count;
    collector->entries += count_kept_entries(shard, parsed, first);
    if (!drove_builder_reserve(&collector->builder, rows->count + kept, collector->entries,
                               error)) {
        return false;
    }
    rows->count += kept;
    return drove_texts_extend(&rows->texts, &parsed->texts, error);
}

static void copy_sparse_rows(const struct rows *rows, size_t first_row, size_t first_entry,
                             const struct rows *parsed, struct range from)
{
    const size_t start = parsed->starts[from.first];
    const size_t entries = entries_in(parsed, from);

    memcpy(rows->columns + first_entry, parsed->columns + start, entries * sizeof(uint32_t));
    memcpy(rows->values + first_entry, parsed->values + start, entries * sizeof(float));
    for (size_t i = 1; i <= from.count; i++) {
        rows->starts[first_row + i] = first_entry + parsed->starts[from.first + i] - start;
    }
}

static void copy_rows(const struct row_builder *builder, size_t first_row, size_t first_entry,
                      const struct rows *parsed, struct range from)
{
    const struct rows *rows = &builder->rows;

    if (rows->layout == LAYOUT_SPARSE) {
        copy_sparse_rows(rows, first_row, first_entry, parsed, from);
    } else if (rows->layout == LAYOUT_PAIRS) {
        memcpy(rows->columns + 2 * first_row, parsed->columns + 2 * from.first,
               2 * from.count * sizeof(uint32_t));
    } else {
        memcpy(rows->values + first_row * builder->width,
               parsed->values + from.first * builder->width,
               from.count * builder->width * sizeof(float));
    }
    if (builder->has_targets) {
        memcpy(rows->targets + first_row, parsed->targets + from.first, from.count * sizeof(float));
    }
    if (builder->has_weights) {
        memcpy(rows->weights + first_row, parsed->weights + from.first, from.count * sizeof(float));
    }
    if (builder->has_difficulties) {
        memcpy(rows->difficulties + first_row, parsed->difficulties + from.first,
               from.count * sizeof(float));
    }
}

void drove_collector_store(const struct collector *collector, const struct rows *parsed,
                           const struct placement *placement)
{
    const struct shard shard = collector->request->settings->shard;
    const size_t rows_at_once = placement->rows.count == parsed->count ? parsed->count : 1;
    size_t next_row = placement->rows.first;
    size_t next_entry = placement->first_entry;

    drove_texts_fill(&collector->builder.rows.texts, placement->first_text, &parsed->texts);
    for (size_t row = 0; row < parsed->count; row += rows_at_once) {
        const struct range from = {row, rows_at_once};

        if (shard_keeps(shard, placement->first_position + row)) {
            copy_rows(&collector->builder, next_row, next_entry, parsed, from);
            next_row += from.count;
            next_entry += entries_in(parsed, from);
        }
    }
}

bool drove_collector_end_batch(struct collector *collector, drove_error *error)
{
    if (collector->request->sink == NULL) {
        return true;
    }
    collector->entries = 0;
    return drove_deliver(collector->request, &collector->builder.rows, error);
}

bool drove_collector_check_rows(const struct collector *collector, drove_error *error)
{
    return collector->positions > 0 ||
           FAIL_AT(error, drove_stream_name(collector->stream), 0, "the file has no rows");
}

bool drove_deliver(const struct read_request *request, struct rows *rows, drove_error *error)
{
    const struct dataset batch = {.schema = *request->schema, .rows = *rows};

    rows->count = 0;
    rows->texts.count = 0;
    return batch.rows.count == 0 || request->sink->take(request->sink->context, &batch, error);
}
