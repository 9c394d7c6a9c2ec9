#include "features/tokenizer.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With a bar after each word. Valid until the next call. */
static const char *words_of(const char *text)
{
    static char joined[8192];
    struct tokens tokens = {0};
    drove_error error;
    char *end = joined;

    *end = '\0';
    assert_succeeds(drove_tokenize(&tokens, text, strlen(text), &error), error);
    for (size_t i = 0, offset = 0; i < tokens.count; i++) {
        const struct word word = next_word(&tokens, &offset);

        end += sprintf(end, "%.*s|", (int)word.length, word.text);
    }
    free(tokens.bytes);
    return joined;
}

static const char *const examples[][2] = {
    {"", ""},
    {" ,.-- ", ""},
    {"Free entry, in 2 WEEKS!", "free|entry|in|2|weeks|"},
    {"a_b\tc\nd@e[f`g{h", "a|b|c|d|e|f|g|h|"},
    {"Don't 'quote' dogs' don\u2019t", "don't|quote|dogs|don't|"},
    {"win \u00A35 or $5", "win|\u00A3|5|or|$|5|"},
    {"CAF\u00C9 cafe\u0301", "caf\u00E9|caf\u00E9|"},
    {"Stra\u00DFe STRASSE", "strasse|strasse|"},
    {"\uFF21\uFF22 \uFB01n soft\u00ADware a\u00A0b", "ab|fin|software|a|b|"},
    {"\u041C\u0418\u0420\u2014\u043C\u0438\u0440", "\u043C\u0438\u0440|\u043C\u0438\u0440|"},
    {"\u6211\u7231NY\u3002\u304B\u3099", "\u6211|\u7231|ny|\u304C|"},
    {"\uD55C\uAD6D \u1112\u1161\u11AB", "\uD55C\uAD6D|\uD55C|"},
    {"\u0939\u093F\u0928\u094D\u0926\u0940", "\u0939\u093F\u0928\u094D\u0926\u0940|"},
    {"ok\U0001F600\u2764\uFE0F", "ok|\U0001F600|\u2764|"},
};

START_TEST(words_follow_the_stated_rules)
{
    ck_assert_str_eq(words_of(examples[_i][0]), examples[_i][1]);
}
END_TEST

static void repeat(char *text, const char *piece, size_t times)
{
    for (size_t i = 0; i < times; i++) {
        text = stpcpy(text, piece);
    }
}

START_TEST(a_long_word_is_cut_between_characters)
{
    char text[1024];
    char expected[WORD_BYTES + 2];

    repeat(text, "\u00C9", 400);
    repeat(expected, "\u00E9", (WORD_BYTES - 1) / 2);
    repeat(expected + strlen(expected), "|", 1);
    ck_assert_str_eq(words_of(text), expected);
}
END_TEST

START_TEST(a_mark_stays_with_its_letter_wherever_a_piece_ends)
{
    char text[2048];
    char expected[2048];

    repeat(text, "\u3002", (size_t)_i + 1);
    repeat(text + strlen(text), "\u304B\u3099", 200);
    repeat(expected, "\u304C|", 200);
    ck_assert_str_eq(words_of(text), expected);
}
END_TEST

START_TEST(invalid_text_is_refused)
{
    struct tokens tokens = {0};
    drove_error error;

    ck_assert(!drove_tokenize(&tokens, "caf\xE9", 4, &error));
    assert_contains(error.message, "UTF-8");
    free(tokens.bytes);
}
END_TEST

TCase *tokenizer_tests(void)
{
    TCase *tests = tcase_create("tokenizer");

    tcase_add_loop_test(tests, words_follow_the_stated_rules, 0, COUNT_OF(examples));
    tcase_add_test(tests, a_long_word_is_cut_between_characters);
    tcase_add_loop_test(tests, a_mark_stays_with_its_letter_wherever_a_piece_ends, 0, 2);
    tcase_add_test(tests, invalid_text_is_refused);
    return tests;
}
