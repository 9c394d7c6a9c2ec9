#include "formats/safetensors/derived_json.h"

#include "base/memory.h"

#include <string.h>

#define CROSSES_TENSOR "schema.crosses"
#define CROSSED_TENSOR "schema.crossed"

/* Those of one text column, as in "schema.text.2.words". */
struct tensor_names {
    char words[TENSOR_NAME_BYTES];
    char ngrams[TENSOR_NAME_BYTES];
    char inverse_frequencies[TENSOR_NAME_BYTES];
};

static struct tensor_names names_for(size_t column)
{
    struct tensor_names names;

    snprintf(names.words, TENSOR_NAME_BYTES, "schema.text.%zu.words", column);
    snprintf(names.ngrams, TENSOR_NAME_BYTES, "schema.text.%zu.ngrams", column);
    snprintf(names.inverse_frequencies, TENSOR_NAME_BYTES, "schema.text.%zu.idf", column);
    return names;
}

/* ---- Writing ---- */

static void draft_pairs(struct draft *draft, const char *name, const struct pairs *pairs)
{
    if (pairs->count > 0) {
        drove_draft_tensor(draft, (struct tensor_form){name, ELEMENT_U32, pairs->count, 2},
                           pairs->items);
    }
}

static void draft_vocabulary(struct draft *draft, const struct vocabulary *vocabulary)
{
    const struct tensor_names names = names_for(vocabulary->column);
    const struct tensor_form words = {names.words, ELEMENT_U8, vocabulary->words.text_size, 0};
    const struct tensor_form inverses = {names.inverse_frequencies, ELEMENT_F32,
                                         term_count(vocabulary), 0};

    drove_draft_tensor(draft, words, vocabulary->words.text);
    draft_pairs(draft, names.ngrams, &vocabulary->ngrams);
    drove_draft_tensor(draft, inverses, vocabulary->inverse_frequencies);
}

void drove_draft_derived(struct draft *draft, const struct derived *derived)
{
    if (derives_features(derived)) {
        drove_draft_needs_version(draft, 2);
    }
    draft_pairs(draft, CROSSES_TENSOR, &derived->crosses);
    draft_pairs(draft, CROSSED_TENSOR, &derived->crossed);
    for (size_t i = 0; i < derived->vocabulary_count; i++) {
        draft_vocabulary(draft, &derived->vocabularies[i]);
    }
}

/* ---- Reading ---- */

/* An absent tensor is an empty set. Every number must be below `bound`. */
static bool read_pairs(struct safetensors *file, const char *name, size_t bound,
                       struct pairs *pairs)
{
    if (!drove_safetensors_has(file, name)) {
        return true;
    }

    const struct tensor_form form = {name, ELEMENT_U32, drove_safetensors_rows(file, name), 2};
    const char *bytes = drove_safetensors_take(file, form);

    for (size_t i = 0; bytes != NULL && i < form.rows; i++) {
        struct pair pair;

        memcpy(&pair, bytes + i * sizeof pair, sizeof pair);
        if (drove_pairs_add(pairs, pair, file->error) == NO_PAIR) {
            return false;
        }
        if (pairs->count == i || pair.first >= bound || pair.second >= bound) {
            return DAMAGED(file, "tensor \"%s\" has a pair twice, or one out of range", name);
        }
    }
    return bytes != NULL;
}

static bool read_crosses(struct safetensors *file, struct schema *schema)
{
    const struct pairs *crosses = &schema->derived.crosses;

    if (!read_pairs(file, CROSSES_TENSOR, schema->column_count, &schema->derived.crosses) ||
        !read_pairs(file, CROSSED_TENSOR, schema->features, &schema->derived.crossed)) {
        return false;
    }

    bool is_sound =
        crosses->count <= MAX_CROSSES && (crosses->count > 0 || schema->derived.crossed.count == 0);

    for (size_t i = 0; is_sound && i < crosses->count; i++) {
        const struct pair cross = crosses->items[i];

        is_sound = cross.first < cross.second &&
                   schema->columns[cross.first].kind == COLUMN_CATEGORY &&
                   schema->columns[cross.second].kind == COLUMN_CATEGORY;
    }
    return is_sound || DAMAGED(file, "its crosses do not match its columns");
}

static bool read_words(struct safetensors *file, const char *name, struct names *words)
{
    const size_t size = drove_safetensors_rows(file, name);
    const char *text =
        drove_safetensors_take(file, (struct tensor_form){name, ELEMENT_U8, size, 0});

    for (size_t at = 0; text != NULL && at < size;) {
        const size_t length = strnlen(text + at, size - at);
        const size_t count = words->count;

        if (drove_names_add(words, text + at, length, file->error) == NO_NAME) {
            return false;
        }
        at += length + 1;
        if (at > size || length >= WORD_BYTES || words->count == count) {
            return DAMAGED(file, "tensor \"%s\" has a word twice, or one that is too long", name);
        }
    }
    return text != NULL;
}

/* Also checks that each n-gram extends an earlier term by a word. */
static bool find_longest(const struct safetensors *file, struct vocabulary *vocabulary)
{
    const size_t words = vocabulary->words.count;
    const struct pair *ngrams = vocabulary->ngrams.items;

    vocabulary->longest = 1;
    for (size_t i = 0; i < vocabulary->ngrams.count; i++) {
        size_t length = 2;

        if (ngrams[i].first >= words + i || ngrams[i].second >= words) {
            return DAMAGED(file, "its vocabulary has an n-gram of unknown words");
        }
        for (size_t term = ngrams[i].first; term >= words; term = ngrams[term - words].first) {
            length++;
        }
        if (length > MAX_NGRAM) {
            return DAMAGED(file, "its vocabulary has an n-gram that is too long");
        }
        vocabulary->longest = larger(vocabulary->longest, length);
    }
    return true;
}

static bool read_inverse_frequencies(struct safetensors *file, const char *name,
                                     struct vocabulary *vocabulary)
{
    const size_t count = term_count(vocabulary);
    const void *stored =
        drove_safetensors_take(file, (struct tensor_form){name, ELEMENT_F32, count, 0});
    float *values =
        stored != NULL ? drove_duplicate(stored, count, sizeof *values, file->error) : NULL;

    vocabulary->inverse_frequencies = values;
    for (size_t i = 0; values != NULL && i < count; i++) {
        if (!(values[i] >= 1 && values[i] <= (float)MAX_ROWS)) {
            return DAMAGED(file, "tensor \"%s\" holds a number out of range", name);
        }
    }
    return values != NULL;
}

static bool read_vocabulary(struct safetensors *file, struct vocabulary *vocabulary)
{
    const struct tensor_names names = names_for(vocabulary->column);

    return read_words(file, names.words, &vocabulary->words) &&
           read_pairs(file, names.ngrams, UINT32_MAX, &vocabulary->ngrams) &&
           find_longest(file, vocabulary) &&
           read_inverse_frequencies(file, names.inverse_frequencies, vocabulary);
}

static bool check_crossed(const struct safetensors *file, const struct schema *schema)
{
    const struct pairs *crossed = &schema->derived.crossed;
    bool is_sound = drove_derived_count(&schema->derived) <= schema->features;

    for (size_t i = 0; is_sound && i < crossed->count; i++) {
        is_sound = crossed->items[i].first < crossed->items[i].second &&
                   crossed->items[i].second < plain_features(schema);
    }
    return is_sound || DAMAGED(file, "its crosses and words do not match its features");
}

bool drove_safetensors_derived(struct safetensors *file, struct schema *schema)
{
    bool done = read_crosses(file, schema) && drove_schema_add_vocabularies(schema, 1, file->error);

    for (size_t i = 0; done && i < schema->derived.vocabulary_count; i++) {
        done = read_vocabulary(file, &schema->derived.vocabularies[i]);
    }
    return done && check_crossed(file, schema);
}
