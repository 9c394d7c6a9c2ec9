#include "formats/table/parse/content.h"

#include <math.h>

#define MISSING "na|n/a|?|nan|null|-nan|n.a.|<na>|nat|\\n|(null)|"
#define SPREADSHEET_ERRORS "#n/a|#na|#nv|#div/0!|#value!|#ref!|#num!|#name?|#null!|"
#define PLACEHOLDERS "none|nil|-|--|.|..|\u2013|\u2014|"
#define INFINITIES "inf|+inf|-inf|infinity|+infinity|-infinity|\u221E|-\u221E|"

#define MONTHS                                                                                \
    "jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec|january|february|march|april|june|" \
    "july|august|september|october|november|december|"
#define DATE_FILLERS                                                                  \
    "t|z|am|pm|utc|gmt|st|nd|rd|th|of|at|mon|tue|wed|thu|fri|sat|sun|monday|tuesday|" \
    "wednesday|thursday|friday|saturday|sunday|"

#define LONGEST_SPECIAL_WORD 9
#define LONGEST_DATE 48

/* A date's outline has '9' for each digit, 'M' for the name of a month, and '-' for each of the
 * separators "-/.". These are the outlines that a date or a time may start with. */
#define DATE_OUTLINES \
    "9999-99-9|9999-9-9|99-99-99|9-99-99|99-9-99|9-9-99|99:99|9:99|99999999 9999|9999\u5E74|"
#define MONTH_OUTLINES "9999-99|99-9999|"

bool drove_is_missing(struct cell cell)
{
    if (cell.length == 0 || cell.length > LONGEST_SPECIAL_WORD || is_digit(cell.text[0])) {
        return cell.length == 0;
    }
    return drove_cell_is_one_of(cell, cell.text[0] == '#' ? SPREADSHEET_ERRORS : MISSING);
}

static bool has_digit(struct cell cell)
{
    for (size_t i = 0; i < cell.length; i++) {
        if (is_digit(cell.text[i])) {
            return true;
        }
    }
    return false;
}

static struct cell leading_letters(struct cell cell)
{
    size_t length = 0;

    while (length < cell.length && is_letter(cell.text[length])) {
        length++;
    }
    return (struct cell){cell.text, length};
}

/* Fails at a word that no date has. Once there is a time, any word may be its zone. */
static bool draw_outline(struct cell cell, char *room, struct cell *outline)
{
    *outline = (struct cell){room, 0};
    while (cell.length > 0) {
        const struct cell word = leading_letters(cell);
        char symbol = cell.text[0];

        if (word.length == 0) {
            symbol = (char)(is_digit(symbol) ? '9' : symbol == '/' || symbol == '.' ? '-' : symbol);
        } else if (drove_cell_is_one_of(word, MONTHS)) {
            symbol = 'M';
        } else if (drove_cell_is_one_of(word, DATE_FILLERS) || cell_holds(*outline, ':')) {
            symbol = ' ';
        } else {
            return false;
        }
        room[outline->length++] = symbol;
        cell = cell_from(cell, larger(word.length, 1));
    }
    *outline = drove_cell_trim(*outline);
    return true;
}

static bool is_date(struct cell cell)
{
    char room[LONGEST_DATE];
    struct cell outline;

    if (cell.length > LONGEST_DATE || !draw_outline(cell, room, &outline)) {
        return false;
    }
    return cell_holds(outline, 'M') || drove_cell_is_one_of(outline, MONTH_OUTLINES) ||
           drove_cell_strip_prefix(&outline, DATE_OUTLINES);
}

static bool has_decimal_point(struct cell cell)
{
    for (size_t i = 1; i + 1 < cell.length; i++) {
        if (cell.text[i] == '.' && is_digit(cell.text[i - 1]) && is_digit(cell.text[i + 1])) {
            return true;
        }
    }
    return false;
}

static bool is_measure(struct cell cell)
{
    struct cell figure = cell;
    struct number number;

    while (figure.length > 0 && !is_digit(figure.text[figure.length - 1])) {
        figure.length--;
    }
    return drove_number_read(figure, &number) || has_decimal_point(cell);
}

static enum content content_of_short_word(struct cell cell, struct number *number)
{
    if (drove_is_missing(cell)) {
        return CONTENT_MISSING;
    }
    if (drove_cell_is_one_of(cell, PLACEHOLDERS)) {
        return CONTENT_PLACEHOLDER;
    }
    if (drove_cell_is_one_of(cell, "true|false|")) {
        number->value = cell.length == strlen("true") ? 1 : 0;
        return CONTENT_BOOLEAN;
    }
    if (drove_cell_is_one_of(cell, INFINITIES)) {
        number->value = INFINITY;
        return CONTENT_NUMBER;
    }
    return CONTENT_WORD;
}

enum content drove_content_of(struct cell cell, struct number *number)
{
    if (drove_number_read(cell, number)) {
        return CONTENT_NUMBER;
    }
    *number = (struct number){0};
    if (!has_digit(cell)) {
        return cell.length <= LONGEST_SPECIAL_WORD ? content_of_short_word(cell, number)
                                                   : CONTENT_WORD;
    }
    if (drove_is_missing(cell)) {
        return CONTENT_MISSING;
    }
    if (is_date(cell)) {
        return CONTENT_DATE;
    }
    return is_measure(cell) ? CONTENT_MEASURE : CONTENT_WORD;
}
