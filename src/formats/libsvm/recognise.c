#include "formats/libsvm/recognise.h"

#include "formats/io/decimal.h"
#include "formats/io/digits.h"
#include "formats/labels/label_text.h"
#include "formats/libsvm/words.h"

/* So many more pairs than other words leave no doubt. */
#define CONCLUSIVE_LEAD 500

/* A table's separators, or the dashes of a date. */
static bool suggests_table(const char *word, const char *end)
{
    for (const char *at = word; at < end; at++) {
        if (strchr(",;|/\"", *at) != NULL || (*at == '-' && at > word && is_digit(at[-1]))) {
            return true;
        }
    }
    return false;
}

/* Also what is nearly a pair, such as "1:0,5", "1:nan" or "age:3", for the sake of the message. */
static bool resembles_pair(const char *word, const char *end)
{
    const char *colon = memchr(word, ':', (size_t)(end - word));
    float value = 0;

    if (colon == NULL || suggests_table(word, colon)) {
        return false;
    }

    const char *stop = drove_parse_decimal(colon + 1, end, &value);
    uint64_t decimals = 0;

    if (stop == NULL) {
        return drove_label_kind(colon + 1, (size_t)(end - colon - 1), &value) != LABEL_WORD;
    }
    return stop == end || (*stop == ',' && append_digits(stop + 1, end, &decimals) == end);
}

struct word_counts {
    size_t pairs;
    size_t others;
};

static void count_words(const char *at, const char *end, struct word_counts *total)
{
    struct word_counts line = {0};
    bool begins_like_table = false;

    for (bool is_first = true; at < end && !ends_row(*at);) {
        const char *stop = end_of_word(at, end);

        if (stop == at) {
            at++;
            continue;
        }
        if (resembles_pair(at, stop)) {
            line.pairs++;
        } else if (!is_first) {
            line.others++;
        }
        begins_like_table |= is_first && suggests_table(at, stop);
        is_first = false;
        at = stop;
    }

    /* "2020-01-31 12:30" and "a,b 12:30" hold a time, and not an entry. */
    if (begins_like_table && line.pairs < 2) {
        line = (struct word_counts){.others = line.others + 1};
    }
    total->pairs += line.pairs;
    total->others += line.others;
}

bool drove_libsvm_recognises(const char *text, size_t length, const struct read_request *request)
{
    const bool expected = request->schema != NULL && request->schema->source == SOURCE_IDS;
    const char *end = text + length;
    struct word_counts words = {0};

    for (const char *at = text; at < end && words.pairs < words.others + CONCLUSIVE_LEAD;
         at = next_line(at, end)) {
        count_words(at, end, &words);
    }
    return expected ? words.pairs >= words.others : words.pairs > words.others;
}
