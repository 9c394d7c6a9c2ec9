/* The items of an array's row, of any type, as floats or as text. */
#include "formats/arrays/array_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static uint64_t unsigned_at(const void *items, size_t item_bytes, size_t i)
{
    switch (item_bytes) {
    case 1:
        return ((const uint8_t *)items)[i];
    case 2:
        return ((const uint16_t *)items)[i];
    case 4:
        return ((const uint32_t *)items)[i];
    default:
        return ((const uint64_t *)items)[i];
    }
}

static int64_t signed_at(const void *items, size_t item_bytes, size_t i)
{
    const uint64_t sign = (uint64_t)1 << (8 * item_bytes - 1);

    return (int64_t)((unsigned_at(items, item_bytes, i) ^ sign) - sign);
}

/* IEEE half precision: a sign, 5 bits of exponent and 10 of fraction. */
static double half_to_double(uint16_t bits)
{
    const int exponent = (bits >> 10) & 0x1F;
    const int fraction = bits & 0x3FF;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(fraction + 0x400, exponent - 25);

    if (exponent == 0x1F) {
        size = fraction == 0 ? INFINITY : NAN;
    }
    return bits >> 15 ? -size : size;
}

static double float_at(const void *items, size_t item_bytes, size_t i)
{
    if (item_bytes == 2) {
        return half_to_double(((const uint16_t *)items)[i]);
    }
    return item_bytes == 4 ? ((const float *)items)[i] : ((const double *)items)[i];
}

void drove_array_to_floats(const struct array_file *array, const void *row, float *values)
{
    const size_t item_bytes = array->item_bytes;

    if (array->kind == NUMBER_FLOAT && item_bytes == sizeof *values) {
        memcpy(values, row, array->width * item_bytes);
        return;
    }
    for (size_t i = 0; i < array->width; i++) {
        if (array->kind == NUMBER_FLOAT) {
            values[i] = (float)float_at(row, item_bytes, i);
        } else if (array->kind == NUMBER_SIGNED) {
            values[i] = (float)signed_at(row, item_bytes, i);
        } else {
            values[i] = (float)unsigned_at(row, item_bytes, i);
        }
    }
}

void drove_array_to_text(const struct array_file *array, const void *row, char *text, size_t size)
{
    if (array->kind == NUMBER_FLOAT) {
        snprintf(text, size, "%.17g", float_at(row, array->item_bytes, 0));
    } else if (array->kind == NUMBER_SIGNED) {
        snprintf(text, size, "%" PRId64, signed_at(row, array->item_bytes, 0));
    } else {
        snprintf(text, size, "%" PRIu64, unsigned_at(row, array->item_bytes, 0));
    }
}
