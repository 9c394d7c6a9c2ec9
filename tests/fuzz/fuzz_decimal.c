/* The decimal parser stops where strtof does, with the same bits. */
#include "formats/io/decimal.h"
#include "fuzz/harness.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes;
    float value = 0;
    const char *stop = drove_parse_decimal(text, text + size, &value);

    /* Without the blanks, words and hexadecimal that only strtof takes. */
    char *plain = strndup(text, size);
    char *expected_stop = NULL;

    plain[strspn(plain, "0123456789+-.eE")] = '\0';

    const float expected = strtof(plain, &expected_stop);

    REQUIRE((stop == NULL) == (expected_stop == plain));
    if (stop != NULL) {
        REQUIRE(stop - text == expected_stop - plain);
        REQUIRE(value == expected && !signbit(value) == !signbit(expected));
    }
    free(plain);
    return 0;
}
