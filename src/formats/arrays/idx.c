/* IDX, the format of MNIST: two zero bytes, a type, the number of dimensions, their sizes in four
 * bytes each, and the items. Everything is big-endian. */
#include "base/sizes.h"
#include "formats/arrays/array_file.h"

#define MAGIC_BYTES 4

struct item_type {
    char code;
    enum number_kind kind;
    size_t bytes;
};

static const struct item_type item_types[] = {
    {0x08, NUMBER_UNSIGNED, 1}, {0x09, NUMBER_SIGNED, 1}, {0x0B, NUMBER_SIGNED, 2},
    {0x0C, NUMBER_SIGNED, 4},   {0x0D, NUMBER_FLOAT, 4},  {0x0E, NUMBER_FLOAT, 8},
};

/* NULL if this is not the start of an IDX file. */
static const struct item_type *item_type_of(const char *head, size_t length)
{
    if (length < MAGIC_BYTES || head[0] != 0 || head[1] != 0) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(item_types); i++) {
        if (item_types[i].code == head[2]) {
            return &item_types[i];
        }
    }
    return NULL;
}

bool drove_idx_header(struct array_file *array, drove_error *error)
{
    const char *name = drove_stream_name(array->stream);
    const char *head = NULL;
    size_t length = 0;

    if (!drove_stream_peek(array->stream, MAGIC_BYTES + 4 * MAX_DIMENSIONS, &head, &length,
                           error)) {
        return false;
    }

    const struct item_type *type = item_type_of(head, length);

    if (type == NULL) {
        return FAIL_AT(error, name, 0, "this is not an IDX file");
    }
    array->kind = type->kind;
    array->item_bytes = type->bytes;
    array->is_image = type->kind == NUMBER_UNSIGNED;
    array->big_endian = true;
    array->dimensions = (uint8_t)head[3];
    array->header_bytes = MAGIC_BYTES + 4 * array->dimensions;

    if (array->dimensions > MAX_DIMENSIONS) {
        return FAIL_AT(error, name, 0, "the array has %zu dimensions; the limit is %d",
                       array->dimensions, MAX_DIMENSIONS);
    }
    if (length < array->header_bytes) {
        return FAIL_AT(error, name, 0, "the file is truncated inside its header");
    }
    for (size_t i = 0; i < 4 * array->dimensions; i++) {
        array->shape[i / 4] = array->shape[i / 4] << 8 | (uint8_t)head[MAGIC_BYTES + i];
    }
    return true;
}

bool drove_is_idx(const char *head, size_t length)
{
    return item_type_of(head, length) != NULL;
}
