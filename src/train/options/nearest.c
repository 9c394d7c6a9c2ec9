/* "Did you mean": the name that the fewest edits separate from a mistyped word. */
#include "train/options/values.h"

#include "base/sizes.h"

#include <string.h>
#include <strings.h>

#define LONGEST_WORD 32

static bool same_letter(const char *a, const char *b)
{
    return strncasecmp(a, b, 1) == 0;
}

/* An edit inserts, deletes or replaces a letter, or swaps two neighbours. */
static size_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1]; /* between the first i and the first j */

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }

            const size_t replaced = edits[i - 1][j - 1] + !same_letter(&a[i - 1], &b[j - 1]);

            edits[i][j] = smaller(replaced, smaller(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                edits[i][j] = smaller(edits[i][j], edits[i - 2][j - 2] + 1);
            }
        }
    }
    return edits[a_length][b_length];
}

void drove_nearest_offer(struct nearest *nearest, const char *name)
{
    const size_t word_length = strlen(nearest->word);
    const size_t name_length = strlen(name);

    if (word_length > LONGEST_WORD || name_length > LONGEST_WORD) {
        return;
    }

    /* "opt" and "batch-size" are many edits from their names, and still plainly mean them. */
    const size_t shared = smaller(word_length, name_length);
    const bool same_start = shared >= 3 && strncasecmp(nearest->word, name, shared) == 0;
    const size_t distance = count_edits(nearest->word, word_length, name, name_length);
    const bool close = same_start || distance <= larger(word_length / 3, 1);

    if (close && (nearest->name == NULL || distance < nearest->distance)) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

bool drove_refuse_unknown(const struct nearest *nearest, const char *what, const char *prefix,
                          drove_error *error)
{
    if (nearest->name == NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "unknown %s '%s%s'", what, prefix, nearest->word);
    }
    return FAIL(error, DROVE_BAD_OPTION, "unknown %s '%s%s'; did you mean %s%s?", what, prefix,
                nearest->word, prefix, nearest->name);
}
