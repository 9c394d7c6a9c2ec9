/* Learning the words of a text column. Each worker reads a part of the rows and numbers its words
 * as they come. The parts' lists are merged in order, which numbers the words as one reader would
 * have.
 */
#ifndef DROVE_FEATURES_WORDS_H
#define DROVE_FEATURES_WORDS_H

#include "features/parts.h"
#include "features/tally.h"
#include "features/terms.h"

/* A column's texts, by the numbers of their words. */
struct corpus {
    struct numbered_text *texts; /* one a row */
    uint32_t **blocks;           /* where the numbers lie: one a part */
    size_t block_count;
};

/* Fills the words of the schema's vocabulary number `text`, and their frequencies. `what` names
 * them in messages. Free the corpus also after a failure. */
bool drove_words_learn(struct corpus *corpus, struct tally *frequencies, const struct parts *parts,
                       size_t text, const char *what, const struct feature_settings *settings,
                       drove_error *error);

void drove_corpus_free(struct corpus *corpus);

#endif
