/* Decimal numbers in text, whatever the locale. */
#ifndef DROVE_FORMATS_DECIMAL_H
#define DROVE_FORMATS_DECIMAL_H

/* Reads [sign] digits [. digits] [e [sign] digits] from the start of [text, end), rounding as
 * strtof does, and returns where it stopped; NULL if no number starts there. Too large a number
 * gives infinity. The words nan and inf, hexadecimal and leading blanks are not numbers. */
const char *drove_parse_decimal(const char *text, const char *end, float *value);

#endif
