/* Each worker reads a part of the rows and numbers its words as they come. The parts' lists are
 * merged in order, which numbers the words as one reader would have. N-grams are then found one
 * length at a time, each from the terms that were kept of the length before. */
#include "features/vocabulary.h"

#include "base/memory.h"
#include "features/pair_count.h"
#include "features/parts.h"
#include "features/terms.h"
#include "machine/memory_limit.h"
#include "machine/tasks.h"

#include <stdio.h>
#include <string.h>

/* Most n-grams occur once, and those teach nothing about other rows. */
#define LEAST_NGRAM_ROWS 2

struct token {
    uint32_t word;
    uint32_t term; /* the longest so far that starts here, or NO_TERM */
};

struct text_part {
    struct range rows;
    size_t *ends; /* [rows.count] into tokens */
    struct token *tokens;
    size_t token_count;
    size_t token_capacity;

    /* Until the merge, tokens have the part's own numbers. */
    struct names words;
    struct tally tally;
    uint32_t *merged_numbers; /* [words.count] */
};

struct learner {
    const struct feature_settings *settings;
    struct parts cut;
    struct text_part *parts;
    size_t text;
    struct vocabulary *vocabulary;
    struct tally frequencies; /* of its terms */
    uint32_t *kept_numbers;   /* for each merged word: its term, or NO_TERM */
    size_t length;            /* of the n-grams that are being counted */
};

/* ---- Words ---- */

static bool add_words(struct text_part *part, const struct tokens *tokens, size_t row,
                      drove_error *error)
{
    if (!drove_reserve(&part->tokens, &part->token_capacity, part->token_count + tokens->count,
                       sizeof *part->tokens, error)) {
        return false;
    }
    for (size_t i = 0, offset = 0; i < tokens->count; i++) {
        const struct word word = next_word(tokens, &offset);
        const uint32_t number = drove_names_add(&part->words, word.text, word.length, error);

        if (number == NO_NAME || !tally_note(&part->tally, number, (uint32_t)row, error)) {
            return false;
        }
        part->tokens[part->token_count++].word = number;
    }
    part->ends[row - part->rows.first] = part->token_count;
    return true;
}

static bool read_part(void *context, size_t index, drove_error *error)
{
    const struct learner *learner = context;
    const struct texts *texts = &learner->cut.plain->texts;
    const size_t texts_in_row = learner->cut.schema->derived.vocabulary_count;
    struct text_part part = {.rows = drove_part_rows(&learner->cut, index)};
    struct tokens tokens = {0};

    part.ends = drove_allocate(part.rows.count, sizeof *part.ends, error);

    bool done = part.ends != NULL;

    for (size_t row = part.rows.first; done && row < part.rows.first + part.rows.count; row++) {
        const struct range text = text_at(texts, row * texts_in_row + learner->text);

        done = drove_tokenize(&tokens, texts->bytes + text.first, text.count, error) &&
               add_words(&part, &tokens, row, error);
    }
    free(tokens.bytes);
    learner->parts[index] = part;
    return done;
}

static bool merge_part(struct names *words, struct tally *tally, struct text_part *part,
                       drove_error *error)
{
    part->merged_numbers = drove_allocate(part->words.count, sizeof(uint32_t), error);

    for (size_t i = 0; part->merged_numbers != NULL && i < part->words.count; i++) {
        const char *word = name_at(&part->words, i);
        const uint32_t number = drove_names_add(words, word, strlen(word), error);

        if (number == NO_NAME ||
            (number == tally->count && !drove_tally_append(tally, (struct frequency){0}, error))) {
            return false;
        }
        tally->items[number].rows += part->tally.items[i].rows;
        part->merged_numbers[i] = number;
    }
    drove_names_free(&part->words);
    return part->merged_numbers != NULL;
}

static bool keep_words(struct learner *learner, const struct names *words,
                       const struct frequency_ranking *ranking, drove_error *error)
{
    learner->kept_numbers = drove_allocate(words->count, sizeof(uint32_t), error);
    if (learner->kept_numbers == NULL) {
        return false;
    }
    for (size_t i = 0; i < words->count; i++) {
        learner->kept_numbers[i] = NO_TERM;
    }

    for (size_t term = 0; term < ranking->count; term++) {
        const struct keyed ranked = ranking->items[term];
        const char *word = name_at(words, ranked.value);

        learner->kept_numbers[ranked.value] = (uint32_t)term;
        if (drove_names_add(&learner->vocabulary->words, word, strlen(word), error) == NO_NAME ||
            !drove_tally_append(&learner->frequencies, (struct frequency){.rows = ranked.key},
                                error)) {
            return false;
        }
    }
    return true;
}

static bool learn_words(struct learner *learner, const char *what, drove_error *error)
{
    struct names words = {0};
    struct tally tally = {0};
    struct frequency_ranking ranking = {0};
    bool done =
        drove_run_tasks(learner->cut.count, learner->settings->workers, read_part, learner, error);

    for (size_t i = 0; done && i < learner->cut.count; i++) {
        done = merge_part(&words, &tally, &learner->parts[i], error);
    }
    done = done && drove_tally_rank(&ranking, &tally, what, learner->settings, error) &&
           keep_words(learner, &words, &ranking, error);

    drove_names_free(&words);
    free(tally.items);
    free(ranking.items);
    return done;
}

/* ---- N-grams ---- */

static void renumber_words(const struct learner *learner, struct text_part *part)
{
    for (size_t i = 0; i < part->token_count; i++) {
        const uint32_t word = learner->kept_numbers[part->merged_numbers[part->tokens[i].word]];

        part->tokens[i] = (struct token){.word = word, .term = word};
    }
}

static bool list_ngrams(void *context, size_t index, struct pair_bins *bins, drove_error *error)
{
    const struct learner *learner = context;
    struct text_part *part = &learner->parts[index];
    const size_t length = learner->length;

    if (length == 2) {
        renumber_words(learner, part);
    }
    for (size_t i = 0; i < part->rows.count; i++) {
        for (size_t at = i > 0 ? part->ends[i - 1] : 0; at + length <= part->ends[i]; at++) {
            struct token *first = &part->tokens[at];

            if (length > 2) {
                first->term = longer_term(learner->vocabulary, first->term, first[length - 2].word);
            }

            const struct pair ngram = {first->term, first[length - 1].word};

            if (ngram.first != NO_TERM && ngram.second != NO_TERM &&
                !drove_bin_pair(bins, ngram, part->rows.first + i, error)) {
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

    for (size_t i = 0; i < learner->cut.count; i++) {
        search.most_occurrences += learner->parts[i].token_count;
    }
    return drove_find_frequent_pairs(&learner->vocabulary->ngrams, &learner->frequencies, &search,
                                     learner->settings, error);
}

/* ---- Both ---- */

static bool learn_terms(struct learner *learner, drove_error *error)
{
    const char *column = learner->cut.schema->columns[learner->vocabulary->column].name;
    char what[128];

    snprintf(what, sizeof what, "words in the column \"%.60s\"", column);
    if (!learn_words(learner, what, error)) {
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

bool drove_vocabulary_learn(struct schema *schema, size_t text, const struct rows *plain,
                            const struct feature_settings *settings, drove_error *error)
{
    /* A usual word and the space after it take a little less room than their token. */
    const double token_bytes = 2.0 * (double)text_bytes_before(&plain->texts, plain->texts.count);
    struct learner learner = {
        .settings = settings,
        .cut = drove_parts_of(schema, plain, settings, settings->workers),
        .text = text,
        .vocabulary = &schema->derived.vocabularies[text],
    };

    learner.parts = drove_allocate(learner.cut.count, sizeof *learner.parts, error);

    const bool done = learner.parts != NULL &&
                      drove_memory_require(token_bytes, "counting the words", error) &&
                      learn_terms(&learner, error) && find_inverse_frequencies(&learner, error);

    for (size_t i = 0; learner.parts != NULL && i < learner.cut.count; i++) {
        struct text_part *part = &learner.parts[i];

        free(part->ends);
        free(part->tokens);
        drove_names_free(&part->words);
        free(part->tally.items);
        free(part->merged_numbers);
    }
    free(learner.parts);
    free(learner.frequencies.items);
    free(learner.kept_numbers);
    return done;
}
