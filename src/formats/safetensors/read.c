#include "formats/safetensors/safetensors.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "formats/io/stream.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <zlib.h>

#define LENGTH_SIZE sizeof(uint64_t)
#define CHECKSUM_AT (LENGTH_SIZE + sizeof HEADER_OPENING - 1)
#define SIGNED_FROM (CHECKSUM_AT + CHECKSUM_DIGITS)

static bool holds_text_at(const char *bytes, size_t length, size_t at, const char *text)
{
    return length >= at + strlen(text) && memcmp(bytes + at, text, strlen(text)) == 0;
}

bool drove_safetensors_claims(const void *head, size_t length, const char *kind)
{
    char claim[SAFETENSORS_HEAD] = "";

    if (kind != NULL) {
        snprintf(claim, sizeof claim, "\",\"kind\":\"%s\"", kind);
    }
    return holds_text_at(head, length, LENGTH_SIZE, HEADER_OPENING) &&
           holds_text_at(head, length, SIGNED_FROM, claim);
}

void drove_safetensors_damaged(const struct safetensors *file, const char *format, ...)
{
    char cause[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    drove_fail_at(file->error, file->name, 0, "the %s is damaged: %s", file->kind, cause);
}

static bool check_kind(const struct safetensors *file, const void *head, size_t length)
{
    const char *const kinds[] = {KIND_MODEL, KIND_CHECKPOINT, KIND_PACKED};

    /* Whoever asks for data need not have meant packed data. */
    const char *wanted = strcmp(file->kind, KIND_PACKED) == 0 ? "data set" : file->kind;

    if (drove_safetensors_claims(head, length, file->kind)) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (drove_safetensors_claims(head, length, kinds[i])) {
            return FAIL_AT(file->error, file->name, 0, "this is a %s, not a %s", kinds[i], wanted);
        }
    }
    return FAIL_AT(file->error, file->name, 0, "this is not a drove %s, or its start is damaged",
                   file->kind);
}

static json_t *parse_object(const struct safetensors *file, const char *text, size_t length,
                            const char *what)
{
    json_error_t failure;
    json_t *object = json_loadb(text, length, JSON_REJECT_DUPLICATES, &failure);

    if (json_is_object(object)) {
        return object;
    }

    /* Jansson gives no text when it runs out of memory. */
    if (object == NULL && failure.text[0] == '\0') {
        drove_fail(file->error, DROVE_NO_MEMORY, "%s: out of memory for its %s", file->name, what);
    } else {
        drove_safetensors_damaged(file, "its %s is not a JSON object", what);
    }
    json_decref(object);
    return NULL;
}

/* Comes before all other checks, since a later version may change any of them. */
static bool check_version(const struct safetensors *file)
{
    const char *text = json_string_value(json_object_get(file->metadata, "version"));
    char *end = NULL;
    const long version = text != NULL ? strtol(text, &end, 10) : 0;

    if (version < 1 || *end != '\0') {
        return DAMAGED(file, "it has no format version");
    }
    if (version > FORMAT_VERSION) {
        return FAIL_AT(file->error, file->name, 0,
                       "this %s has format version %ld, and this drove reads up to version %d: "
                       "use a newer drove",
                       file->kind, version, FORMAT_VERSION);
    }
    return true;
}

/* A tensor's entry in the header, if its type, its shape and the length of its place agree. */
static bool parse_entry(json_t *entry, struct tensor_form *form, struct range *place)
{
    const char *type = NULL;
    json_t *shape = NULL;
    json_int_t start = 0;
    json_int_t end = 0;
    json_int_t rows = 0;
    json_int_t width = 1;
    json_int_t size = 0;

    if (json_unpack(entry, "{sssos[II!]!}", "dtype", &type, "shape", &shape, "data_offsets", &start,
                    &end) != 0) {
        return false;
    }

    const bool is_vector = json_unpack(shape, "[I!]", &rows) == 0;

    if (!is_vector && json_unpack(shape, "[II!]", &rows, &width) != 0) {
        return false;
    }

    enum element element = 0;

    while (element < ELEMENT_COUNT && strcmp(drove_element_types[element].name, type) != 0) {
        element++;
    }
    if (element == ELEMENT_COUNT || rows < 0 || width < 1 || start < 0 || end < start ||
        __builtin_mul_overflow(rows, width, &size) ||
        __builtin_mul_overflow(size, drove_element_types[element].size, &size)) {
        return false;
    }
    *form = (struct tensor_form){NULL, element, (size_t)rows, is_vector ? 0 : (size_t)width};
    *place = (struct range){(size_t)start, (size_t)size};
    return size == end - start && place->first % drove_element_types[element].size == 0;
}

/* The tensors must fill the rest of the file exactly, and match the checksum. */
static bool check_tensors(const struct safetensors *file, const unsigned char *bytes)
{
    uLong checksum = crc32_z(0, bytes + SIGNED_FROM, (size_t)(file->data - bytes) - SIGNED_FROM);
    char digits[CHECKSUM_DIGITS + 1];
    size_t used = 0;

    for (void *at = json_object_iter(file->tensors); at != NULL;
         at = json_object_iter_next(file->tensors, at)) {
        struct tensor_form form;
        struct range place;

        if (!parse_entry(json_object_iter_value(at), &form, &place) || place.first != used) {
            return DAMAGED(file, "its header misplaces a tensor");
        }
        if (place.count > file->data_size - used) {
            return DAMAGED(file, "it is truncated");
        }
        if (strncmp(json_object_iter_key(at), UNCHECKED_PREFIX, strlen(UNCHECKED_PREFIX)) != 0) {
            checksum = crc32_z(checksum, file->data + used, place.count);
        }
        used += place.count;
    }
    if (used != file->data_size) {
        return DAMAGED(file, "other bytes follow its end");
    }
    snprintf(digits, sizeof digits, "%08" PRIx32, (uint32_t)checksum);
    return memcmp(digits, bytes + CHECKSUM_AT, CHECKSUM_DIGITS) == 0 ||
           DAMAGED(file, "its checksum does not match");
}

/* So that nothing else need know where it was kept. */
static bool move_schema_to_metadata(struct safetensors *file)
{
    if (!drove_safetensors_has(file, SCHEMA_TENSOR)) {
        return true;
    }

    const size_t size = drove_safetensors_rows(file, SCHEMA_TENSOR);
    const char *text =
        drove_safetensors_take(file, (struct tensor_form){SCHEMA_TENSOR, ELEMENT_U8, size, 0});

    return text != NULL &&
           (json_object_set_new(file->metadata, SCHEMA_KEY, json_stringn_nocheck(text, size)) ==
                0 ||
            FAIL(file->error, DROVE_NO_MEMORY, "%s: out of memory for its schema", file->name));
}

static bool parse(struct safetensors *file, const unsigned char *bytes, size_t size)
{
    uint64_t length = 0;

    if (!check_kind(file, bytes, size)) {
        return false;
    }
    memcpy(&length, bytes, sizeof length);
    if (length > size - LENGTH_SIZE) {
        return DAMAGED(file, "it is truncated");
    }
    file->data = bytes + LENGTH_SIZE + length;
    file->data_size = size - LENGTH_SIZE - length;
    file->tensors = parse_object(file, (const char *)bytes + LENGTH_SIZE, length, "header");
    if (file->tensors == NULL) {
        return false;
    }
    file->metadata = json_incref(json_object_get(file->tensors, "__metadata__"));
    json_object_del(file->tensors, "__metadata__");

    return check_version(file) &&
           (length % sizeof(uint64_t) == 0 || DAMAGED(file, "its tensors are not aligned")) &&
           check_tensors(file, bytes) && move_schema_to_metadata(file);
}

bool drove_safetensors_open(struct safetensors *file, const char *kind, const char *name,
                            const void *bytes, size_t size, drove_error *error)
{
    *file = (struct safetensors){.name = name, .kind = kind, .error = error};
    return parse(file, bytes, size);
}

static bool read_rest(struct safetensors *file, struct stream *stream, size_t *size)
{
    size_t capacity = 0;

    while (*size == capacity) {
        size_t length = 0;

        if (!drove_reserve(&file->buffer, &capacity, 2 * capacity + BUFSIZ, 1, file->error) ||
            !drove_stream_read(stream, (char *)file->buffer + *size, capacity - *size, &length,
                               file->error)) {
            return false;
        }
        *size += length;
    }
    return true;
}

bool drove_safetensors_load(struct safetensors *file, const char *kind, const char *path,
                            drove_error *error)
{
    struct stream *stream = drove_stream_open(path, error);
    const char *head = NULL;
    size_t length = 0;
    size_t size = 0;

    *file = (struct safetensors){.name = path, .kind = kind, .error = error};
    if (stream == NULL) {
        return false;
    }

    /* The kind comes first, so that a big data file named by mistake is not read to its end. */
    const bool read = drove_stream_peek(stream, SAFETENSORS_HEAD, &head, &length, error) &&
                      check_kind(file, head, length) && read_rest(file, stream, &size);

    drove_stream_close(stream);
    return read && parse(file, file->buffer, size);
}

void drove_safetensors_close(struct safetensors *file)
{
    json_decref(file->metadata);
    json_decref(file->tensors);
    free(file->buffer);
    *file = (struct safetensors){0};
}

json_t *drove_safetensors_json(const struct safetensors *file, const char *key)
{
    const json_t *text = json_object_get(file->metadata, key);

    if (!json_is_string(text)) {
        drove_safetensors_damaged(file, "it has no %s", key);
        return NULL;
    }
    return parse_object(file, json_string_value(text), json_string_length(text), key);
}

bool drove_safetensors_facts(const struct safetensors *file, const char *key, struct facts *facts)
{
    json_t *object = drove_safetensors_json(file, key);
    bool sound = json_object_size(object) <= MAX_FACTS;

    if (object == NULL) {
        return false;
    }
    facts->count = 0;
    for (void *at = json_object_iter(object); at != NULL && sound;
         at = json_object_iter_next(object, at)) {
        const char *value = json_string_value(json_object_iter_value(at));

        sound = value != NULL && strlen(value) < sizeof facts->items->value &&
                strlen(json_object_iter_key(at)) < sizeof facts->items->name;
        if (sound) {
            drove_facts_add(facts, json_object_iter_key(at), "%s", value);
        }
    }
    json_decref(object);
    return sound || DAMAGED(file, "\"%s\" is not a short list of texts", key);
}

bool drove_safetensors_has(const struct safetensors *file, const char *name)
{
    return json_object_get(file->tensors, name) != NULL;
}

size_t drove_safetensors_rows(const struct safetensors *file, const char *name)
{
    const json_t *shape = json_object_get(json_object_get(file->tensors, name), "shape");

    return (size_t)json_integer_value(json_array_get(shape, 0));
}

const void *drove_safetensors_take(struct safetensors *file, struct tensor_form form)
{
    struct tensor_form found;
    struct range place;

    if (!parse_entry(json_object_get(file->tensors, form.name), &found, &place) ||
        found.element != form.element || found.rows != form.rows || found.width != form.width) {
        drove_safetensors_damaged(file, "tensor \"%s\" is missing, or has another type or shape",
                                  form.name);
        return NULL;
    }
    json_object_del(file->tensors, form.name);
    return file->data + place.first;
}

bool drove_safetensors_all_taken(const struct safetensors *file)
{
    return json_object_size(file->tensors) == 0 ||
           DAMAGED(file, "tensor \"%s\" does not belong in it",
                   json_object_iter_key(json_object_iter(file->tensors)));
}
