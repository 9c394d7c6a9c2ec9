/* Ratings or implicit feedback from a caller's columns: the users, the items, and perhaps the
 * ratings or counts, in that order. */
#ifndef DROVE_FORMATS_RATINGS_IN_MEMORY_H
#define DROVE_FORMATS_RATINGS_IN_MEMORY_H

#include "formats/format.h"

/* Reads the request's columns, and not the stream. It takes no sink. */
extern const struct format drove_rating_columns_format;

#endif
