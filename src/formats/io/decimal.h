/* Decimal numbers in text, whatever the locale. */
#ifndef DROVE_FORMATS_IO_DECIMAL_H
#define DROVE_FORMATS_IO_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>

/* Reads [sign] digits [. digits] [e [sign] digits] from the start of [text, end), rounding as
 * strtof does, and returns where it stopped; NULL if no number starts there. Too large a number
 * gives infinity. The words nan and inf, hexadecimal and leading blanks are not numbers. */
const char *drove_parse_decimal(const char *text, const char *end, float *value);

/* [text, end) is all that drove_parse_decimal has read. It is slower, and rounds as strtod does. */
double drove_decimal_as_double(const char *text, const char *end);

/* More than the 113 digits that can decide how a float is rounded. */
#define MAX_SIGNIFICANT_DIGITS 120

/* A number as written: digits x 10^exponent, with no zero at either end of the digits. Zero has
 * none. A last digit 1 stands for whatever did not fit. */
struct decimal {
    bool negative;
    char digits[MAX_SIGNIFICANT_DIGITS + 2];
    size_t count;
    long exponent;
};

/* [text, end) is all that drove_parse_decimal has read. */
void drove_split_decimal(const char *text, const char *end, struct decimal *decimal);

#endif
