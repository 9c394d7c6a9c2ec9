#include "features/terms.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <math.h>

float drove_inverse_frequency(size_t rows_with_term, size_t rows)
{
    return (float)(1 + log((double)(1 + rows) / (double)(1 + rows_with_term)));
}

bool drove_terms_find(struct terms *terms, const struct vocabulary *vocabulary, const char *text,
                      size_t length, drove_error *error)
{
    if (!drove_tokenize(&terms->tokens, text, length, error)) {
        return false;
    }

    const size_t words = terms->tokens.count;
    const size_t most = words * vocabulary->longest;

    if (!drove_reserve(&terms->words, &terms->word_capacity, words + 1, sizeof *terms->words,
                       error) ||
        !drove_reserve(&terms->items, &terms->capacity, 2 * most + 1, sizeof *terms->items,
                       error)) {
        return false;
    }
    for (size_t i = 0, offset = 0; i < words; i++) {
        const struct word word = next_word(&terms->tokens, &offset);

        terms->words[i] = drove_names_find(&vocabulary->words, word.text, word.length);
    }

    terms->count = 0;
    for (size_t first = 0; first < words; first++) {
        const size_t end = smaller(first + vocabulary->longest, words);
        uint32_t term = terms->words[first];

        for (size_t next = first + 1; term != NO_TERM; next++) {
            terms->items[terms->count++] = (struct keyed){.key = term};
            term = next < end ? longer_term(vocabulary, term, terms->words[next]) : NO_TERM;
        }
    }
    drove_sort_keyed(terms->items, terms->items + most, terms->count);
    return true;
}

size_t drove_terms_weigh(const struct terms *terms, const struct vocabulary *vocabulary,
                         size_t first_feature, uint32_t *features, float *values)
{
    size_t entries = 0;
    double squares = 0;

    for (size_t first = 0, end = 0; first < terms->count; first = end) {
        const uint32_t term = terms->items[first].key;
        double value = vocabulary->inverse_frequencies[term];

        while (end < terms->count && terms->items[end].key == term) {
            end++;
        }
        if (end - first > 1) {
            value *= 1 + log((double)(end - first));
        }
        features[entries] = (uint32_t)first_feature + term;
        values[entries++] = (float)value;
        squares += value * value;
    }

    const float factor = entries > 0 ? (float)(TEXT_LENGTH / sqrt(squares)) : 0;

    for (size_t i = 0; i < entries; i++) {
        values[i] *= factor;
    }
    return entries;
}

void drove_terms_free(struct terms *terms)
{
    free(terms->items);
    free(terms->tokens.bytes);
    free(terms->words);
    *terms = (struct terms){0};
}
