#include "features/tokenizer.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <string.h>
#include <utf8proc.h>

#define NFKC_CASEFOLD \
    (UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE)

/* Putting combining marks in order takes quadratic time, so text is folded in short pieces. */
#define USUAL_PIECE_BYTES 128
#define MOST_PIECE_BYTES 256

/* No byte folds to more characters than this: U+FDFA's three become 18. */
#define MOST_EXPANSION 6

#define MOST_CHARACTER_BYTES 4
#define RIGHT_SINGLE_QUOTE 0x2019

enum character_class {
    SEPARATOR,
    LETTER,
    APOSTROPHE,
    WORD_ALONE,
};

/* Writes words into room that has been reserved. */
struct writer {
    char *bytes;
    size_t start; /* of the word in hand: the place of its length */
    size_t end;
    size_t count;
};

/* At worst, every byte is a word. */
static size_t room_for_ascii(size_t length)
{
    return 2 * length + sizeof(uint64_t) + 1;
}

static bool is_ascii(char byte)
{
    return (unsigned char)byte < 0x80;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static inline void end_word(struct writer *writer)
{
    const char *word = writer->bytes + writer->start + 1;
    size_t length = writer->end - writer->start - 1;

    if (length >= WORD_BYTES) {
        length = WORD_BYTES - 1;
        while (continues_character(word[length])) {
            length--;
        }
    }
    while (length > 0 && word[length - 1] == '\'') {
        length--;
    }
    if (length > 0) {
        writer->bytes[writer->start] = (char)length;
        writer->start += 1 + length;
        writer->count++;
    }
    writer->end = writer->start + 1;
}

static inline void write_character(struct writer *writer, enum character_class class,
                                   const char *bytes, size_t length)
{
    if (class == SEPARATOR || class == WORD_ALONE) {
        end_word(writer);
    }
    if (class == LETTER || class == WORD_ALONE) {
        memcpy(writer->bytes + writer->end, bytes, length);
        writer->end += length;
    }
    if (class == APOSTROPHE && writer->end > writer->start + 1) {
        writer->bytes[writer->end++] = '\'';
    }
    if (class == WORD_ALONE) {
        end_word(writer);
    }
}

/* Wide letters are written without spaces, but for Korean's. */
static bool is_chinese_or_japanese(const utf8proc_property_t *property)
{
    return property->charwidth == 2 && property->boundclass == UTF8PROC_BOUNDCLASS_OTHER;
}

static enum character_class class_of(utf8proc_int32_t character)
{
    const utf8proc_property_t *property = utf8proc_get_property(character);

    if (character == '\'' || character == RIGHT_SINGLE_QUOTE) {
        return APOSTROPHE;
    }
    if (property->category >= UTF8PROC_CATEGORY_LU && property->category <= UTF8PROC_CATEGORY_NO) {
        return is_chinese_or_japanese(property) ? WORD_ALONE : LETTER;
    }
    return property->category == UTF8PROC_CATEGORY_SC || property->category == UTF8PROC_CATEGORY_SO
               ? WORD_ALONE
               : SEPARATOR;
}

/* The same result as folding gives, some twenty times as fast. */
static inline void write_ascii(struct writer *writer, char byte)
{
    const char lower = (char)(byte | 0x20);

    if (lower >= 'a' && lower <= 'z') {
        write_character(writer, LETTER, &lower, 1);
    } else {
        write_character(writer, byte == ' ' ? SEPARATOR : class_of(byte), &byte, 1);
    }
}

static bool combines_with_previous(const char *text, size_t length)
{
    utf8proc_int32_t character = 0;

    return utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)length, &character) >
               0 &&
           !utf8proc_grapheme_break('a', character);
}

/* How much of the text to fold at once. Nothing combines across the start of an ASCII character. */
static size_t piece_length(const char *text, size_t length)
{
    const size_t most = smaller(length, MOST_PIECE_BYTES);
    size_t end = 1;

    for (; end < most && !is_ascii(text[end]); end++) {
        if (end >= USUAL_PIECE_BYTES && !continues_character(text[end]) &&
            (end + MOST_CHARACTER_BYTES >= MOST_PIECE_BYTES ||
             !combines_with_previous(text + end, length - end))) {
            break;
        }
    }
    return end;
}

/* Takes a piece off the start of the text, and returns its length, or 0 after a failure. */
static size_t write_folded(struct writer *writer, struct tokens *tokens, const char *text,
                           size_t length, drove_error *error)
{
    const size_t piece = piece_length(text, length);
    utf8proc_int32_t folded[MOST_EXPANSION * MOST_PIECE_BYTES];
    utf8proc_ssize_t count =
        utf8proc_decompose((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)piece, folded,
                           COUNT_OF(folded), NFKC_CASEFOLD);

    if (count < 0 || (size_t)count > COUNT_OF(folded)) {
        drove_fail(error, DROVE_BAD_INPUT, "a text is not valid UTF-8");
        return 0;
    }
    count = utf8proc_normalize_utf32(folded, count, NFKC_CASEFOLD);

    const size_t needed =
        writer->end + (MOST_CHARACTER_BYTES + 1) * (size_t)count + room_for_ascii(length);

    if (!drove_reserve(&tokens->bytes, &tokens->capacity, needed, 1, error)) {
        return 0;
    }
    writer->bytes = tokens->bytes;
    for (utf8proc_ssize_t i = 0; i < count; i++) {
        utf8proc_uint8_t bytes[MOST_CHARACTER_BYTES];
        const size_t size = (size_t)utf8proc_encode_char(folded[i], bytes);

        write_character(writer, class_of(folded[i]), (const char *)bytes, size);
    }
    return piece;
}

bool drove_tokenize(struct tokens *tokens, const char *text, size_t length, drove_error *error)
{
    if (!drove_reserve(&tokens->bytes, &tokens->capacity, room_for_ascii(length), 1, error)) {
        return false;
    }

    struct writer writer = {.bytes = tokens->bytes, .end = 1};

    for (size_t at = 0; at < length;) {
        if (is_ascii(text[at]) && (at + 1 == length || is_ascii(text[at + 1]))) {
            write_ascii(&writer, text[at++]);
            continue;
        }

        const size_t piece = write_folded(&writer, tokens, text + at, length - at, error);

        if (piece == 0) {
            return false;
        }
        at += piece;
    }
    end_word(&writer);
    tokens->count = writer.count;
    return true;
}
