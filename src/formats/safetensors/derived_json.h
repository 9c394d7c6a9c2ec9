/* A schema's crosses and vocabularies, in a file. */
#ifndef DROVE_FORMATS_SAFETENSORS_DERIVED_JSON_H
#define DROVE_FORMATS_SAFETENSORS_DERIVED_JSON_H

#include "data/dataset.h"
#include "formats/safetensors/safetensors.h"

/* Adds nothing if there are none. */
void drove_draft_derived(struct draft *draft, const struct derived *derived);

/* The schema has its columns. */
bool drove_safetensors_derived(struct safetensors *file, struct schema *schema);

#endif
