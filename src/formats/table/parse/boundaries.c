/* Where records end, found far sooner than by cutting them into cells. It follows records.c: a
 * record goes on in the next line only if a quoted cell is open, and no quote is astray. */
#include "formats/table/parse/records.h"

#include "formats/io/text.h"

static bool separates(char byte, char separator)
{
    return byte == separator || (separator == SEPARATOR_BLANKS && is_blank(byte));
}

static bool opens_cell(struct cell line, const char *quote, char separator)
{
    while (quote > line.text && quote[-1] == ' ' && separator != SEPARATOR_BLANKS) {
        quote--;
    }
    return quote == line.text || separates(quote[-1], separator);
}

static bool closes_cell(const char *quote, const char *end, char separator)
{
    do {
        quote++;
    } while (quote < end && *quote == ' ' && separator != SEPARATOR_BLANKS);

    return quote == end || separates(*quote, separator);
}

static bool ends_in_quotes(struct cell line, char separator, bool is_open)
{
    const bool is_comment = !is_open && line.text[strspn(line.text, " ")] == '#';
    const char *end = line.text + line.length;
    const char *quote = memchr(line.text, '"', line.length);

    while (quote != NULL) {
        if (is_open && quote[1] == '"') {
            quote++;
        } else if (is_open ? closes_cell(quote, end, separator)
                           : opens_cell(line, quote, separator)) {
            is_open = !is_open;
        } else {
            return false;
        }
        quote = memchr(quote + 1, '"', (size_t)(end - quote) - 1);
    }
    return is_open && !is_comment;
}

size_t drove_whole_records(struct cell text, char separator, bool continues)
{
    const char *end = text.text + text.length;
    bool is_open = continues;
    size_t whole = 0;

    if (separator == SEPARATOR_COLONS || !cell_holds(text, '"')) {
        return continues ? 0 : text.length;
    }
    for (const char *at = text.text; at < end;) {
        const struct cell line = {at, strcspn(at, "\r\n")};

        is_open = ends_in_quotes(line, separator, is_open);
        at = next_line(at + line.length, end);
        whole = is_open ? whole : (size_t)(at - text.text);
    }
    return whole;
}
