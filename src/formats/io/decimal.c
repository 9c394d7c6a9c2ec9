/* A number is estimated in double precision, as its digits times a power of ten. That is off by a
 * few units in the 53rd bit, so it rounds to the right float unless it lies that close to the
 * midpoint of two floats. Those numbers, about one in thirty million, go to strtof. */
#include "formats/io/decimal.h"

#include "base/sizes.h"
#include "formats/io/digits.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#define LEAST_POWER (-48)
#define GREATEST_EXACT_POWER 22

static const double powers_of_ten[] = {
    1e-48, 1e-47, 1e-46, 1e-45, 1e-44, 1e-43, 1e-42, 1e-41, 1e-40, 1e-39, 1e-38, 1e-37,
    1e-36, 1e-35, 1e-34, 1e-33, 1e-32, 1e-31, 1e-30, 1e-29, 1e-28, 1e-27, 1e-26, 1e-25,
    1e-24, 1e-23, 1e-22, 1e-21, 1e-20, 1e-19, 1e-18, 1e-17, 1e-16, 1e-15, 1e-14, 1e-13,
    1e-12, 1e-11, 1e-10, 1e-9,  1e-8,  1e-7,  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,  1e-1,
    1e0,   1e1,   1e2,   1e3,   1e4,   1e5,   1e6,   1e7,   1e8,   1e9,   1e10,  1e11,
    1e12,  1e13,  1e14,  1e15,  1e16,  1e17,  1e18,  1e19,  1e20,  1e21,  1e22,  1e23,
    1e24,  1e25,  1e26,  1e27,  1e28,  1e29,  1e30,
};

/* Far past any float, and past the number of digits that any text can offset it with. */
#define EXPONENT_CAP 1000000000000000L

#define EXTRA_BITS (DBL_MANT_DIG - FLT_MANT_DIG)
#define ESTIMATE_ERROR 8

static const char *skip_sign(const char *text, const char *end, bool *negative)
{
    const int first = text < end ? (unsigned char)*text : 0;

    /* Signs come at random, so this has no branch on them. */
    *negative = first == '-';
    return text + ((first == '-') | (first == '+'));
}

static inline float with_sign(float size, bool negative)
{
    uint32_t bits = 0;

    memcpy(&bits, &size, sizeof bits);
    bits |= (uint32_t)negative << 31;
    memcpy(&size, &bits, sizeof size);
    return size;
}

/* Adds the exponent that starts at `text`, if one does. */
static inline const char *add_exponent(const char *text, const char *end, long *exponent)
{
    bool negative = false;
    long size = 0;

    if (text == end || (*text != 'e' && *text != 'E')) {
        return text;
    }

    const char *digits = skip_sign(text + 1, end, &negative);
    const char *at = digits;

    for (; at < end && is_digit(*at); at++) {
        size = size < EXPONENT_CAP ? size * 10 + (*at - '0') : size;
    }
    *exponent += negative ? -size : size;
    return at > digits ? at : text;
}

void drove_split_decimal(const char *text, const char *end, struct decimal *decimal)
{
    bool after_point = false;
    bool cut_short = false;

    *decimal = (struct decimal){0};
    text = skip_sign(text, end, &decimal->negative);
    for (; text < end && (is_digit(*text) || *text == '.'); text++) {
        if (*text == '.') {
            after_point = true;
            continue;
        }
        decimal->exponent -= after_point;
        if (decimal->count == MAX_SIGNIFICANT_DIGITS) {
            cut_short |= *text != '0';
            decimal->exponent++;
        } else if (decimal->count > 0 || *text != '0') {
            decimal->digits[decimal->count++] = *text;
        }
    }
    add_exponent(text, end, &decimal->exponent);

    if (cut_short) {
        decimal->digits[decimal->count++] = '1';
        decimal->exponent--;
    }
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == '0') {
        decimal->digits[--decimal->count] = '\0';
        decimal->exponent++;
    }
}

/* Sets `*size` to digits x 10^exponent, or returns false if the estimate cannot decide it. */
static inline bool estimate(uint64_t digits, long exponent, float *size)
{
    const size_t power = (size_t)(exponent - LEAST_POWER);
    uint64_t bits = 0;

    if (power >= COUNT_OF(powers_of_ten)) {
        return false;
    }

    const double product = (double)digits * powers_of_ten[power];

    memcpy(&bits, &product, sizeof bits);

    const uint64_t midpoint = (uint64_t)1 << (EXTRA_BITS - 1);
    const uint64_t extra = bits % (2 * midpoint);
    const bool near_midpoint = extra - (midpoint - ESTIMATE_ERROR) <= (uint64_t)2 * ESTIMATE_ERROR;

    if (near_midpoint || product > FLT_MAX || (product < FLT_MIN && digits != 0)) {
        return false;
    }
    *size = (float)product;
    return true;
}

/* For numbers with many digits, and those that the estimate left open. */
__attribute__((noinline)) static float size_with_care(const char *text, const char *end)
{
    struct decimal decimal;
    char plain[sizeof decimal.digits + 32];
    uint64_t leading = 0;
    float size = 0;

    drove_split_decimal(text, end, &decimal);

    const size_t used = smaller(decimal.count, MAX_EXACT_DIGITS);

    append_digits(decimal.digits, decimal.digits + used, &leading);
    if (estimate(leading, decimal.exponent + (long)(decimal.count - used), &size)) {
        return size;
    }

    /* Without a decimal point, the text means the same in every locale. */
    snprintf(plain, sizeof plain, "0%se%ld", decimal.digits, decimal.exponent);
    return strtof(plain, NULL);
}

const char *drove_parse_decimal(const char *text, const char *end, float *value)
{
    bool negative = false;
    uint64_t digits = 0;
    long exponent = 0;
    float size = 0;

    const char *whole = skip_sign(text, end, &negative);
    const char *at = whole;

    /* The whole part is mostly one digit, which this loop reads soonest. */
    for (; at < end && is_digit(*at); at++) {
        digits = digits * 10 + (uint64_t)(*at - '0');
    }

    long digit_count = at - whole;

    if (at < end && *at == '.') {
        const char *fraction = at + 1;

        at = append_digits(fraction, end, &digits);
        exponent = fraction - at;
        digit_count -= exponent;
    }
    if (digit_count == 0) {
        return NULL;
    }
    at = add_exponent(at, end, &exponent);

    if (digit_count > MAX_EXACT_DIGITS || !estimate(digits, exponent, &size)) {
        size = size_with_care(whole, at);
    }
    *value = with_sign(size, negative);
    return at;
}

double drove_decimal_as_double(const char *text, const char *end)
{
    struct decimal decimal;
    char plain[sizeof decimal.digits + 32];
    uint64_t digits = 0;
    double size = 0;

    drove_split_decimal(text, end, &decimal);
    if (decimal.count <= DBL_DIG && labs(decimal.exponent) <= GREATEST_EXACT_POWER) {
        const double power = powers_of_ten[labs(decimal.exponent) - LEAST_POWER];

        append_digits(decimal.digits, decimal.digits + decimal.count, &digits);
        size = decimal.exponent < 0 ? (double)digits / power : (double)digits * power;
    } else {
        snprintf(plain, sizeof plain, "0%se%ld", decimal.digits, decimal.exponent);
        size = strtod(plain, NULL);
    }
    return decimal.negative ? -size : size;
}
