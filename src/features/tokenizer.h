/* From UTF-8 text to words.
 *
 * The text is folded as Unicode's NFKC_Casefold prescribes, so that letter case and the ways to
 * encode one character do not matter. A word is then a run of letters, marks and digits, with any
 * apostrophes inside it. An emoji, a currency sign, and a Chinese or Japanese character are each a
 * word alone. Everything else separates words. A word is cut off to fit in WORD_BYTES.
 *
 * Model files hold these words, so the rules are part of their format. */
#ifndef DROVE_FEATURES_TOKENIZER_H
#define DROVE_FEATURES_TOKENIZER_H

#include "data/derived/derived.h"

/* Starts as {0}, and keeps its room from one text to the next. */
struct tokens {
    size_t count;
    char *bytes; /* the words, one after another, each after a byte that holds its length;
                  * eight bytes can be read from the start of any */
    size_t capacity;
};

struct word {
    const char *text; /* not terminated */
    size_t length;
};

/* Replaces the tokens by the words of `text`. Fails on invalid UTF-8. */
bool drove_tokenize(struct tokens *tokens, const char *text, size_t length, drove_error *error);

/* Reads the word at `*offset`, which starts as 0, and moves on. */
static inline struct word next_word(const struct tokens *tokens, size_t *offset)
{
    const struct word word = {tokens->bytes + *offset + 1, (size_t)tokens->bytes[*offset]};

    *offset += 1 + word.length;
    return word;
}

#endif
