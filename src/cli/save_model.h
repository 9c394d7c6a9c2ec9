/* Saving a model that took time to train. */
#ifndef DROVE_CLI_SAVE_MODEL_H
#define DROVE_CLI_SAVE_MODEL_H

#include "base/error.h"
#include "models/predictor.h"

/* Where `path` cannot be written this still fails, but first saves the model under a new name in
 * the current or the temporary folder, and says so in the error. */
bool save_model(const struct predictor *predictor, const char *path, drove_error *error);

#endif
