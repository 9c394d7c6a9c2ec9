/* Checks that all ranks have the same data and options. Otherwise they would hang, or silently
 * train a wrong model. */
#ifndef DROVE_API_LIKENESS_H
#define DROVE_API_LIKENESS_H

#include "api/handles.h"

/* Of a regular file's size and both its ends; 0 for anything else, and for NULL. */
uint32_t drove_file_digest(const char *path);

/* Collective. Fails, naming what differs, unless all ranks have planned the same job. */
bool drove_check_ranks_alike(const struct job *job, const struct drove_options *options,
                             const drove_data *data, drove_error *error);

#endif
