/* A schema in a safetensors file: JSON metadata, with feature ids and entity names as tensors. */
#ifndef DROVE_FORMATS_SAFETENSORS_SCHEMA_JSON_H
#define DROVE_FORMATS_SAFETENSORS_SCHEMA_JSON_H

#include "data/schema.h"
#include "formats/safetensors/safetensors.h"

void drove_draft_schema(struct draft *draft, const struct schema *schema);

/* Refuses a schema that no reader could have learnt. Free it also after a failure. */
bool drove_safetensors_schema(struct safetensors *file, struct schema *schema);

/* The position of `word` among `count` words; `count` if it is not there. */
size_t drove_word_number(const char *word, const char *const words[], size_t count);

#endif
