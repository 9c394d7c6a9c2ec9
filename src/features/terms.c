#include "features/terms.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <math.h>

float drove_inverse_frequency(size_t rows_with_term, size_t rows)
{
    return (float)(1 + log((double)(1 + rows) / (double)(1 + rows_with_term)));
}

bool drove_number_words(struct numbered_text *numbered, struct terms *terms,
                        const struct vocabulary *vocabulary, const char *text, size_t length,
                        drove_error *error)
{
    if (!drove_tokenize(&terms->tokens, text, length, error) ||
        !drove_reserve(&terms->words, &terms->word_capacity, terms->tokens.count,
                       sizeof *terms->words, error)) {
        return false;
    }
    for (size_t i = 0, offset = 0; i < terms->tokens.count; i++) {
        const struct word word = next_word(&terms->tokens, &offset);

        terms->words[i] = drove_names_find(&vocabulary->words, word.text, word.length);
    }
    *numbered = (struct numbered_text){terms->tokens.count, terms->words};
    return true;
}

/* Lists what the terms from `shorter` on become with one more word. A term's value is the position
 * of the word after it. */
static void add_longer_terms(struct terms *terms, size_t shorter,
                             const struct vocabulary *vocabulary, struct numbered_text text)
{
    size_t end = terms->count;

    if (end > shorter && terms->items[end - 1].value == text.count) {
        end--;
    }
    for (size_t i = shorter; i < end; i++) {
        const struct keyed term = terms->items[i];

        prefetch_pair_slot(&vocabulary->ngrams, (struct pair){term.key, text.words[term.value]});
    }
    for (size_t i = shorter; i < end; i++) {
        const struct keyed term = terms->items[i];
        const uint32_t longer = longer_term(vocabulary, term.key, text.words[term.value]);

        terms->items[terms->count] = (struct keyed){longer, term.value + 1};
        terms->count += longer != NO_TERM;
    }
}

bool drove_terms_find(struct terms *terms, const struct vocabulary *vocabulary,
                      struct numbered_text text, drove_error *error)
{
    const size_t most = text.count * vocabulary->longest;

    if (!drove_reserve(&terms->items, &terms->capacity, 2 * most + 1, sizeof *terms->items,
                       error)) {
        return false;
    }

    terms->count = 0;
    for (size_t i = 0; i < text.count; i++) {
        terms->items[terms->count] = (struct keyed){text.words[i], (uint32_t)i + 1};
        terms->count += text.words[i] != NO_TERM;
    }
    for (size_t length = 2, shorter = 0; length <= vocabulary->longest; length++) {
        const size_t longer = terms->count;

        add_longer_terms(terms, shorter, vocabulary, text);
        shorter = longer;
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
