/* A model's categories must not depend on the locales that a machine has installed, so the case
 * of letters is folded from a table: Latin, Greek and Cyrillic. */
#include "formats/table/parse/fold.h"

#include "base/memory.h"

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

static uint32_t shifted(uint32_t code)
{
    if (code < 0x80) {
        return is_capital((char)code) ? code + 32 : code;
    }
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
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

static bool make_key(struct folded_index *index, struct cell text, struct cell *key,
                     drove_error *error)
{
    if (!drove_reserve(&index->key, &index->key_capacity, 3 * text.length + 1, 1, error)) {
        return false;
    }

    char *out = index->key;

    text = drove_cell_without_zero_fraction(text);
    if (text.length > 1 && text.text[text.length - 1] == '.' &&
        is_letter(text.text[text.length - 2])) {
        text.length--;
    }
    while (text.length > 0) {
        uint32_t code = 0;
        const struct cell character = take_character(&text, &code);

        code = shifted(code);
        if (index->folding == FOLD_VALUE || code >= 0x80 || strchr(" _-.\r\n", (int)code) == NULL) {
            out = put_character(out, code, character);
        }
    }
    *key = (struct cell){index->key, (size_t)(out - index->key)};
    return true;
}

uint32_t *drove_folded_slot(struct folded_index *index, struct cell text, drove_error *error)
{
    const size_t count = index->keys.count;
    struct cell key;

    if (!make_key(index, text, &key, error) ||
        !drove_reserve(&index->numbers, &index->numbers_capacity, count + 1, sizeof *index->numbers,
                       error)) {
        return NULL;
    }
    index->numbers[count] = NO_NAME;

    const uint32_t at = drove_names_add(&index->keys, key.text, key.length, error);

    return at != NO_NAME ? &index->numbers[at] : NULL;
}

bool drove_folded_find(struct folded_index *index, struct cell text, uint32_t *number,
                       drove_error *error)
{
    struct cell key;

    if (!make_key(index, text, &key, error)) {
        return false;
    }

    const uint32_t at = drove_names_find(&index->keys, key.text, key.length);

    *number = at != NO_NAME ? index->numbers[at] : NO_NAME;
    return true;
}

void drove_folded_free(struct folded_index *index)
{
    drove_names_free(&index->keys);
    free(index->numbers);
    free(index->key);
    *index = (struct folded_index){.folding = index->folding};
}
