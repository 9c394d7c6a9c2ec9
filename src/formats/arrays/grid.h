/* An array as a data set, with its labels in a file of their own. */
#ifndef DROVE_FORMATS_ARRAYS_GRID_H
#define DROVE_FORMATS_ARRAYS_GRID_H

#include "formats/arrays/array_file.h"
#include "formats/read.h"

/* As a format's `read`, for an array whose header has been parsed. */
bool drove_read_grid(struct array_file *array, const struct read_request *request,
                     struct dataset *dataset, drove_error *error);

#endif
