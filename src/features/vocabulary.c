/* N-grams are found one length at a time, each from the terms that were kept of the length before.
 */
#include "features/vocabulary.h"

#include "base/memory.h"
#include "features/pair_count.h"

#include <stdio.h>

/* Most n-grams occur once, and those teach nothing about other rows. */
#define LEAST_NGRAM_ROWS 2

struct learner {
    const struct feature_settings *settings;
    struct parts cut;
    struct corpus *corpus;
    struct vocabulary *vocabulary;
    struct tally frequencies; /* of its terms */
    size_t length;            /* of the n-grams that are being counted */
};

static struct pair ngram_at(const struct learner *learner, const uint32_t *words)
{
    uint32_t term = words[0];

    for (size_t i = 1; i + 1 < learner->length; i++) {
        term = longer_term(learner->vocabulary, term, words[i]);
    }
    return (struct pair){term, words[learner->length - 1]};
}

static bool list_ngrams(void *context, size_t part, struct pair_bins *bins, drove_error *error)
{
    const struct learner *learner = context;
    const struct range rows = drove_part_rows(&learner->cut, part);

    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const struct numbered_text text = learner->corpus->texts[row];

        for (size_t at = 0; at + learner->length <= text.count; at++) {
            const struct pair ngram = ngram_at(learner, text.words + at);

            if (ngram.first != NO_TERM && ngram.second != NO_TERM &&
                !drove_bin_pair(bins, ngram, row, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool learn_ngrams(struct learner *learner, const char *what, drove_error *error)
{
    struct pair_search search = {
        .parts = learner->cut.count,
        .list = list_ngrams,
        .context = learner,
        .least_rows = LEAST_NGRAM_ROWS,
        .what = what,
    };

    for (size_t row = 0; row < learner->cut.plain->count; row++) {
        search.most_occurrences += learner->corpus->texts[row].count;
    }
    return drove_find_frequent_pairs(&learner->vocabulary->ngrams, &learner->frequencies, &search,
                                     learner->settings, error);
}

static bool learn_terms(struct learner *learner, size_t text, drove_error *error)
{
    const char *column = learner->cut.schema->columns[learner->vocabulary->column].name;
    char what[128];

    snprintf(what, sizeof what, "words in the column \"%.60s\"", column);
    if (!drove_words_learn(learner->corpus, &learner->frequencies, &learner->cut, text, what,
                           learner->settings, error)) {
        return false;
    }
    for (learner->length = 2; learner->length <= learner->vocabulary->longest; learner->length++) {
        snprintf(what, sizeof what, "%zu-grams in the column \"%.60s\"", learner->length, column);
        if (!learn_ngrams(learner, what, error)) {
            return false;
        }
    }
    return true;
}

static bool find_inverse_frequencies(const struct learner *learner, drove_error *error)
{
    const struct tally *frequencies = &learner->frequencies;
    float *inverses = drove_allocate(frequencies->count, sizeof *inverses, error);

    for (size_t i = 0; inverses != NULL && i < frequencies->count; i++) {
        inverses[i] =
            drove_inverse_frequency(frequencies->items[i].rows, learner->cut.plain->count);
    }
    learner->vocabulary->inverse_frequencies = inverses;
    return inverses != NULL;
}

bool drove_vocabulary_learn(struct corpus *corpus, struct schema *schema, size_t text,
                            const struct rows *plain, const struct feature_settings *settings,
                            drove_error *error)
{
    struct learner learner = {
        .settings = settings,
        .cut = drove_parts_of(schema, plain, settings, settings->workers),
        .corpus = corpus,
        .vocabulary = &schema->derived.vocabularies[text],
    };
    const bool done =
        learn_terms(&learner, text, error) && find_inverse_frequencies(&learner, error);

    free(learner.frequencies.items);
    return done;
}
