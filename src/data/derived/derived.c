#include "data/derived/derived.h"

#include "base/memory.h"

#include <string.h>

size_t drove_derived_count(const struct derived *derived)
{
    size_t count = derived->crossed.count;

    for (size_t i = 0; i < derived->vocabulary_count; i++) {
        count += term_count(&derived->vocabularies[i]);
    }
    return count;
}

void drove_term_name(const struct vocabulary *vocabulary, size_t term,
                     char name[MAX_NGRAM * WORD_BYTES])
{
    uint32_t later_words[MAX_NGRAM];
    size_t count = 0;

    while (term >= vocabulary->words.count) {
        const struct pair ngram = vocabulary->ngrams.items[term - vocabulary->words.count];

        later_words[count++] = ngram.second;
        term = ngram.first;
    }

    char *end = stpcpy(name, name_at(&vocabulary->words, term));

    while (count > 0) {
        *end++ = ' ';
        end = stpcpy(end, name_at(&vocabulary->words, later_words[--count]));
    }
}

static bool copy_vocabulary(struct vocabulary *copy, const struct vocabulary *vocabulary,
                            drove_error *error)
{
    copy->column = vocabulary->column;
    copy->longest = vocabulary->longest;
    copy->inverse_frequencies = drove_duplicate(vocabulary->inverse_frequencies,
                                                term_count(vocabulary), sizeof(float), error);
    return copy->inverse_frequencies != NULL &&
           drove_names_copy(&copy->words, &vocabulary->words, error) &&
           drove_pairs_copy(&copy->ngrams, &vocabulary->ngrams, error);
}

bool drove_derived_copy(struct derived *copy, const struct derived *derived, drove_error *error)
{
    *copy = (struct derived){0};
    if (!derives_features(derived)) {
        return true;
    }

    copy->vocabularies =
        drove_allocate(derived->vocabulary_count, sizeof *copy->vocabularies, error);
    if (copy->vocabularies == NULL) {
        return false;
    }
    copy->vocabulary_count = derived->vocabulary_count;
    for (size_t i = 0; i < derived->vocabulary_count; i++) {
        if (!copy_vocabulary(&copy->vocabularies[i], &derived->vocabularies[i], error)) {
            return false;
        }
    }
    return drove_pairs_copy(&copy->crosses, &derived->crosses, error) &&
           drove_pairs_copy(&copy->crossed, &derived->crossed, error);
}

static bool vocabularies_equal(const struct vocabulary *a, const struct vocabulary *b)
{
    return a->column == b->column && drove_names_equal(&a->words, &b->words) &&
           drove_pairs_equal(&a->ngrams, &b->ngrams) &&
           memcmp(a->inverse_frequencies, b->inverse_frequencies, term_count(a) * sizeof(float)) ==
               0;
}

bool drove_derived_equal(const struct derived *a, const struct derived *b)
{
    bool equal = a->vocabulary_count == b->vocabulary_count &&
                 drove_pairs_equal(&a->crosses, &b->crosses) &&
                 drove_pairs_equal(&a->crossed, &b->crossed);

    for (size_t i = 0; equal && i < a->vocabulary_count; i++) {
        equal = vocabularies_equal(&a->vocabularies[i], &b->vocabularies[i]);
    }
    return equal;
}

void drove_derived_free(struct derived *derived)
{
    for (size_t i = 0; i < derived->vocabulary_count; i++) {
        drove_names_free(&derived->vocabularies[i].words);
        drove_pairs_free(&derived->vocabularies[i].ngrams);
        free(derived->vocabularies[i].inverse_frequencies);
    }
    free(derived->vocabularies);
    drove_pairs_free(&derived->crosses);
    drove_pairs_free(&derived->crossed);
    *derived = (struct derived){0};
}
