/* A plain value is n / 10^8 with n below 10^9. No such number lies within a relative 2^-44 of the
 * midpoint of two floats, so n times the double nearest to 10^-8 rounds as strtof would. */
#include "formats/libsvm/fast_path.h"

#include "formats/io/digits.h"

#define LONGEST_ENTRY ((ptrdiff_t)sizeof "12345678:-0.12345678 " - 1)

/* How many of the eight bytes come before the first that is marked. */
static inline size_t count_digits(uint64_t marks)
{
    return ((size_t)__builtin_ctzll(marks >> 7 | (uint64_t)1 << 63) + 1) / 8;
}

/* These two return where the next word begins, or NULL if this one is not plain. */

static inline const char *read_index(const char *at, int64_t *id)
{
    const uint64_t digits = load_digits(at);
    const size_t length = count_digits(mark_others(digits));

    if (length == 0 || at[length] != ':') {
        return NULL;
    }
    *id = (int64_t)value_of_eight_digits(digits << (64 - 8 * length));
    return at + length + 1;
}

static inline const char *read_value(const char *at, float *value)
{
    double unit = 1e-8;

    if (*at == '-') {
        unit = -unit;
        at++;
    }
    if (!is_digit(*at)) {
        return NULL;
    }

    int64_t units = (int64_t)(*at++ - '0') * 100000000;

    if (*at == '.') {
        const uint64_t digits = load_digits(at + 1);
        const uint64_t marks = mark_others(digits);
        const uint64_t before_first_mark = ((marks & -marks) >> 7) - 1;

        units += (int64_t)value_of_eight_digits(digits & before_first_mark);
        at += 1 + count_digits(marks);
    }
    *value = (float)((double)units * unit);
    return units != 0 && *at == ' ' ? at + 1 : NULL;
}

const char *drove_read_plain_entries(struct entry_list *list, const char *at, const char *end)
{
    struct entry_list grown = *list;

    while (end - at > LONGEST_ENTRY) {
        int64_t id = 0;
        float value = 0;
        const char *next = read_index(at, &id);

        next = next != NULL && id > grown.last_id ? read_value(next, &value) : NULL;
        if (next == NULL) {
            break;
        }
        grown.ids[grown.count] = (uint32_t)id;
        grown.values[grown.count++] = value;
        grown.last_id = id;
        at = next;
    }
    *list = grown;
    return at;
}
