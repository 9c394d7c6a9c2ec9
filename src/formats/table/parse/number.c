#include "formats/table/parse/number.h"

#include "formats/io/decimal.h"

#define CURRENCIES "$|\u20AC|\u00A3|\u00A5|\u20B9|\u20BD|\u20A9|"
#define MINUS_SIGNS "-|\u2212|\u2013|"

/* These can only group thousands: three kinds of space, and the Swiss apostrophe. */
#define GROUPERS " |\u00A0|\u202F|'|\u2019|"

/* A number taken apart, with a space for each of the GROUPERS in `digits`. */
struct parts {
    bool negative;
    char digits[MAX_PLAIN_NUMBER];
    size_t length;
    struct cell exponent;
    size_t points;
    size_t commas;
    size_t spaces;
    char last_mark;
    char narrowed[MAX_PLAIN_NUMBER]; /* the cell, if it has full-width forms */
};

static unsigned char mark_of(char byte)
{
    return byte == '.' ? MARK_POINT : MARK_COMMA;
}

static size_t count_digits(const char *text, const char *end)
{
    const char *at = text;

    while (at < end && is_digit(*at)) {
        at++;
    }
    return (size_t)(at - text);
}

/* One to three digits that do not start with 0, then groups of a mark and three digits. Where
 * there are several, those before the last may have two, as in India. */
static bool is_grouped(const char *text, const char *end)
{
    size_t digits = count_digits(text, end);

    if (digits < 1 || digits > 3 || *text == '0' || text + digits == end) {
        return false;
    }

    const char grouper = text[digits];

    for (text += digits; text < end; text += 1 + digits) {
        digits = count_digits(text + 1, end);

        const bool is_lakh = digits == 2 && grouper == ',' && text + 3 < end;

        if (*text != grouper || (digits != 3 && !is_lakh)) {
            return false;
        }
    }
    return true;
}

static struct cell strip_signs(struct cell cell, bool *negative)
{
    /* A spreadsheet marks a number that it holds as text with an apostrophe. */
    if (drove_cell_strip_prefix(&cell, "'|")) {
        drove_cell_strip_suffix(&cell, "'|");
    }
    *negative = cell.length > 2 && cell.text[0] == '(' && cell.text[cell.length - 1] == ')';
    if (*negative) {
        cell = (struct cell){cell.text + 1, cell.length - 2};
    }
    drove_cell_strip_suffix(&cell, "%|" CURRENCIES);
    drove_cell_strip_prefix(&cell, CURRENCIES);
    cell = drove_cell_trim(cell);

    if (!*negative && !drove_cell_strip_prefix(&cell, "+|")) {
        *negative = drove_cell_strip_prefix(&cell, MINUS_SIGNS) ||
                    drove_cell_strip_suffix(&cell, MINUS_SIGNS);
    }
    drove_cell_strip_prefix(&cell, CURRENCIES);
    return cell;
}

static bool is_exponent(struct cell cell)
{
    if (cell.length < 2 || (cell.text[0] != 'e' && cell.text[0] != 'E')) {
        return false;
    }
    cell = cell_from(cell, 1 + ((cell.text[1] == '+') | (cell.text[1] == '-')));
    return cell.length > 0 && count_digits(cell.text, cell.text + cell.length) == cell.length;
}

/* East Asian keyboards type U+FF01 to U+FF5E for the characters from "!" to "~". */
static struct cell without_full_width(struct cell cell, char room[MAX_PLAIN_NUMBER])
{
    const unsigned char *bytes = (const unsigned char *)cell.text;
    size_t length = 0;

    if (!cell_holds(cell, '\xEF')) {
        return cell;
    }
    for (size_t i = 0; i < cell.length; i++) {
        const bool is_wide = bytes[i] == 0xEF && i + 2 < cell.length && (bytes[i + 1] | 1) == 0xBD;

        room[length++] =
            (char)(is_wide ? ' ' + (bytes[i + 1] & 1) * 64 + (bytes[i + 2] & 0x3F) : bytes[i]);
        i += is_wide ? 2 : 0;
    }
    return (struct cell){room, length};
}

static bool take_apart(struct cell cell, struct parts *parts)
{
    if (cell.length >= MAX_PLAIN_NUMBER) {
        return false;
    }
    parts->length = parts->points = parts->commas = parts->spaces = 0;
    parts->last_mark = ' ';
    cell = strip_signs(without_full_width(cell, parts->narrowed), &parts->negative);

    while (cell.length > 0) {
        char byte = cell.text[0];

        if (is_digit(byte) || byte == '.' || byte == ',') {
            cell = cell_from(cell, 1);
        } else if (drove_cell_strip_prefix(&cell, GROUPERS)) {
            byte = ' ';
        } else {
            break;
        }
        parts->digits[parts->length++] = byte;
        parts->points += byte == '.';
        parts->commas += byte == ',';
        parts->spaces += byte == ' ';
        if (!is_digit(byte)) {
            parts->last_mark = byte;
        }
    }
    parts->exponent = cell;
    return parts->length > parts->points + parts->commas + parts->spaces &&
           (cell.length == 0 || is_exponent(cell));
}

/* Finds what the marks mean, and whether they stand where a number has them. */
static bool read_marks(const struct parts *parts, struct number *number)
{
    const char *start = parts->digits;
    const char *end = start + parts->length;
    const size_t marks = parts->points + parts->commas + parts->spaces;
    const unsigned char last = mark_of(parts->last_mark);

    if (parts->last_mark == ' ') {
        return marks == 0 || is_grouped(start, end);
    }
    if ((last == MARK_POINT ? parts->points : parts->commas) > 1) {
        number->proves = last ^ (MARK_POINT | MARK_COMMA);
        return is_grouped(start, end);
    }
    if (marks == 1 && parts->exponent.length == 0 && is_grouped(start, end)) {
        number->doubtful = last;
        return true;
    }

    const char *mark = memchr(start, parts->last_mark, parts->length);

    number->proves = last;
    return (marks == 1 || is_grouped(start, mark)) && (mark + 1 < end || last == MARK_POINT);
}

static struct cell put_together(const struct parts *parts, unsigned mark, char *plain)
{
    char *out = plain;

    if (parts->negative) {
        *out++ = '-';
    }
    for (size_t i = 0; i < parts->length; i++) {
        const char byte = parts->digits[i];

        if (is_digit(byte)) {
            *out++ = byte;
        } else if (byte != ' ' && mark_of(byte) == mark) {
            *out++ = '.';
        }
    }
    out = mempcpy(out, parts->exponent.text, parts->exponent.length);
    return (struct cell){plain, (size_t)(out - plain)};
}

static bool parse_whole(struct cell cell, float *value)
{
    const char *end = cell.text + cell.length;

    return drove_parse_decimal(cell.text, end, value) == end;
}

/* The common case, which needs no copy. */
static bool read_plain(struct cell cell, struct number *number)
{
    if (!parse_whole(cell, &number->value)) {
        return false;
    }

    const char *end = cell.text + cell.length;
    const char *start = cell.text + ((cell.text[0] == '-') | (cell.text[0] == '+'));
    const char *mark = start + count_digits(start, end);

    if (mark < end && *mark == '.') {
        const bool doubtful = end - mark == 4 && is_grouped(start, end);

        number->doubtful = doubtful ? MARK_POINT : 0;
        number->proves = doubtful ? 0 : MARK_POINT;
    }
    return true;
}

bool drove_is_plain_number(struct cell cell)
{
    if (cell.length == 0) {
        return false;
    }

    const char *end = cell.text + cell.length;
    const char *start = cell.text + (cell.text[0] == '-');
    const char *at = start + count_digits(start, end);
    uint64_t unused = 0;

    if (at == start) {
        return false;
    }
    if (at < end && *at == '.') {
        at = append_digits(at + 1, end, &unused);
    }
    return at == end || is_exponent((struct cell){at, (size_t)(end - at)});
}

bool drove_number_read(struct cell cell, struct number *number)
{
    char plain[MAX_PLAIN_NUMBER];
    struct parts parts;

    *number = (struct number){0};
    if (cell.length == 0 || is_letter(cell.text[0])) {
        return false;
    }
    if (read_plain(cell, number)) {
        return true;
    }
    return take_apart(cell, &parts) && read_marks(&parts, number) &&
           parse_whole(put_together(&parts, number->proves | number->doubtful, plain),
                       &number->value);
}

struct cell drove_number_plain(struct cell cell, unsigned mark, char plain[MAX_PLAIN_NUMBER])
{
    struct parts parts;
    float value = 0;

    if (mark != MARK_COMMA && parse_whole(cell, &value)) {
        return cell;
    }
    return take_apart(cell, &parts) ? put_together(&parts, mark, plain) : cell;
}

float drove_number_value(struct cell cell, unsigned mark)
{
    char plain[MAX_PLAIN_NUMBER];
    float value = 0;

    parse_whole(drove_number_plain(cell, mark, plain), &value);
    return value;
}

double drove_number_double(struct cell cell, unsigned mark)
{
    char room[MAX_PLAIN_NUMBER];
    const struct cell plain = drove_number_plain(cell, mark, room);

    return drove_decimal_as_double(plain.text, plain.text + plain.length);
}
