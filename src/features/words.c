#include "features/words.h"

#include "base/memory.h"
#include "machine/memory_limit.h"
#include "machine/tasks.h"

#include <string.h>

#define CACHED_WORDS ((size_t)1 << 14)

/* Most words fit in a machine word, and most of those were met a moment ago. */
struct cached_word {
    uint64_t bytes;
    uint32_t number;
};

/* Until the merge, its words have numbers of its own. */
struct text_part {
    struct names words;
    struct tally tally;
    struct cached_word *cache; /* [CACHED_WORDS] */

    uint32_t *numbers; /* of every word of every text */
    size_t count;
    size_t capacity;

    uint32_t *merged_numbers; /* one for each of `words` */
};

struct learner {
    const struct parts *cut;
    size_t text;
    struct text_part *parts;
    struct corpus *corpus;
    uint32_t *kept_numbers; /* for each merged word: its term, or NO_TERM */
};

static uint32_t number_word(struct text_part *part, struct word word, drove_error *error)
{
    uint64_t bytes = 0;

    if (word.length > sizeof bytes) {
        return drove_names_add(&part->words, word.text, word.length, error);
    }
    memcpy(&bytes, word.text, sizeof bytes);
    bytes <<= 8 * (sizeof bytes - word.length); /* little-endian, so this drops what follows */

    struct cached_word *cached = &part->cache[mix_bits(bytes) % CACHED_WORDS];

    if (cached->bytes != bytes) {
        *cached = (struct cached_word){
            bytes, drove_names_add(&part->words, word.text, word.length, error)};
    }
    return cached->number;
}

static bool add_words(struct text_part *part, const struct tokens *tokens, size_t row,
                      drove_error *error)
{
    if (!drove_reserve(&part->numbers, &part->capacity, part->count + tokens->count + 1,
                       sizeof *part->numbers, error)) {
        return false;
    }
    for (size_t i = 0, offset = 0; i < tokens->count; i++) {
        const uint32_t number = number_word(part, next_word(tokens, &offset), error);

        if (number == NO_NAME || !tally_note(&part->tally, number, (uint32_t)row, error)) {
            return false;
        }
        part->numbers[part->count++] = number;
    }
    return true;
}

static bool read_part(void *context, size_t index, drove_error *error)
{
    const struct learner *learner = context;
    const struct texts *texts = &learner->cut->plain->texts;
    const size_t texts_in_row = learner->cut->schema->derived.vocabulary_count;
    const struct range rows = drove_part_rows(learner->cut, index);
    struct text_part part = {.cache = drove_allocate(CACHED_WORDS, sizeof *part.cache, error)};
    struct tokens tokens = {0};
    bool done = part.cache != NULL;

    for (size_t row = rows.first; done && row < rows.first + rows.count; row++) {
        const struct range text = text_at(texts, row * texts_in_row + learner->text);

        done = drove_tokenize(&tokens, texts->bytes + text.first, text.count, error) &&
               add_words(&part, &tokens, row, error);
        learner->corpus->texts[row].count = tokens.count;
    }
    free(tokens.bytes);
    free(part.cache);
    learner->parts[index] = part;
    learner->corpus->blocks[index] = part.numbers;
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
            (number >= tally->count && !drove_tally_append(tally, (struct frequency){0}, error))) {
            return false;
        }
        tally->items[number].rows += part->tally.items[i].rows;
        part->merged_numbers[i] = number;
    }
    drove_names_free(&part->words);
    return part->merged_numbers != NULL;
}

static bool keep_words(struct learner *learner, struct tally *frequencies,
                       const struct names *words, const struct frequency_ranking *ranking,
                       drove_error *error)
{
    struct names *kept = &learner->cut->schema->derived.vocabularies[learner->text].words;

    learner->kept_numbers = drove_allocate(words->count, sizeof(uint32_t), error);
    if (learner->kept_numbers == NULL) {
        return false;
    }
    for (size_t i = 0; i < words->count; i++) {
        learner->kept_numbers[i] = NO_TERM;
    }

    for (size_t term = 0; term < smaller(ranking->count, words->count); term++) {
        const struct keyed ranked = ranking->items[term];
        const char *word = name_at(words, ranked.value);

        learner->kept_numbers[ranked.value] = (uint32_t)term;
        if (drove_names_add(kept, word, strlen(word), error) == NO_NAME ||
            !drove_tally_append(frequencies, (struct frequency){.rows = ranked.key}, error)) {
            return false;
        }
    }
    return true;
}

static bool choose_words(struct learner *learner, struct tally *frequencies, const char *what,
                         const struct feature_settings *settings, drove_error *error)
{
    struct names words = {0};
    struct tally tally = {0};
    struct frequency_ranking ranking = {0};
    bool done = true;

    for (size_t i = 0; done && i < learner->cut->count; i++) {
        done = merge_part(&words, &tally, &learner->parts[i], error);
    }
    done = done && drove_tally_rank(&ranking, &tally, what, settings, error) &&
           keep_words(learner, frequencies, &words, &ranking, error);

    drove_names_free(&words);
    free(tally.items);
    free(ranking.items);
    return done;
}

static bool renumber_part(void *context, size_t index, drove_error *error)
{
    const struct learner *learner = context;
    const struct text_part *part = &learner->parts[index];
    const struct range rows = drove_part_rows(learner->cut, index);
    const uint32_t *next = part->numbers;

    (void)error;
    for (size_t i = 0; i < part->count; i++) {
        part->numbers[i] = learner->kept_numbers[part->merged_numbers[part->numbers[i]]];
    }
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        learner->corpus->texts[row].words = next;
        next += learner->corpus->texts[row].count;
    }
    return true;
}

bool drove_words_learn(struct corpus *corpus, struct tally *frequencies, const struct parts *parts,
                       size_t text, const char *what, const struct feature_settings *settings,
                       drove_error *error)
{
    /* A usual word takes about as much room as its number. */
    const size_t bytes = text_bytes_before(&parts->plain->texts, parts->plain->texts.count);
    struct learner learner = {.cut = parts, .text = text, .corpus = corpus};

    learner.parts = drove_allocate(parts->count, sizeof *learner.parts, error);
    corpus->texts = drove_allocate(parts->plain->count, sizeof *corpus->texts, error);
    corpus->blocks = drove_allocate(parts->count, sizeof *corpus->blocks, error);
    corpus->block_count = corpus->blocks != NULL ? parts->count : 0;

    const bool done =
        learner.parts != NULL && corpus->texts != NULL && corpus->blocks != NULL &&
        drove_memory_require((double)bytes, "counting the words", error) &&
        drove_run_tasks(parts->count, settings->workers, read_part, &learner, error) &&
        choose_words(&learner, frequencies, what, settings, error) &&
        drove_run_tasks(parts->count, settings->workers, renumber_part, &learner, error);

    for (size_t i = 0; learner.parts != NULL && i < parts->count; i++) {
        drove_names_free(&learner.parts[i].words);
        free(learner.parts[i].tally.items);
        free(learner.parts[i].merged_numbers);
    }
    free(learner.parts);
    free(learner.kept_numbers);
    return done;
}

void drove_corpus_free(struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->block_count; i++) {
        free(corpus->blocks[i]);
    }
    free(corpus->blocks);
    free(corpus->texts);
    *corpus = (struct corpus){0};
}
