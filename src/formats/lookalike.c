#include "formats/lookalike.h"

#include "base/sizes.h"
#include "formats/io/decimal.h"
#include "formats/libsvm/words.h"
#include "formats/table/parse/cell.h"

#define SEPARATORS " \t,;|\""

static bool is_number(struct cell word)
{
    const char *end = word.text + word.length;
    float value = 0;

    return word.length > 0 && drove_parse_decimal(word.text, end, &value) == end;
}

/* Takes what comes before the first of `stops` off the text, and the stop too. */
static struct cell take_until(struct cell *text, const char *stops)
{
    struct cell part = {text->text, 0};

    while (part.length < text->length && strchr(stops, part.text[part.length]) == NULL) {
        part.length++;
    }
    *text = cell_from(*text, smaller(part.length + 1, text->length));
    return part;
}

static bool is_name(struct cell word)
{
    for (size_t i = 0; i < word.length; i++) {
        if (!is_letter(word.text[i]) && !is_digit(word.text[i]) && word.text[i] != '_') {
            return false;
        }
    }
    return word.length > 0;
}

/* "7:0.5", "age=3" or libffm's "1:7:0.5", but not the times "9:30" and "9:30:15.5". */
static bool is_entry(struct cell word)
{
    const struct cell key = take_until(&word, ":=");
    const struct cell second = take_until(&word, ":");
    struct cell seconds = word;
    const bool is_time = key.length <= 2 && is_number(key) && second.length == 2 &&
                         (word.length == 0 || take_until(&seconds, ".").length == 2);

    return !is_time && is_name(key) && is_number(second) && (word.length == 0 || is_number(word));
}

/* "7:", whose value has come adrift. */
static bool is_bare_index(struct cell word)
{
    return word.length > 1 && word.text[word.length - 1] == ':' &&
           is_number((struct cell){word.text, word.length - 1});
}

static bool holds_entries(struct cell line)
{
    size_t entries = 0;
    size_t words = 0;

    while (line.length > 0) {
        const struct cell word = take_until(&line, SEPARATORS);

        words += word.length > 0 && !is_bare_index(word);
        entries += is_entry(word) || is_bare_index(word);
    }

    /* One of the other words is the label. */
    return entries > 0 && 2 * entries >= words;
}

/* "1 |words free offer" */
static bool has_namespace(struct cell line)
{
    const char *bar = memchr(line.text, '|', line.length);

    return bar != NULL && bar > line.text && bar + 1 < line.text + line.length && bar[-1] == ' ' &&
           is_letter(bar[1]) && is_number(take_until(&line, " "));
}

static bool has_label_prefix(struct cell line)
{
    return drove_cell_strip_prefix(&line, "__label__|");
}

/* "[1.5, 2, 0]", but not an accountant's "(4),2,(3)". */
static bool is_bracketed(struct cell line)
{
    return drove_cell_strip_prefix(&line, "[|(|") && cell_holds(take_until(&line, "])"), ',') &&
           line.length <= strlen(",");
}

static const struct {
    bool (*fits)(struct cell line);
    const char *advice;
} kinds[] = {
    {has_namespace, "Vowpal Wabbit's format: save it as LIBSVM"},
    {has_label_prefix, "fastText's format: turn the words into features, and save it as LIBSVM"},
    {holds_entries, "libffm or other sparse rows: write them as LIBSVM, \"label 3:0.5 7:1\""},
    {is_bracketed, "printed lists or tuples: remove the brackets"},
};

const char *drove_lookalike(const char *text, size_t length)
{
    const char *end = text + length;
    size_t fitting[COUNT_OF(kinds)] = {0};
    size_t lines = 0;

    for (const char *at = text; at < end; at = next_line(at, end)) {
        struct cell rest = {at, (size_t)(end - at)};
        const struct cell line = drove_cell_trim(take_until(&rest, "\r\n"));

        lines += line.length > 0;
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            fitting[i] += kinds[i].fits(line);
        }
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (2 * fitting[i] > lines) {
            return kinds[i].advice;
        }
    }
    return NULL;
}
