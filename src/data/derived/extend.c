#include "data/derived/extend.h"

#include "base/memory.h"

#include <string.h>

bool drove_derived_blank(struct derived *blank, const struct derived *derived, drove_error *error)
{
    *blank = (struct derived){0};
    blank->vocabularies =
        drove_allocate(derived->vocabulary_count, sizeof *blank->vocabularies, error);
    for (size_t i = 0; blank->vocabularies != NULL && i < derived->vocabulary_count; i++) {
        const struct vocabulary *vocabulary = &derived->vocabularies[i];

        blank->vocabularies[blank->vocabulary_count++] =
            (struct vocabulary){.column = vocabulary->column, .longest = vocabulary->longest};
    }
    return blank->vocabularies != NULL &&
           drove_pairs_copy(&blank->crosses, &derived->crosses, error);
}

/* Adds a vocabulary's words, and notes each one's number in terms[]. */
static bool add_words(struct vocabulary *merged, const struct vocabulary *part, uint32_t *terms,
                      drove_error *error)
{
    for (size_t i = 0; i < part->words.count; i++) {
        const char *word = name_at(&part->words, i);

        terms[i] = drove_names_add(&merged->words, word, strlen(word), error);
        if (terms[i] == NO_NAME) {
            return false;
        }
    }
    return true;
}

/* The same for its n-grams, once all words are in. An n-gram follows the term that it extends. */
static bool add_ngrams(struct vocabulary *merged, const struct vocabulary *part, uint32_t *terms,
                       drove_error *error)
{
    for (size_t i = 0; i < part->ngrams.count; i++) {
        const struct pair ngram = part->ngrams.items[i];
        const uint32_t number = drove_pairs_add(
            &merged->ngrams, (struct pair){terms[ngram.first], terms[ngram.second]}, error);

        if (number == NO_PAIR) {
            return false;
        }
        terms[part->words.count + i] = (uint32_t)merged->words.count + number;
    }
    return true;
}

static void copy_weighting(struct vocabulary *merged, const struct vocabulary *part,
                           const uint32_t *terms)
{
    for (size_t i = 0; i < term_count(part); i++) {
        merged->inverse_frequencies[terms[i]] = part->inverse_frequencies[i];
    }
}

/* An old term keeps its inverse frequency, since its weight was learnt with that. */
static bool merge_vocabulary(struct vocabulary *old, const struct vocabulary *more,
                             drove_error *error)
{
    const size_t most = term_count(old) + term_count(more);
    uint32_t *old_terms = drove_allocate(most, sizeof *old_terms, error);
    struct vocabulary merged = {.column = old->column, .longest = old->longest};

    merged.inverse_frequencies = drove_allocate(most, sizeof(float), error);

    uint32_t *new_terms = old_terms != NULL ? old_terms + term_count(old) : NULL;
    const bool done =
        old_terms != NULL && merged.inverse_frequencies != NULL &&
        add_words(&merged, old, old_terms, error) && add_words(&merged, more, new_terms, error) &&
        add_ngrams(&merged, old, old_terms, error) && add_ngrams(&merged, more, new_terms, error);
    struct vocabulary spent = done ? *old : merged;

    if (done) {
        copy_weighting(&merged, more, new_terms);
        copy_weighting(&merged, old, old_terms);
        *old = merged;
    }
    drove_names_free(&spent.words);
    drove_pairs_free(&spent.ngrams);
    free(spent.inverse_frequencies);
    free(old_terms);
    return done;
}

bool drove_derived_merge(struct derived *derived, const struct derived *more, drove_error *error)
{
    for (size_t i = 0; i < more->crossed.count; i++) {
        if (drove_pairs_add(&derived->crossed, more->crossed.items[i], error) == NO_PAIR) {
            return false;
        }
    }
    for (size_t i = 0; i < derived->vocabulary_count; i++) {
        if (!merge_vocabulary(&derived->vocabularies[i], &more->vocabularies[i], error)) {
            return false;
        }
    }
    return true;
}

bool drove_derived_extends(const struct derived *derived, const struct derived *old)
{
    bool extends = drove_pairs_equal(&derived->crosses, &old->crosses) &&
                   derived->crossed.count >= old->crossed.count &&
                   derived->vocabulary_count == old->vocabulary_count;

    for (size_t i = 0; extends && i < old->vocabulary_count; i++) {
        extends =
            drove_names_extend(&derived->vocabularies[i].words, &old->vocabularies[i].words) &&
            derived->vocabularies[i].ngrams.count >= old->vocabularies[i].ngrams.count;
    }
    return extends;
}

static uint32_t *count_from(size_t first, size_t count, uint32_t *places)
{
    for (size_t i = 0; i < count; i++) {
        places[i] = (uint32_t)(first + i);
    }
    return places + count;
}

void drove_derived_places(const struct derived *derived, const struct derived *old, size_t first,
                          uint32_t *places)
{
    places = count_from(first, old->crossed.count, places);
    first += derived->crossed.count;

    for (size_t i = 0; i < old->vocabulary_count; i++) {
        const struct vocabulary *vocabulary = &derived->vocabularies[i];

        places = count_from(first, old->vocabularies[i].words.count, places);
        places =
            count_from(first + vocabulary->words.count, old->vocabularies[i].ngrams.count, places);
        first += term_count(vocabulary);
    }
}
