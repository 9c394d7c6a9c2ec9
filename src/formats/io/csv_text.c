#include "formats/io/csv_text.h"

#include <stdbool.h>
#include <string.h>

static bool is_among(char byte, const char *bytes)
{
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

static bool looks_like_formula(const char *text, size_t length)
{
    size_t first = 0;

    while (first < length && text[first] == ' ') {
        first++;
    }
    return first < length && is_among(text[first], "=+-@\t\r");
}

static bool needs_quotes(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (is_among(text[i], ",;\"\t\r\n")) {
            return true;
        }
    }
    return false;
}

void drove_write_csv_text(FILE *file, const char *text, size_t length)
{
    const char *quote = needs_quotes(text, length) ? "\"" : "";

    fputs(quote, file);
    fputs(looks_like_formula(text, length) ? "'" : "", file);
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"') {
            putc_unlocked('"', file);
        }
        putc_unlocked(text[i], file);
    }
    fputs(quote, file);
}
