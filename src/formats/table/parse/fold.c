/* FOLD_ANY_CASE is how models of file version 1 match categories, so its tables must never change.
 * FOLD_REGULAR_CASE takes Unicode's from utf8proc. Neither depends on the locale. */
#include "formats/table/parse/fold.h"

#include "base/memory.h"

#include <utf8proc.h>

/* The first shifts are of forms and punctuation, and the others of case. */
#define FORM_SHIFTS 4

#define FINAL_SIGMA 0x03C2

/* Every `step`th code from `first` to `last` moves by `shift`. */
static const struct {
    uint32_t first;
    uint32_t last;
    uint32_t step;
    int32_t shift;
} shifts[] = {
    {0xFF01, 0xFF5E, 1, '!' - 0xFF01},  /* full-width ASCII */
    {0x00A0, 0x00A0, 1, ' ' - 0x00A0},  /* no-break space */
    {0x2013, 0x2013, 1, '-' - 0x2013},  /* en dash */
    {0x2019, 0x2019, 1, '\'' - 0x2019}, /* curly apostrophe */
    {'A', 'Z', 1, 32},
    {0x00C0, 0x00D6, 1, 32},
    {0x00D8, 0x00DE, 1, 32},
    {0x0100, 0x0136, 2, 1},
    {0x0139, 0x0147, 2, 1},
    {0x014A, 0x0176, 2, 1},
    {0x0179, 0x017D, 2, 1},
    {0x0391, 0x03AB, 1, 32},
    {0x03C2, 0x03C2, 1, 1}, /* final sigma */
    {0x0400, 0x040F, 1, 80},
    {0x0410, 0x042F, 1, 32},
};

/* The letters from U+00E0 to U+00FF, each as a plain letter and a combining accent. */
static const char *const decomposed[32] = {
    "a\u0300", "a\u0301", "a\u0302", "a\u0303", "a\u0308", "a\u030A", "\u00E6",  "c\u0327",
    "e\u0300", "e\u0301", "e\u0302", "e\u0308", "i\u0300", "i\u0301", "i\u0302", "i\u0308",
    "\u00F0",  "n\u0303", "o\u0300", "o\u0301", "o\u0302", "o\u0303", "o\u0308", "\u00F7",
    "\u00F8",  "u\u0300", "u\u0301", "u\u0302", "u\u0308", "y\u0301", "\u00FE",  "y\u0308",
};

/* By the first `count` shifts. */
static uint32_t shifted(uint32_t code, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (code >= shifts[i].first && code <= shifts[i].last &&
            (code - shifts[i].first) % shifts[i].step == 0) {
            code += (uint32_t)shifts[i].shift;
        }
    }
    return code;
}

/* Takes the first character off `text`, and returns its bytes. */
static struct cell take_character(struct cell *text, uint32_t *code)
{
    const unsigned char lead = (unsigned char)text->text[0];
    const size_t length =
        smaller(1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0), text->length);
    const struct cell character = {text->text, length};

    *code = length == 1 ? lead : lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        *code = *code << 6 | (character.text[i] & 0x3F);
    }
    *text = cell_from(*text, length);
    return character;
}

/* Returns the end of what it wrote. No character is shifted to one of more than two bytes. */
static char *put_character(char *out, uint32_t code, struct cell original)
{
    if (code >= 0xE0 && code <= 0xFF) {
        return stpcpy(out, decomposed[code - 0xE0]);
    }
    if (code >= 0x800) {
        return mempcpy(out, original.text, original.length);
    }
    if (code >= 0x80) {
        *out++ = (char)(0xC0 | code >> 6);
        code = 0x80 | (code & 0x3F);
    }
    *out++ = (char)code;
    return out;
}

static bool fold_by_table(struct cell text, bool is_name, struct key_buffer *buffer,
                          struct cell *key, drove_error *error)
{
    if (!drove_reserve(&buffer->text, &buffer->capacity, 3 * text.length + 1, 1, error)) {
        return false;
    }

    char *out = buffer->text;

    while (text.length > 0) {
        uint32_t code = 0;
        const struct cell character = take_character(&text, &code);

        code = code < 0x80 ? code + 32 * is_capital((char)code) : shifted(code, COUNT_OF(shifts));
        if (!is_name || code >= 0x80 || strchr(" _-.\r\n", (int)code) == NULL) {
            out = put_character(out, code, character);
        }
    }
    *key = (struct cell){buffer->text, (size_t)(out - (char *)buffer->text)};
    return true;
}

/* Upper case has no small letter. In lower and title case no capital follows a letter. */
static bool has_regular_case(const utf8proc_int32_t *codes, size_t count)
{
    bool has_small_letter = false;
    bool has_inner_capital = false;
    bool is_in_word = false;

    for (size_t i = 0; i < count; i++) {
        const utf8proc_category_t category = utf8proc_category(codes[i]);

        has_small_letter |= category == UTF8PROC_CATEGORY_LL;
        has_inner_capital |= category == UTF8PROC_CATEGORY_LU && is_in_word;
        is_in_word = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ME;
    }
    return !has_small_letter || !has_inner_capital;
}

/* Letters are lowered one for one: full case folding would join the German "Maße" and "Masse". */
static bool fold_regular_case(struct cell text, struct key_buffer *buffer, struct cell *key,
                              drove_error *error)
{
    /* No character decomposes into more than two for each of its bytes. */
    const size_t room = 2 * text.length + 1;

    if (!drove_reserve(&buffer->text, &buffer->capacity, room * sizeof(utf8proc_int32_t), 1,
                       error)) {
        return false;
    }

    utf8proc_int32_t *codes = buffer->text;
    const utf8proc_ssize_t count =
        utf8proc_decompose((const utf8proc_uint8_t *)text.text, (utf8proc_ssize_t)text.length,
                           codes, (utf8proc_ssize_t)room, UTF8PROC_DECOMPOSE);

    /* Only a name in a model's file can fail to be UTF-8. */
    if (count < 0 || (size_t)count >= room) {
        *key = text;
        return true;
    }

    const bool is_regular = has_regular_case(codes, (size_t)count);

    for (size_t i = 0; i < (size_t)count; i++) {
        codes[i] = (utf8proc_int32_t)shifted((uint32_t)codes[i], FORM_SHIFTS);
        if (is_regular) {
            codes[i] = codes[i] == FINAL_SIGMA ? FINAL_SIGMA + 1 : utf8proc_tolower(codes[i]);
        }
    }
    *key = (struct cell){buffer->text, (size_t)utf8proc_reencode(codes, count, 0)};
    return true;
}

static bool make_key(enum folding folding, struct cell text, struct key_buffer *buffer,
                     struct cell *key, drove_error *error)
{
    text = drove_cell_without_zero_fraction(text);
    if (text.length > 1 && text.text[text.length - 1] == '.' &&
        is_letter(text.text[text.length - 2])) {
        text.length--;
    }
    if (folding == FOLD_REGULAR_CASE) {
        return fold_regular_case(text, buffer, key, error);
    }
    return fold_by_table(text, folding == FOLD_NAME, buffer, key, error);
}

uint32_t *drove_folded_slot(struct folded_index *index, struct cell text, drove_error *error)
{
    const size_t count = index->keys.count;
    struct cell key;

    if (!make_key(index->folding, text, &index->key, &key, error) ||
        !drove_reserve(&index->numbers, &index->numbers_capacity, count + 1, sizeof *index->numbers,
                       error)) {
        return NULL;
    }
    index->numbers[count] = NO_NAME;

    const uint32_t at = drove_names_add(&index->keys, key.text, key.length, error);

    return at != NO_NAME ? &index->numbers[at] : NULL;
}

bool drove_folded_search(const struct folded_index *index, struct cell text, struct key_buffer *key,
                         uint32_t *number, drove_error *error)
{
    struct cell folded;

    if (!make_key(index->folding, text, key, &folded, error)) {
        return false;
    }

    const uint32_t at = drove_names_find(&index->keys, folded.text, folded.length);

    *number = at != NO_NAME ? index->numbers[at] : NO_NAME;
    return true;
}

bool drove_folded_find(struct folded_index *index, struct cell text, uint32_t *number,
                       drove_error *error)
{
    return drove_folded_search(index, text, &index->key, number, error);
}

void drove_folded_free(struct folded_index *index)
{
    drove_names_free(&index->keys);
    free(index->numbers);
    free(index->key.text);
    *index = (struct folded_index){.folding = index->folding};
}
