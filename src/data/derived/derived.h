/* The features that are made from a table's columns, and follow the columns' own: first the crossed
 * categories, then the terms of each text. src/features learns them and puts them into rows. */
#ifndef DROVE_DATA_DERIVED_DERIVED_H
#define DROVE_DATA_DERIVED_DERIVED_H

#include "base/names.h"
#include "data/derived/pairs.h"

#define MAX_NGRAM 5
#define MAX_CROSSES 5000

/* Room for the longest word and its terminator. */
#define WORD_BYTES 64

/* A term is a word or an n-gram. Words are numbered first. An n-gram is the pair of a shorter term
 * and the word that follows it. */
struct vocabulary {
    size_t column;
    size_t longest; /* no n-gram has more words */
    struct names words;
    struct pairs ngrams;
    float *inverse_frequencies; /* one a term */
};

struct derived {
    struct pairs crosses; /* of columns, the earlier one first */
    struct pairs crossed; /* of those columns' features */
    struct vocabulary *vocabularies;
    size_t vocabulary_count;
};

static inline size_t term_count(const struct vocabulary *vocabulary)
{
    return vocabulary->words.count + vocabulary->ngrams.count;
}

/* Whether any text or cross was asked for, learnt yet or not. */
static inline bool derives_features(const struct derived *derived)
{
    return derived->crosses.count > 0 || derived->vocabulary_count > 0;
}

size_t drove_derived_count(const struct derived *derived);

/* Its words, with spaces between them. */
void drove_term_name(const struct vocabulary *vocabulary, size_t term,
                     char name[MAX_NGRAM * WORD_BYTES]);

/* Free the copy also after a failure. */
bool drove_derived_copy(struct derived *copy, const struct derived *derived, drove_error *error);
bool drove_derived_equal(const struct derived *a, const struct derived *b);
void drove_derived_free(struct derived *derived);

#endif
