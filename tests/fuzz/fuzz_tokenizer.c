/* Valid UTF-8 gives valid words within the limit, and the words of the text as utf8proc folds it in
 * one call. Anything else is refused. */
#include "features/tokenizer.h"
#include "fuzz/harness.h"

#include <utf8proc.h>

/* A longer text may be folded in pieces that part a character from its marks. */
#define ONE_PIECE_BYTES 128

#define FOLDING \
    (UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE)

/* For the caller to free; NULL if the text is not valid. */
static char *fold(const void *text, size_t length, size_t *folded_length)
{
    utf8proc_uint8_t *folded = NULL;

    *folded_length = (size_t)utf8proc_map(text, (utf8proc_ssize_t)length, &folded, FOLDING);
    return (char *)folded;
}

/* Returns how many bytes they take. */
static size_t require_sound_words(const struct tokens *tokens)
{
    size_t offset = 0;

    for (size_t i = 0; i < tokens->count; i++) {
        const struct word word = next_word(tokens, &offset);
        size_t length = 0;
        char *folded = fold(word.text, word.length, &length);

        REQUIRE(folded != NULL && word.length > 0 && word.length < WORD_BYTES);
        REQUIRE(!memchr(word.text, ' ', word.length) && !memchr(word.text, '\0', word.length));
        free(folded);
    }
    return offset;
}

static void require_words_of(const struct tokens *tokens, size_t size, const char *folded,
                             size_t length)
{
    struct tokens again = {0};
    drove_error error;
    size_t twice_length = 0;
    char *twice = fold(folded, length, &twice_length);

    /* utf8proc folds a few characters further the second time. */
    if (twice_length == length && memcmp(twice, folded, length) == 0) {
        REQUIRE(drove_tokenize(&again, folded, length, &error));
        REQUIRE(again.count == tokens->count && require_sound_words(&again) == size);
        REQUIRE(memcmp(again.bytes, tokens->bytes, size) == 0);
    }
    free(twice);
    free(again.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct tokens tokens = {0};
    drove_error error;
    size_t length = 0;
    char *folded = fold(bytes, size, &length);

    REQUIRE(drove_tokenize(&tokens, (const char *)bytes, size, &error) == (folded != NULL));
    if (folded != NULL) {
        const size_t word_bytes = require_sound_words(&tokens);

        if (size <= ONE_PIECE_BYTES && length <= ONE_PIECE_BYTES) {
            require_words_of(&tokens, word_bytes, folded, length);
        }
    }
    free(folded);
    free(tokens.bytes);
    return 0;
}
