/* NumPy's format, versions 1 to 3: a magic string, the version, the header's length, and then as
 * the header a Python literal such as
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (60000, 784), }
 */
#include "base/sizes.h"
#include "formats/arrays/array_file.h"
#include "formats/io/digits.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES (sizeof MAGIC - 1)
#define MAX_HEADER_BYTES ((size_t)1 << 17)

struct cursor {
    const char *at;
    const char *end;
};

static void skip_spaces(struct cursor *cursor)
{
    while (cursor->at < cursor->end && (*cursor->at == ' ' || *cursor->at == '\n')) {
        cursor->at++;
    }
}

/* Moves past `word` if it comes next. */
static bool take(struct cursor *cursor, const char *word)
{
    const size_t length = strlen(word);

    skip_spaces(cursor);
    if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, word, length) != 0) {
        return false;
    }
    cursor->at += length;
    return true;
}

static bool take_string(struct cursor *cursor, char *text, size_t size)
{
    if (!take(cursor, "'") && !take(cursor, "\"")) {
        return false;
    }

    const char *close = memchr(cursor->at, cursor->at[-1], (size_t)(cursor->end - cursor->at));

    if (close == NULL || (size_t)(close - cursor->at) >= size) {
        return false;
    }
    memcpy(text, cursor->at, (size_t)(close - cursor->at));
    text[close - cursor->at] = '\0';
    cursor->at = close + 1;
    return true;
}

/* These two return what is wrong, or NULL. */

static const char malformed[] = "the NPY header is malformed";

static const char *take_shape(struct cursor *cursor, struct array_file *array)
{
    if (!take(cursor, "(")) {
        return malformed;
    }
    for (array->dimensions = 0; !take(cursor, ")"); array->dimensions++) {
        const char *digits = cursor->at;
        uint64_t size = 0;

        cursor->at = append_digits(digits, cursor->end, &size);
        if (cursor->at == digits || cursor->at - digits > MAX_EXACT_DIGITS) {
            return malformed;
        }
        if (array->dimensions == MAX_DIMENSIONS) {
            return "the array has more than 8 dimensions, which is the limit";
        }
        array->shape[array->dimensions] = size;
        take(cursor, "L"); /* as Python 2 wrote it */
        take(cursor, ",");
    }
    return NULL;
}

static const char *take_type(struct cursor *cursor, struct array_file *array)
{
    static const char *const types[] = {"b1", "u1", "u2", "u4", "u8", "i1",
                                        "i2", "i4", "i8", "f2", "f4", "f8"};
    char type[32] = {0};

    if (take(cursor, "[")) {
        return "the array has named fields: save a plain array of numbers, or a CSV file";
    }
    if (!take_string(cursor, type, sizeof type) || type[0] == '\0' ||
        strchr("<>|", type[0]) == NULL) {
        return malformed;
    }

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcmp(type + 1, types[i]) == 0) {
            const enum number_kind whole = type[1] == 'i' ? NUMBER_SIGNED : NUMBER_UNSIGNED;

            array->big_endian = type[0] == '>';
            array->kind = type[1] == 'f' ? NUMBER_FLOAT : whole;
            array->item_bytes = (size_t)(type[2] - '0');
            array->is_uint8 = strcmp(types[i], "u1") == 0;
            return NULL;
        }
    }
    if (type[1] == 'O') {
        return "the array holds pickled Python objects: save it with .astype('float32')";
    }
    if (type[1] == 'U' || type[1] == 'S') {
        return "the array holds text: labels that are words go in a text file, one a line";
    }
    return "the array's type is not bool, an integer, or a float of 16, 32 or 64 bits";
}

static const char *take_dictionary(struct cursor *cursor, struct array_file *array)
{
    bool has_shape = false;
    bool has_order = false;
    const char *fault = take(cursor, "{") ? NULL : malformed;

    while (fault == NULL && !take(cursor, "}")) {
        char key[16];

        if (!take_string(cursor, key, sizeof key) || !take(cursor, ":")) {
            return malformed;
        }
        if (strcmp(key, "descr") == 0) {
            fault = take_type(cursor, array);
        } else if (strcmp(key, "shape") == 0) {
            fault = take_shape(cursor, array);
            has_shape = true;
        } else if (strcmp(key, "fortran_order") == 0) {
            array->column_major = take(cursor, "True");
            has_order = array->column_major || take(cursor, "False");
        } else {
            fault = malformed;
        }
        take(cursor, ",");
    }
    return fault == NULL && (!has_shape || !has_order || array->item_bytes == 0) ? malformed
                                                                                 : fault;
}

bool drove_is_npy(const char *head, size_t length)
{
    return length >= MAGIC_BYTES && memcmp(head, MAGIC, MAGIC_BYTES) == 0;
}

static const char *parse_header(const char *head, size_t length, struct array_file *array)
{
    static const char truncated[] = "the file is truncated inside its header";
    const size_t length_at = MAGIC_BYTES + 2;
    size_t literal_bytes = 0;

    if (!drove_is_npy(head, length)) {
        return "this is not an NPY file";
    }
    if (length < length_at + 4) {
        return truncated;
    }
    if (head[MAGIC_BYTES] < 1 || head[MAGIC_BYTES] > 3) {
        return "the NPY version is not 1, 2 or 3";
    }

    const size_t literal_at = length_at + (head[MAGIC_BYTES] == 1 ? 2 : 4);

    for (size_t i = literal_at; i > length_at; i--) {
        literal_bytes = literal_bytes << 8 | (uint8_t)head[i - 1];
    }
    array->header_bytes = literal_at + literal_bytes;
    if (array->header_bytes > length) {
        return array->header_bytes > MAX_HEADER_BYTES ? malformed : truncated;
    }

    struct cursor cursor = {head + literal_at, head + array->header_bytes};

    return take_dictionary(&cursor, array);
}

bool drove_npy_header(struct array_file *array, drove_error *error)
{
    const char *head = NULL;
    size_t length = 0;

    if (!drove_stream_peek(array->stream, MAX_HEADER_BYTES, &head, &length, error)) {
        return false;
    }

    const char *fault = parse_header(head, length, array);

    return fault == NULL || FAIL_AT(error, drove_stream_name(array->stream), 0, "%s", fault);
}
