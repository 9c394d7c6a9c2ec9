/* The model file: safetensors, with a version, the schema, the options and a checksum. Equal
 * models are equal files. A failed load leaves {0}, and a failed save leaves the old file. */
#ifndef DROVE_STORE_MODEL_FILE_H
#define DROVE_STORE_MODEL_FILE_H

#include "models/predictor.h"

bool drove_predictor_save(const struct predictor *predictor, const char *path, drove_error *error);
bool drove_predictor_load(struct predictor *predictor, const char *path, drove_error *error);

/* The same bytes in memory, for the caller to free. */
bool drove_predictor_encode(const struct predictor *predictor, void **bytes, size_t *size,
                            drove_error *error);
bool drove_predictor_decode(struct predictor *predictor, const void *bytes, size_t size,
                            drove_error *error);

/* Whether a path names a regular file that claims to be a model. */
bool drove_is_model_file(const char *path);

#endif
