/* The container of every file that drove writes for itself: models, checkpoints and packed data.
 *
 *     8 bytes    the length of the header, little-endian
 *     header     JSON: strings under "__metadata__", and each tensor's type, shape and place
 *     tensors    end to end, the widest element type first, so that all are aligned
 *
 * The metadata opens with a checksum, the kind of file and the format's version. The checksum is
 * the CRC-32 of all that follows it, but for tensors named "blocks.*": those are too big to read
 * at once, and their owner checks them a block at a time. */
#ifndef DROVE_FORMATS_SAFETENSORS_H
#define DROVE_FORMATS_SAFETENSORS_H

#include "base/facts.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are written as they lie");

#define FORMAT_VERSION 2 /* the newest that this release reads */
#define UNCHECKED_PREFIX "blocks."
#define HEADER_OPENING "{\"__metadata__\":{\"drove_checksum\":\""
#define CHECKSUM_DIGITS 8

/* Python's safetensors refuses a longer header. Only the schema can grow so far, and it then leaves
 * the metadata for a tensor of bytes. */
#define MAX_HEADER_BYTES 100000000
#define SCHEMA_KEY "schema"
#define SCHEMA_TENSOR "schema.json"

/* Enough of a file to tell its kind. */
#define SAFETENSORS_HEAD 128

#define KIND_MODEL "model"
#define KIND_CHECKPOINT "checkpoint"
#define KIND_PACKED "packed data set"

/* In the order of the file. */
enum element {
    ELEMENT_F64,
    ELEMENT_I64,
    ELEMENT_F32,
    ELEMENT_U32,
    ELEMENT_U8,
    ELEMENT_COUNT,
};

struct element_type {
    const char *name;
    size_t size;
};

extern const struct element_type drove_element_types[ELEMENT_COUNT];

struct tensor_form {
    const char *name;
    enum element element;
    size_t rows;
    size_t width; /* 0 for a vector */
};

static inline size_t tensor_bytes(const struct tensor_form *form)
{
    const size_t width = form->width != 0 ? form->width : 1;

    return form->rows * width * drove_element_types[form->element].size;
}

/* Writing. A draft borrows values until it is written. After one failure every later
 * call does nothing, so only the writing needs a check. */

#define TENSOR_NAME_BYTES 48

struct drafted_tensor {
    char name[TENSOR_NAME_BYTES];
    struct tensor_form form; /* but for its name */
    const void *values;
    FILE *spool; /* holds the values instead, if not NULL */
};

struct draft {
    drove_error *error;
    bool failed;
    int version;
    size_t max_header_bytes;
    json_t *metadata;
    json_t *moved_schema; /* its text, once that is a tensor */
    struct drafted_tensor *tensors;
    size_t count;
    size_t capacity;
};

struct draft drove_draft_new(const char *kind, drove_error *error);
void drove_draft_free(struct draft *draft);

/* A draft starts as version 1, so that older releases open all that they can. Call this when it
 * takes in something that releases before `version` would refuse or misread. */
void drove_draft_needs_version(struct draft *draft, int version);

/* Takes over `value`. NULL, which is how Jansson fails, fails the draft. */
void drove_draft_json(struct draft *draft, const char *key, json_t *value);
void drove_draft_facts(struct draft *draft, const char *key, const struct facts *facts);
void drove_draft_tensor(struct draft *draft, struct tensor_form form, const void *values);
void drove_draft_spooled(struct draft *draft, struct tensor_form form, FILE *spool);

/* A failure, or a kill, leaves the old file whole. */
bool drove_draft_save(struct draft *draft, const char *path);

/* The same bytes in memory, for the caller to free. */
bool drove_draft_encode(struct draft *draft, void **bytes, size_t *size);

/* Carries `checksum` on over the next `size` bytes of a spool. A failure shows in ferror. */
uint32_t drove_spool_checksum(uint32_t checksum, FILE *spool, size_t size);

/* Reading. */

struct safetensors {
    const char *name; /* for messages */
    const char *kind;
    drove_error *error;
    json_t *metadata;
    json_t *tensors; /* those not yet taken */
    const unsigned char *data;
    size_t data_size;
    void *buffer; /* the whole file, if it was loaded */
};

/* Whether a file's first bytes claim this kind or, for NULL, any kind. */
bool drove_safetensors_claims(const void *head, size_t length, const char *kind);

/* Both check the kind, the version, the layout and the checksum. Close the file also after a
 * failure. Opening borrows the bytes. */
bool drove_safetensors_open(struct safetensors *file, const char *kind, const char *name,
                            const void *bytes, size_t size, drove_error *error);
bool drove_safetensors_load(struct safetensors *file, const char *kind, const char *path,
                            drove_error *error);
void drove_safetensors_close(struct safetensors *file);

/* Fails, saying that the file is damaged and how. `return DAMAGED(...)` is false. */
void drove_safetensors_damaged(const struct safetensors *file, const char *format, ...)
    PRINTF_LIKE(2);
#define DAMAGED(...) (drove_safetensors_damaged(__VA_ARGS__), false)

/* A JSON object from the metadata, for the caller to release. */
json_t *drove_safetensors_json(const struct safetensors *file, const char *key);
bool drove_safetensors_facts(const struct safetensors *file, const char *key, struct facts *facts);

bool drove_safetensors_has(const struct safetensors *file, const char *name);

/* The first dimension of a tensor; 0 if there is none. */
size_t drove_safetensors_rows(const struct safetensors *file, const char *name);

/* The values of a tensor of exactly this form, as aligned as the file's bytes are; else NULL. */
const void *drove_safetensors_take(struct safetensors *file, struct tensor_form form);

/* Fails if the file holds a tensor that nobody took. */
bool drove_safetensors_all_taken(const struct safetensors *file);

#endif
