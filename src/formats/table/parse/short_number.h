/* The spelling of nearly every number in a large table, read without a call: an optional minus, up
 * to seven digits, and perhaps a point with up to eight more.
 *
 * Such a number is n / 10^8 for an n that a double holds. It is either the midpoint of two floats
 * or further from one than the division can err, so it rounds as strtof would. */
#ifndef DROVE_FORMATS_TABLE_PARSE_SHORT_NUMBER_H
#define DROVE_FORMATS_TABLE_PARSE_SHORT_NUMBER_H

#include "formats/table/parse/cell.h"

#define MOST_WHOLE_DIGITS 7
#define MOST_DECIMALS 8

struct short_number {
    bool is_negative;
    uint64_t whole;
    size_t decimals;   /* 0 without a point */
    uint64_t fraction; /* a digit's value in each byte, the first in the lowest */
};

/* The cell's last 1 to 8 bytes, as load_digits gives them, and then zeros. */
static inline uint64_t load_last_digits(struct cell cell, size_t count)
{
    const char *end = cell.text + cell.length;
    uint64_t digits = 0;

    if (cell.length >= sizeof digits) {
        return load_digits(end - sizeof digits) >> 8 * (sizeof digits - count);
    }
    for (size_t i = 0; i < count; i++) {
        digits = digits << 8 | (uint8_t)(*--end ^ '0');
    }
    return digits;
}

static inline bool split_short_number(struct cell cell, struct short_number *number)
{
    if (cell.length == 0) {
        return false;
    }
    *number = (struct short_number){.is_negative = cell.text[0] == '-'};

    const size_t first = number->is_negative;
    size_t at = first;

    for (; at < cell.length && is_digit(cell.text[at]); at++) {
        number->whole = number->whole * 10 + (uint64_t)(cell.text[at] - '0');
    }
    if (at == first || at - first > MOST_WHOLE_DIGITS) {
        return false;
    }
    if (at == cell.length) {
        return true;
    }

    number->decimals = cell.length - at - 1;
    if (cell.text[at] != '.' || number->decimals == 0 || number->decimals > MOST_DECIMALS) {
        return false;
    }
    number->fraction = load_last_digits(cell, number->decimals);
    return mark_others(number->fraction) == 0;
}

/* Signs come at random, so this has no branch on them. */
static inline float short_number_value(const struct short_number *number)
{
    static const double divisors[] = {1e8, -1e8};
    const uint64_t units = number->whole * 100000000 + value_of_eight_digits(number->fraction);

    return (float)((double)(int64_t)units / divisors[number->is_negative]);
}

/* As in "1.234", where the point may group thousands. */
static inline bool may_be_grouped(const struct short_number *number)
{
    return number->decimals == 3 && number->whole != 0;
}

#endif
