#include "formats/io/text.h"

#include "base/sizes.h"
#include "formats/io/layer.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>
#include <utf8proc.h>

#define MAX_QUOTED 40

/* More than any encoding takes for one character. */
#define LONGEST_CHARACTER 16

/* Line ends are counted in runs so short that a byte holds the count, which vectorises well. */
#define RUN_BYTES 240

/* Most text is ASCII between its accents, and runs so long are passed without decoding. */
#define ASCII_RUN_BYTES 64

/* `previous` is the byte before the text, or 0. */
static size_t count_line_ends(const char *text, size_t length, char previous)
{
    if (length == 0) {
        return 0;
    }

    size_t count = text[0] == '\r' || (text[0] == '\n' && previous != '\r');

    for (size_t first = 1; first < length; first += RUN_BYTES) {
        const size_t last = smaller(first + RUN_BYTES, length);
        uint8_t in_run = 0;

#pragma omp simd reduction(+ : in_run)
        for (size_t i = first; i < last; i++) {
            in_run += (text[i] == '\r') | ((text[i] == '\n') & (text[i - 1] != '\r'));
        }
        count += in_run;
    }
    return count;
}

/* Whether every byte is from 1 to 127, so that there is nothing to decode. */
static bool is_ascii(const char *text, size_t length)
{
    uint8_t bits = 0;

#pragma omp simd reduction(| : bits)
    for (size_t i = 0; i < length; i++) {
        bits |= (uint8_t)text[i] | (uint8_t)(text[i] - 1);
    }
    return bits < 0x80;
}

typedef int8_t byte_vector __attribute__((vector_size(16)));

/* The common case in one pass: ASCII with no CR. Returns false for any other text. A comparison of
 * vectors gives -1 in each lane where it holds, and a lane can count to 127. */
static bool count_plain_lines(const char *text, size_t length, size_t *lines)
{
    const size_t lanes = sizeof(byte_vector);
    bool is_plain = true;

    *lines = 0;
    while (is_plain && length >= lanes) {
        const size_t steps = smaller(length / lanes, INT8_MAX);
        byte_vector line_feeds = {0};
        byte_vector others = {0};

        for (size_t step = 0; step < steps; step++, text += lanes) {
            byte_vector bytes;

            memcpy(&bytes, text, lanes);
            line_feeds -= bytes == '\n';
            others |= (bytes < 1) | (bytes == '\r');
        }
        for (size_t lane = 0; lane < lanes; lane++) {
            *lines += (size_t)line_feeds[lane];
            is_plain &= others[lane] == 0;
        }
        length -= steps * lanes;
    }
    *lines += count_line_ends(text, length, 0);
    return is_plain && is_ascii(text, length);
}

/* Where converted text stops being usable: at a zero byte, or at a character past U+10FFFF, which
 * glibc lets through. */
static size_t usable_length(const char *text, size_t length)
{
    const uint8_t *bytes = (const uint8_t *)text;

    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == 0 || bytes[i] > 0xF4 || (bytes[i] == 0xF4 && bytes[i + 1] >= 0x90)) {
            return i;
        }
    }
    return length;
}

static bool open_converter(iconv_t *converter, const char *encoding, drove_error *error)
{
    *converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)*converter != -1) {
        return true;
    }
    if (errno == EINVAL) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "--encoding: \"%s\" is unknown; `iconv --list` shows the names", encoding);
    }
    return FAIL_SYSTEM(error, encoding, "start converting text");
}

size_t drove_sound_length(const char *text, size_t length)
{
    size_t at = 0;

    while (at < length) {
        const size_t end = smaller(at + ASCII_RUN_BYTES, length);

        at = is_ascii(text + at, end - at) ? end : at;
        while (at < end) {
            utf8proc_int32_t character = 0;
            const utf8proc_ssize_t bytes = utf8proc_iterate(
                (const utf8proc_uint8_t *)text + at, (utf8proc_ssize_t)(length - at), &character);

            if (bytes <= 0 || character == 0) {
                return at;
            }
            at += (size_t)bytes;
        }
    }
    return length;
}

struct text_check drove_check_text(const char *text, size_t length)
{
    struct text_check check = {.length = length};

    if (count_plain_lines(text, length, &check.lines)) {
        return check;
    }

    size_t sound = drove_sound_length(text, length);

    if (sound < length) {
        check.flaw = text[sound] == '\0' ? FLAW_ZERO_BYTE : FLAW_ENCODING;
    }
    while (sound > 0 && !is_line_end(text[sound - 1])) {
        sound--;
    }
    check.length = sound;
    check.lines = count_line_ends(text, sound, 0);
    return check;
}

void drove_fail_flaw(drove_error *error, const char *path, size_t line, enum flaw flaw,
                     const char *encoding)
{
    if (flaw == FLAW_ZERO_BYTE) {
        drove_fail_at(error, path, line,
                      "this line holds a zero byte (NUL): the file is damaged or binary, or it "
                      "needs --encoding, such as utf-16le");
    } else {
        drove_fail_at(error, path, line,
                      "this is not %s text; name the file's encoding with --encoding (such as "
                      "windows-1252 or utf-16)",
                      encoding != NULL ? encoding : "UTF-8");
    }
}

int drove_quoted_length(const char *text, size_t length)
{
    size_t quoted = smaller(length, MAX_QUOTED);

    while (quoted > 0 && quoted < length && (text[quoted] & 0xC0) == 0x80) {
        quoted--;
    }
    return (int)quoted;
}

struct decoder {
    struct layer layer;
    iconv_t converter;
    const char *encoding;
    size_t line_ends;
    char previous;
};

/* Converts as much as is ahead and fits, up to any bytes that are not text. */
static enum flaw convert(struct decoder *decoder, char *buffer, size_t size, size_t *length)
{
    struct layer *below = decoder->layer.below;
    char *next = layer_bytes(below);
    size_t left = below->count;
    char *out = buffer;

    *length = smaller(left, size);
    if (decoder->encoding == NULL && is_ascii(next, *length)) {
        memcpy(buffer, next, *length);
        layer_use(below, *length);
        return NO_FLAW;
    }

    const bool stopped = iconv(decoder->converter, &next, &left, &out, &size) == (size_t)-1;
    const bool refused = stopped && (errno == EILSEQ || left == below->count);

    layer_use(below, below->count - left);
    *length = usable_length(buffer, (size_t)(out - buffer));
    if (buffer + *length < out) {
        return buffer[*length] == '\0' ? FLAW_ZERO_BYTE : FLAW_ENCODING;
    }
    return refused ? FLAW_ENCODING : NO_FLAW;
}

static bool produce_text(struct layer *layer, char *buffer, size_t size, size_t *length,
                         drove_error *error)
{
    struct decoder *decoder = (struct decoder *)layer;

    for (*length = 0; *length == 0;) {
        if (!drove_layer_look_ahead(layer->below, LONGEST_CHARACTER, error)) {
            return false;
        }
        if (layer->below->count == 0) {
            /* Some converters hold a letter back, in case an accent follows. */
            char *out = buffer;

            iconv(decoder->converter, NULL, NULL, &out, &size);
            *length = (size_t)(out - buffer);
            return true;
        }

        const enum flaw flaw = convert(decoder, buffer, size, length);

        decoder->line_ends += count_line_ends(buffer, *length, decoder->previous);
        if (flaw != NO_FLAW) {
            drove_fail_flaw(error, layer->name, decoder->line_ends + 1, flaw, decoder->encoding);
            return false;
        }
    }
    decoder->previous = buffer[*length - 1];
    return true;
}

static void release_decoder(struct layer *layer)
{
    iconv_close(((struct decoder *)layer)->converter);
}

bool drove_push_decoder(struct layer **top, const char *encoding, drove_error *error)
{
    const size_t mark = strlen(BYTE_ORDER_MARK);
    struct decoder *decoder = drove_layer_push(top, sizeof *decoder, error);

    if (decoder == NULL ||
        !open_converter(&decoder->converter, encoding != NULL ? encoding : "UTF-8", error)) {
        return false;
    }
    decoder->layer.produce = produce_text;
    decoder->layer.release = release_decoder;
    decoder->encoding = encoding;

    if (!drove_layer_look_ahead(*top, mark, error)) {
        return false;
    }
    if ((*top)->count >= mark && memcmp(layer_bytes(*top), BYTE_ORDER_MARK, mark) == 0) {
        layer_use(*top, mark);
    }
    return true;
}
