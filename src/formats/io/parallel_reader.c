#include "formats/io/parallel_reader.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "formats/io/text.h"
#include "machine/team.h"

/* A block, and what is parsed from it, fit in one core's cache. */
#define BLOCK_BYTES ((size_t)256 << 10)
#define LEAST_BYTES_PER_WORKER (2 * BLOCK_BYTES)
#define BLOCKS_PER_BATCH 32

/* One worker's block in this round. */
struct slot {
    struct text_block block;
    struct text_check check;
    size_t whole; /* the length of its whole records, if it starts with one */
    bool failed;
    drove_error error; /* long, which also keeps neighbouring slots off each other's cache lines */
};

struct reader {
    struct stream *stream;
    bool is_plain; /* each worker reads its own part of the file; else the leader reads for all */
    struct reading_plan plan;
    const struct text_parser *parser;
    void *context;
    struct slot *slots; /* [plan.workers] */

    struct text_block carry; /* the start of a record that goes on in the next block */
    size_t blocks;           /* in the rounds so far */
    size_t lines;
    size_t batch_end; /* a number of blocks */
    bool ended;
    bool failed;
    drove_error *error;
};

static size_t count_workers(const struct read_settings *settings, size_t useful)
{
    if (settings->threads != 0) {
        useful = smaller(useful, settings->threads);
    }
    return useful == 1 || settings->oversubscribe ? useful : smaller(useful, drove_usable_cores());
}

struct reading_plan drove_plan_reading(const struct stream *stream,
                                       const struct read_settings *settings)
{
    if (settings->block_bytes != 0) {
        return (struct reading_plan){larger(settings->threads, 1), settings->block_bytes};
    }
    if (drove_stream_plain_file(stream) < 0) {
        return (struct reading_plan){count_workers(settings, MAX_WORKERS), BLOCK_BYTES};
    }

    /* Blocks shrink a little, so that the last round keeps every worker busy too. */
    const size_t size = larger(drove_stream_size(stream), LEAST_BYTES_PER_WORKER);
    const size_t workers =
        count_workers(settings, smaller(size / LEAST_BYTES_PER_WORKER, MAX_WORKERS));
    const size_t blocks = round_up(divide_up(size, BLOCK_BYTES), workers);

    return (struct reading_plan){workers, divide_up(size, blocks)};
}

static void fetch_from_stream(struct reader *reader)
{
    bool failed = false;

    for (size_t worker = 0; worker < reader->plan.workers; worker++) {
        struct slot *slot = &reader->slots[worker];

        failed = failed || !drove_block_next(&slot->block, reader->stream, reader->plan.block_bytes,
                                             &slot->error);
        slot->failed = failed;
    }
}

static size_t whole_records(const struct reader *reader, const struct text_block *block,
                            bool continues)
{
    if (reader->parser->whole_records == NULL) {
        return block->length;
    }
    return reader->parser->whole_records(reader->context, block->text, block->length, continues);
}

/* The block ends above any line that is not text. After a failure it is empty. */
static void fetch(const struct reader *reader, size_t worker)
{
    struct slot *slot = &reader->slots[worker];
    struct text_block *block = &slot->block;
    const size_t size = reader->plan.block_bytes;

    if (reader->is_plain) {
        slot->failed = !drove_block_at(block, reader->stream, (reader->blocks + worker) * size,
                                       size, &slot->error);
    }
    if (slot->failed) {
        block->text = "";
        block->length = 0;
    }
    slot->check = drove_check_text(block->text, block->length);
    block->length = slot->check.length;
    slot->whole = whole_records(reader, block, false);
}

/* Moves the carry's first `length` bytes into the block, in place of its text. */
static bool take_from_carry(struct text_block *carry, size_t length, struct text_block *block,
                            drove_error *error)
{
    block->length = 0;
    if (length == 0) {
        return true;
    }
    if (!drove_block_append(block, carry->text, length, error)) {
        return false;
    }
    carry->length -= length;
    memmove(carry->buffer, carry->buffer + length, carry->length);
    block->first_line = carry->first_line;
    carry->first_line += drove_check_text(block->text, block->length).lines;
    return true;
}

/* Makes the block start and end with a record. One that is never finished is left for `parse` to
 * refuse, unless a fault in the text has cut it short. */
static bool align_records(struct reader *reader, struct slot *slot, drove_error *error)
{
    struct text_block *carry = &reader->carry;
    struct text_block *block = &slot->block;
    const size_t carried = carry->length;
    const size_t whole = carried > 0 ? whole_records(reader, block, true) : slot->whole;

    if (carried == 0 && whole == block->length) {
        return true;
    }
    if (carried == 0) {
        carry->first_line = block->first_line;
    }
    if (!drove_block_append(carry, block->text, block->length, error)) {
        return false;
    }

    const size_t finished = whole > 0 ? carried + whole : 0;
    const bool gives_up =
        block->is_last || carry->length - finished > reader->parser->longest_record;

    return take_from_carry(carry, gives_up && !slot->failed ? carry->length : finished, block,
                           error);
}

static void align_blocks(struct reader *reader)
{
    for (size_t worker = 0; worker < reader->plan.workers; worker++) {
        struct slot *slot = &reader->slots[worker];

        slot->block.first_line = reader->lines + 1;
        reader->lines += slot->check.lines;
        if (slot->check.flaw != NO_FLAW) {
            drove_fail_flaw(&slot->error, drove_stream_name(reader->stream), reader->lines + 1,
                            slot->check.flaw, NULL);
            slot->failed = true;
        }
        if (!align_records(reader, slot, &slot->error)) {
            slot->failed = true;
            slot->block.length = 0;
        }
    }
}

static void parse(const struct reader *reader, size_t worker)
{
    struct slot *slot = &reader->slots[worker];

    if (!reader->parser->parse(reader->context, worker, &slot->block, &slot->error)) {
        slot->failed = true;
    }
    slot->block.is_faulty = slot->failed;
}

static bool place_blocks(struct reader *reader)
{
    for (size_t worker = 0; worker < reader->plan.workers; worker++) {
        const struct slot *slot = &reader->slots[worker];

        if (!reader->parser->place(reader->context, worker, &slot->block, reader->error)) {
            return false;
        }
        if (slot->failed) {
            *reader->error = slot->error;
            return false;
        }
        reader->ended |= slot->block.is_last;
    }
    reader->blocks += reader->plan.workers;
    if (!reader->is_plain && !reader->ended) {
        fetch_from_stream(reader);
    }
    return true;
}

static void store(const struct reader *reader, size_t worker)
{
    if (!reader->failed && reader->parser->store != NULL) {
        reader->parser->store(reader->context, worker);
    }
}

static void release(const struct reader *reader, size_t worker)
{
    free(reader->slots[worker].block.buffer);
    reader->slots[worker].block = (struct text_block){0};
}

/* The system may grant a smaller team than was planned, whose members then take turns. */
static void for_own_blocks(const struct member *member, const struct reader *reader,
                           void (*phase)(const struct reader *reader, size_t worker))
{
    for (size_t worker = member->index; worker < reader->plan.workers; worker += member->count) {
        phase(reader, worker);
    }
}

static void run_rounds(const struct member *member, void *context)
{
    struct reader *reader = context;

    do {
        for_own_blocks(member, reader, fetch);
        drove_team_wait(member);

        if (member->index == 0) {
            align_blocks(reader);
        }
        drove_team_wait(member);

        for_own_blocks(member, reader, parse);
        drove_team_wait(member);

        if (member->index == 0) {
            reader->failed = !place_blocks(reader);
        }
        drove_team_wait(member);

        for_own_blocks(member, reader, store);
    } while (!reader->failed && !reader->ended && reader->blocks < reader->batch_end);

    if (reader->ended) {
        for_own_blocks(member, reader, release);
    }
}

static bool read_batches(struct reader *reader)
{
    const struct team_job job = {
        .workers = reader->plan.workers, .work = run_rounds, .context = reader};
    const bool has_batches = reader->parser->end_batch != NULL;

    if (!reader->is_plain) {
        fetch_from_stream(reader);
    }
    while (!reader->ended) {
        reader->batch_end = has_batches ? reader->blocks + BLOCKS_PER_BATCH : SIZE_MAX;
        if (!drove_team_run(&job, reader->error) || reader->failed ||
            (has_batches && !reader->parser->end_batch(reader->context, reader->error))) {
            return false;
        }
    }
    return true;
}

bool drove_read_in_parallel(struct stream *stream, struct reading_plan plan,
                            const struct text_parser *parser, void *context, drove_error *error)
{
    struct reader reader = {
        .stream = stream,
        .is_plain = drove_stream_plain_file(stream) >= 0,
        .plan = plan,
        .parser = parser,
        .context = context,
        .slots = drove_allocate(plan.workers, sizeof *reader.slots, error),
        .error = error,
    };

    if (reader.slots == NULL) {
        return false;
    }

    for (size_t worker = 0; worker < plan.workers; worker++) {
        reader.slots[worker].block.longest_line = parser->longest_record;
    }

    const bool done = read_batches(&reader);

    for (size_t worker = 0; worker < plan.workers; worker++) {
        release(&reader, worker);
    }
    free(reader.slots);
    free(reader.carry.buffer);
    return done;
}
