#include "formats/safetensors/safetensors.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/sizes.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#define SPOOL_PIECE 16384

const struct element_type drove_element_types[ELEMENT_COUNT] = {
    [ELEMENT_F64] = {"F64", 8}, [ELEMENT_I64] = {"I64", 8}, [ELEMENT_F32] = {"F32", 4},
    [ELEMENT_U32] = {"U32", 4}, [ELEMENT_U8] = {"U8", 1},
};

/* Notes the outcome of a call to Jansson, and returns whether the draft is still good. */
static bool check_json(struct draft *draft, bool succeeded)
{
    if (!succeeded && !draft->failed) {
        drove_fail(draft->error, DROVE_NO_MEMORY, "out of memory: cannot make a file's header");
        draft->failed = true;
    }
    return !draft->failed;
}

struct draft drove_draft_new(const char *kind, drove_error *error)
{
    struct draft draft = {
        .error = error,
        .metadata =
            json_pack("{ssssss}", "drove_checksum", "00000000", "kind", kind, "version", "1"),
        .version = 1,
        .max_header_bytes = MAX_HEADER_BYTES,
    };

    check_json(&draft, draft.metadata != NULL);
    return draft;
}

void drove_draft_free(struct draft *draft)
{
    json_decref(draft->metadata);
    json_decref(draft->moved_schema);
    free(draft->tensors);
    *draft = (struct draft){0};
}

void drove_draft_needs_version(struct draft *draft, int version)
{
    if (version > draft->version) {
        draft->version = version;
        check_json(draft, json_object_set_new(draft->metadata, "version",
                                              json_sprintf("%d", version)) == 0);
    }
}

/* Safetensors allows only strings as metadata, so a value goes in as its JSON text. */
void drove_draft_json(struct draft *draft, const char *key, json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);

    check_json(draft, json_object_set_new(draft->metadata, key, json_string(text)) == 0);
    free(text);
    json_decref(value);
}

void drove_draft_facts(struct draft *draft, const char *key, const struct facts *facts)
{
    json_t *object = json_object();

    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];

        check_json(draft, json_object_set_new(object, fact->name, json_string(fact->value)) == 0);
    }
    drove_draft_json(draft, key, object);
}

/* Keeps the tensors in the order of the file. */
static void insert(struct draft *draft, struct drafted_tensor tensor)
{
    if (draft->failed || !drove_reserve(&draft->tensors, &draft->capacity, draft->count + 1,
                                        sizeof *draft->tensors, draft->error)) {
        draft->failed = true;
        return;
    }

    size_t at = draft->count++;

    snprintf(tensor.name, sizeof tensor.name, "%s", tensor.form.name);
    tensor.form.name = NULL;
    for (; at > 0 && draft->tensors[at - 1].form.element > tensor.form.element; at--) {
        draft->tensors[at] = draft->tensors[at - 1];
    }
    draft->tensors[at] = tensor;
}

void drove_draft_tensor(struct draft *draft, struct tensor_form form, const void *values)
{
    insert(draft, (struct drafted_tensor){.form = form, .values = values});
}

void drove_draft_spooled(struct draft *draft, struct tensor_form form, FILE *spool)
{
    insert(draft, (struct drafted_tensor){.form = form, .spool = spool});
}

static json_t *describe(const struct tensor_form *form, size_t offset)
{
    const json_int_t rows = (json_int_t)form->rows;
    json_t *shape = form->width == 0 ? json_pack("[I]", rows)
                                     : json_pack("[II]", rows, (json_int_t)form->width);

    return json_pack("{sssos[II]}", "dtype", drove_element_types[form->element].name, "shape",
                     shape, "data_offsets", (json_int_t)offset,
                     (json_int_t)offset + (json_int_t)tensor_bytes(form));
}

/* The header's text, padded with spaces so that the tensors start on a cache line. */
static char *make_header(struct draft *draft, uint64_t *length)
{
    json_t *header = json_pack("{sO}", "__metadata__", draft->metadata);
    size_t offset = 0;
    char *text = NULL;

    for (size_t i = 0; i < draft->count; i++) {
        const struct tensor_form *form = &draft->tensors[i].form;

        check_json(draft, json_object_set_new(header, draft->tensors[i].name,
                                              describe(form, offset)) == 0);
        offset += tensor_bytes(form);
    }

    const size_t used = json_dumpb(header, NULL, 0, JSON_COMPACT);

    if (check_json(draft, used > 0)) {
        *length = round_up(sizeof *length + used, CACHE_LINE) - sizeof *length;
        text = drove_allocate(*length, 1, draft->error);
    }
    if (text != NULL) {
        memset(text, ' ', *length);
        check_json(draft, json_dumpb(header, text, used, JSON_COMPACT) == used);
    }
    draft->failed |= text == NULL;
    json_decref(header);
    return text;
}

static void move_schema_to_a_tensor(struct draft *draft)
{
    json_t *text = draft->moved_schema = json_incref(json_object_get(draft->metadata, SCHEMA_KEY));
    const struct tensor_form form = {SCHEMA_TENSOR, ELEMENT_U8, json_string_length(text), 0};

    json_object_del(draft->metadata, SCHEMA_KEY);
    drove_draft_tensor(draft, form, json_string_value(text));
    drove_draft_needs_version(draft, 2);
}

static char *make_header_that_fits(struct draft *draft, uint64_t *length)
{
    char *header = make_header(draft, length);

    if (draft->failed || *length <= draft->max_header_bytes ||
        json_object_get(draft->metadata, SCHEMA_KEY) == NULL) {
        return header;
    }
    free(header);
    move_schema_to_a_tensor(draft);
    return make_header(draft, length);
}

uint32_t drove_spool_checksum(uint32_t checksum, FILE *spool, size_t size)
{
    unsigned char piece[SPOOL_PIECE];
    size_t length = 0;

    for (; (length = fread(piece, 1, smaller(size, sizeof piece), spool)) > 0; size -= length) {
        checksum = (uint32_t)crc32_z(checksum, piece, length);
    }
    return checksum;
}

static void sign_header(const struct draft *draft, char *header, size_t length)
{
    const size_t signed_from = strlen(HEADER_OPENING) + CHECKSUM_DIGITS;
    uint32_t checksum = (uint32_t)crc32_z(0, (Bytef *)header + signed_from, length - signed_from);
    char digits[CHECKSUM_DIGITS + 1];

    for (size_t i = 0; i < draft->count; i++) {
        const struct drafted_tensor *tensor = &draft->tensors[i];
        const size_t size = tensor_bytes(&tensor->form);

        if (size == 0 || strncmp(tensor->name, UNCHECKED_PREFIX, strlen(UNCHECKED_PREFIX)) == 0) {
            continue;
        }
        if (tensor->spool != NULL) {
            fseeko(tensor->spool, 0, SEEK_SET);
            checksum = drove_spool_checksum(checksum, tensor->spool, size);
        } else {
            checksum = (uint32_t)crc32_z(checksum, tensor->values, size);
        }
    }
    snprintf(digits, sizeof digits, "%08" PRIx32, checksum);
    memcpy(header + strlen(HEADER_OPENING), digits, CHECKSUM_DIGITS);
}

static bool copy_spool(FILE *spool, FILE *file, drove_error *error)
{
    unsigned char piece[SPOOL_PIECE];
    size_t length = 0;

    fseeko(spool, 0, SEEK_SET);
    while (!ferror(file) && (length = fread(piece, 1, sizeof piece, spool)) > 0) {
        fwrite(piece, 1, length, file);
    }
    return !ferror(spool) || FAIL_SYSTEM(error, "a temporary file", "read");
}

/* A write that fails shows in ferror(file). */
static bool write_draft(struct draft *draft, FILE *file)
{
    uint64_t length = 0;
    char *header = make_header_that_fits(draft, &length);

    if (!draft->failed) {
        sign_header(draft, header, length);
        fwrite(&length, sizeof length, 1, file);
        fwrite(header, 1, length, file);
    }
    free(header);

    for (size_t i = 0; i < draft->count && !draft->failed; i++) {
        const struct drafted_tensor *tensor = &draft->tensors[i];

        if (tensor->spool != NULL) {
            draft->failed = !copy_spool(tensor->spool, file, draft->error);
        } else if (tensor->form.rows > 0) {
            fwrite(tensor->values, 1, tensor_bytes(&tensor->form), file);
        }
    }
    return !draft->failed;
}

bool drove_draft_save(struct draft *draft, const char *path)
{
    struct output output = {0};
    const bool saved = !draft->failed && drove_output_open(&output, path, draft->error) &&
                       write_draft(draft, output.file) &&
                       drove_output_commit(&output, draft->error);

    drove_output_abandon(&output);
    return saved;
}

bool drove_draft_encode(struct draft *draft, void **bytes, size_t *size)
{
    char *buffer = NULL;
    FILE *file = open_memstream(&buffer, size);

    if (file == NULL) {
        return FAIL(draft->error, DROVE_NO_MEMORY, "out of memory: cannot make a file in memory");
    }

    const bool whole = write_draft(draft, file) && !ferror(file);
    const bool closed = fclose(file) == 0 && buffer != NULL;

    if (!whole || !closed) {
        free(buffer);
        return !draft->failed &&
               FAIL(draft->error, DROVE_NO_MEMORY, "out of memory: cannot make a file in memory");
    }
    *bytes = buffer;
    return true;
}
