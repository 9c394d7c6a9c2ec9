/* Reading a run of digits eight at a time. A loop over single digits mispredicts its last branch
 * in nearly every number, which costs more than all of this arithmetic. */
#ifndef DROVE_FORMATS_IO_DIGITS_H
#define DROVE_FORMATS_IO_DIGITS_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(byte) (0x0101010101010101U * (uint64_t)(byte))

/* Any run of this many digits fits in 64 bits. */
#define MAX_EXACT_DIGITS 19

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The bytes hold 0 to 9, the lowest byte the leading digit. Neighbours are joined into numbers of
 * two digits, then four, then eight. */
static inline uint64_t value_of_eight_digits(uint64_t digits)
{
    const uint64_t twos = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFU;
    const uint64_t fours = (twos * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFU;

    return fours * ((uint64_t)10000 << 32 | 1) >> 32;
}

/* The next eight bytes, the first in the lowest, with each digit replaced by its value. */
static inline uint64_t load_digits(const char *text)
{
    uint64_t bytes = 0;

    memcpy(&bytes, text, sizeof bytes);
    return le64toh(bytes) ^ EACH_BYTE('0');
}

/* The same for 4 to 7 bytes, by two loads that overlap. The bytes after them are no digits. */
static inline uint64_t load_few_digits(const char *text, size_t length)
{
    uint32_t first = 0;
    uint32_t last = 0;

    memcpy(&first, text, sizeof first);
    memcpy(&last, text + length - sizeof last, sizeof last);
    return (le32toh(first) | (uint64_t)le32toh(last) << 8 * (length - sizeof last)) ^
           EACH_BYTE('0');
}

/* The lowest bit that is set is the top one of the first byte that is no digit: adding 0x76 sets
 * it in a byte that is 10 or more. */
static inline uint64_t mark_others(uint64_t digits)
{
    return ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
}

/* Appends the digits at `text` to `*number`, modulo 2^64, and returns where they end. */
static inline const char *append_digits(const char *text, const char *end, uint64_t *number)
{
    static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};

    for (; end - text >= 4; text += 8) {
        const uint64_t digits =
            end - text >= 8 ? load_digits(text) : load_few_digits(text, (size_t)(end - text));
        const uint64_t others = mark_others(digits);

        if (others != 0) {
            const unsigned count = (unsigned)__builtin_ctzll(others) / 8;
            const uint64_t zero_padded = digits << (56 - 8 * count) << 8;

            *number = *number * tens[count] + value_of_eight_digits(zero_padded);
            return text + count;
        }
        *number = *number * 100000000 + value_of_eight_digits(digits);
    }

    for (; text < end && is_digit(*text); text++) {
        *number = *number * 10 + (uint64_t)(*text - '0');
    }
    return text;
}

#endif
