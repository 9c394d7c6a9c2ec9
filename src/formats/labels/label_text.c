#include "formats/labels/label_text.h"

#include "base/memory.h"
#include "data/entries.h"
#include "formats/io/decimal.h"

#include <math.h>
#include <string.h>

/* In any letter case; `word` is in lower case. */
static bool spells(const char *text, size_t length, const char *word)
{
    if (length != strlen(word)) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        const bool upper = text[i] >= 'A' && text[i] <= 'Z';

        if ((upper ? text[i] - 'A' + 'a' : text[i]) != word[i]) {
            return false;
        }
    }
    return true;
}

enum label_kind drove_label_kind(const char *text, size_t length, float *value)
{
    if (length == 0) {
        return LABEL_MISSING;
    }
    if (drove_parse_decimal(text, text + length, value) == text + length) {
        /* Workers see a subnormal number as zero, and every thread must give it the same name. */
        *value = is_stored(*value) ? *value : 0;
        return isfinite(*value) ? LABEL_NUMBER : LABEL_INFINITE;
    }

    const size_t sign = text[0] == '-' || text[0] == '+';

    /* Only in capitals is NA missing: "Na" is sodium, and "na" a language. */
    if (spells(text, length, "?") || (length == 2 && memcmp(text, "NA", 2) == 0) ||
        spells(text, length, "n/a") || spells(text, length, "#n/a") ||
        spells(text + sign, length - sign, "nan")) {
        return LABEL_MISSING;
    }
    if (spells(text + sign, length - sign, "inf") ||
        spells(text + sign, length - sign, "infinity")) {
        return LABEL_INFINITE;
    }
    return LABEL_WORD;
}

bool drove_label_plain_name(const char *text, size_t length, float value,
                            char name[NUMBER_NAME_SIZE])
{
    struct decimal decimal;

    drove_split_decimal(text, text + length, &decimal);
    if (decimal.count == 0 || decimal.exponent < 0) {
        drove_number_name(value, name);
        return decimal.count == 0;
    }

    /* A finite float has at most 39 whole digits. */
    char *next = name;

    if (decimal.negative) {
        *next++ = '-';
    }
    memcpy(next, decimal.digits, decimal.count);
    memset(next + decimal.count, '0', (size_t)decimal.exponent);
    next[decimal.count + (size_t)decimal.exponent] = '\0';
    return true;
}

/* A spelling on its way to a class. */
struct candidate {
    const char *text;
    char plain[NUMBER_NAME_SIZE]; /* of a number */
    struct spelling *spelling;
};

static const char *plain_name(const struct candidate *candidate)
{
    return candidate->spelling->is_number ? candidate->plain : candidate->text;
}

static int in_byte_order(const void *a, const void *b)
{
    return strcmp(plain_name(a), plain_name(b));
}

static int in_ascending_order(const void *a, const void *b)
{
    const struct candidate *left = a;
    const struct candidate *right = b;
    const float value = left->spelling->value;

    if (value != right->spelling->value) {
        return value < right->spelling->value ? -1 : 1;
    }

    /* Long whole numbers that round to one float. */
    const int longer = (int)strlen(left->plain) - (int)strlen(right->plain);
    const int order = longer != 0 ? longer : strcmp(left->plain, right->plain);

    return value < 0 ? -order : order;
}

/* A code such as 007 keeps its zeros, unless the file also spells it another way. */
static const char *class_name(const struct candidate *first, size_t spellings)
{
    const bool is_code = spellings == 1 && first->text[strspn(first->text, "0123456789")] == '\0';

    return is_code ? first->text : plain_name(first);
}

/* The candidates are sorted, so the spellings of a class are neighbours. */
static bool name_classes(const struct candidate *candidates, size_t count, struct names *classes,
                         size_t *numeric_classes, drove_error *error)
{
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && in_byte_order(&candidates[first], &candidates[next]) == 0) {
            candidates[next++].spelling->target = (float)classes->count;
        }

        const char *name = class_name(&candidates[first], next - first);

        if (drove_names_add(classes, name, strlen(name), error) == NO_NAME) {
            return false;
        }
        *numeric_classes += candidates[first].spelling->is_number;
    }
    return true;
}

bool drove_classes_of_spellings(const struct names *texts, struct spelling *spellings,
                                struct names *classes, enum task *task_of_numbers,
                                drove_error *error)
{
    struct candidate *candidates = drove_allocate(texts->count, sizeof *candidates, error);
    size_t numeric_classes = 0;
    bool all_numbers = true;
    bool all_whole = true;

    if (candidates == NULL) {
        return false;
    }
    for (size_t i = 0; i < texts->count; i++) {
        const char *text = name_at(texts, i);

        candidates[i].text = text;
        candidates[i].spelling = &spellings[i];
        all_numbers &= spellings[i].is_number;
        if (spellings[i].is_number) {
            all_whole &=
                drove_label_plain_name(text, strlen(text), spellings[i].value, candidates[i].plain);
        }
    }
    qsort(candidates, texts->count, sizeof *candidates,
          all_numbers ? in_ascending_order : in_byte_order);

    const bool named = name_classes(candidates, texts->count, classes, &numeric_classes, error);

    *task_of_numbers = drove_task_of_numbers(numeric_classes, all_whole);
    free(candidates);
    return named;
}
