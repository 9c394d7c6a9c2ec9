#include "formats/io/blocks.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "formats/io/text.h"
#include "machine/memory_limit.h"

#include <string.h>

/* How much is read at a time in search of a line's end. */
#define STEP ((size_t)8 << 10)

/* With two more bytes: for a line end that the file lacks, and a terminator. */
static bool make_room(struct text_block *block, size_t size, drove_error *error)
{
    return size + 2 <= block->capacity ||
           (drove_memory_require((double)size / 2, "one line of the data", error) &&
            drove_reserve(&block->buffer, &block->capacity, size + 2, 1, error));
}

static bool begins_line(char previous, char first)
{
    return previous == '\n' || (previous == '\r' && first != '\n');
}

/* The first position in [from, limit) at which a line begins, else `limit`. `from` is not 0. */
static size_t find_line(const char *text, size_t from, size_t limit)
{
    if (from >= limit) {
        return limit;
    }

    const char *before = text + from - 1;
    const char *feed = memchr(before, '\n', limit - from);
    const char *stop = feed != NULL ? feed : text + limit - 1;
    const char *carriage = memchr(before, '\r', (size_t)(stop - before));
    const char *line_end = carriage != NULL ? carriage + (carriage[1] == '\n') : stop;

    return (size_t)(line_end - text) + 1;
}

static bool is_overlong(const struct text_block *block, size_t line_length)
{
    return block->longest_line != 0 && line_length > block->longest_line;
}

static void set_text(struct text_block *block, size_t first, size_t end)
{
    if (end > first && !is_line_end(block->buffer[end - 1])) {
        block->buffer[end++] = '\n';
    }
    block->buffer[end] = '\0';
    block->text = block->buffer + first;
    block->length = end - first;
}

bool drove_block_next(struct text_block *block, struct stream *stream, size_t size,
                      drove_error *error)
{
    size_t filled = 0;
    size_t wanted = size;

    while (wanted > 0) {
        const char *ahead = NULL;
        size_t length = 0;

        if (!make_room(block, filled + wanted, error) ||
            !drove_stream_read(stream, block->buffer + filled, wanted, &length, error)) {
            return false;
        }
        filled += length;
        if (!drove_stream_peek(stream, STEP, &ahead, &length, error)) {
            return false;
        }

        block->is_last = length == 0;
        wanted = 0;
        if (!block->is_last && !begins_line(block->buffer[filled - 1], ahead[0]) &&
            !is_overlong(block, filled - size)) {
            wanted = find_line(ahead, 1, length);
        }
    }
    set_text(block, 0, filled);
    return true;
}

/* The part of a file that is in a block's buffer. */
struct window {
    const struct stream *stream;
    size_t offset;
    size_t filled;
    bool at_end;
};

static bool widen(struct window *window, struct text_block *block, size_t size, drove_error *error)
{
    size_t length = 0;

    if (!make_room(block, window->filled + size, error) ||
        !drove_stream_read_at(window->stream, window->offset + window->filled,
                              block->buffer + window->filled, size, &length, error)) {
        return false;
    }
    window->filled += length;
    window->at_end = length < size;
    return true;
}

bool drove_block_at(struct text_block *block, const struct stream *stream, size_t offset,
                    size_t size, drove_error *error)
{
    /* The byte before the range tells whether a line begins with it. */
    const size_t lead = offset > 0;
    const size_t mark = strlen(BYTE_ORDER_MARK);
    struct window window = {.stream = stream, .offset = offset - lead};

    if (!widen(&window, block, lead + size + STEP, error)) {
        return false;
    }

    const size_t limit = smaller(lead + size, window.filled);
    size_t first = offset > 0 ? find_line(block->buffer, lead, limit) : 0;
    size_t end = first < limit ? find_line(block->buffer, limit, window.filled) : first;

    block->is_last = window.filled <= lead + size;
    while (end == window.filled && !window.at_end && !is_overlong(block, end - limit)) {
        if (!widen(&window, block, STEP, error)) {
            return false;
        }
        end = find_line(block->buffer, end, window.filled);
    }

    if (offset == 0 && end >= mark && memcmp(block->buffer, BYTE_ORDER_MARK, mark) == 0) {
        first = mark;
    }
    set_text(block, first, end);
    return true;
}

bool drove_block_append(struct text_block *block, const char *text, size_t length,
                        drove_error *error)
{
    if (!make_room(block, block->length + length, error)) {
        return false;
    }
    memcpy(block->buffer + block->length, text, length);
    set_text(block, 0, block->length + length);
    return true;
}
