/* A text as features: its words and n-grams, weighted by tf-idf.
 *
 *     value = (1 + ln count) * (1 + ln((1 + rows) / (1 + rows with the term)))
 *
 * The values of one text are then scaled to a fixed length, so that a long text does not shout. */
#ifndef DROVE_FEATURES_TERMS_H
#define DROVE_FEATURES_TERMS_H

#include "data/sort.h"
#include "features/tokenizer.h"

#define NO_TERM UINT32_MAX

/* The length that the default rates and penalty suit: that of a row of 16 categories. */
#define TEXT_LENGTH 4.0

float drove_inverse_frequency(size_t rows_with_term, size_t rows);

/* The term that is `term` and then `word`. NO_TERM if it, or either of them, is unknown. */
static inline uint32_t longer_term(const struct vocabulary *vocabulary, uint32_t term,
                                   uint32_t word)
{
    const uint32_t ngram = term != NO_TERM && word != NO_TERM
                               ? drove_pairs_find(&vocabulary->ngrams, (struct pair){term, word})
                               : NO_PAIR;

    return ngram != NO_PAIR ? (uint32_t)vocabulary->words.count + ngram : NO_TERM;
}

/* A text's words by their numbers in the vocabulary, NO_TERM for one that is not there. */
struct numbered_text {
    size_t count;
    const uint32_t *words;
};

/* The known terms of one text, in ascending order, each as often as it occurs. Starts as {0}, and
 * keeps its room from one text to the next. */
struct terms {
    size_t count;
    struct keyed *items; /* the term is the key */
    size_t capacity;

    struct tokens tokens;
    uint32_t *words;
    size_t word_capacity;
};

/* The numbers lie in the room of `terms`. */
bool drove_number_words(struct numbered_text *numbered, struct terms *terms,
                        const struct vocabulary *vocabulary, const char *text, size_t length,
                        drove_error *error);

bool drove_terms_find(struct terms *terms, const struct vocabulary *vocabulary,
                      struct numbered_text text, drove_error *error);

/* Writes an entry for each distinct term, and returns how many. Term 0 is `first_feature`. */
size_t drove_terms_weigh(const struct terms *terms, const struct vocabulary *vocabulary,
                         size_t first_feature, uint32_t *features, float *values);

void drove_terms_free(struct terms *terms);

#endif
