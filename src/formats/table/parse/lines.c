#include "formats/table/parse/lines.h"

#include "base/memory.h"

#define CHUNK_BYTES ((size_t)128 << 10)

bool drove_lines_of_text(struct lines *lines, struct stream *stream, struct cell text,
                         drove_error *error)
{
    *lines = (struct lines){.stream = stream, .end = text.length, .drained = true};
    lines->buffer = drove_copy_text(text.text, text.length, error);
    return lines->buffer != NULL;
}

/* Reads at least as much as is held, so that searching a long line again stays linear. */
static bool refill(struct lines *lines, drove_error *error)
{
    const size_t held = lines->end - lines->start;
    const size_t wanted = larger(CHUNK_BYTES, smaller(held, MAX_RECORD_BYTES / 4));
    size_t length = 0;

    if (held > MAX_RECORD_BYTES) {
        return FAIL_AT(error, drove_stream_name(lines->stream), lines->number + 1,
                       "the line is longer than the limit of %zu MiB", MAX_RECORD_BYTES >> 20);
    }
    if (!drove_reserve(&lines->buffer, &lines->capacity, held + wanted + 1, 1, error)) {
        return false;
    }
    memmove(lines->buffer, lines->buffer + lines->start, held);
    if (!drove_stream_read(lines->stream, lines->buffer + held, wanted, &length, error)) {
        return false;
    }
    lines->start = 0;
    lines->end = held + length;
    lines->buffer[lines->end] = '\0';
    lines->drained = length < wanted;
    return true;
}

bool drove_lines_next(struct lines *lines, struct cell *line, drove_error *error)
{
    for (;;) {
        const size_t held = lines->end - lines->start;
        const size_t length = held > 0 ? strcspn(lines->buffer + lines->start, "\r\n") : 0;

        if (held == 0 && lines->drained) {
            *line = (struct cell){0};
            return true;
        }

        /* The byte after a CR must be in sight too, since it may be an LF. */
        if (length + 2 <= held || lines->drained) {
            *line = (struct cell){lines->buffer + lines->start, length};

            const bool is_crlf = line->text[length] == '\r' && line->text[length + 1] == '\n';

            lines->start += smaller(length + 1 + is_crlf, held);
            lines->number++;
            return true;
        }
        if (!refill(lines, error)) {
            return false;
        }
    }
}

void drove_lines_free(struct lines *lines)
{
    free(lines->buffer);
    *lines = (struct lines){0};
}
