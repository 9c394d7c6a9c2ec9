/* A model's weights for other programs, and for people. "-" is standard output, and a failure
 * leaves the old file. */
#ifndef DROVE_STORE_EXPORT_H
#define DROVE_STORE_EXPORT_H

#include "models/folded.h"

/* A model that liblinear-predict scores the same with. Refuses what that format cannot express. */
bool drove_export_liblinear(const struct predictor *predictor, const char *path,
                            drove_error *error);

/* A header, a row for each feature (its name, then its weights), and a row of intercepts. */
bool drove_export_csv(const struct predictor *predictor, const char *path, drove_error *error);

#endif
