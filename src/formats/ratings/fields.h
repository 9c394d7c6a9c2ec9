/* Which columns of a file hold the user, the item and the rating. */
#ifndef DROVE_FORMATS_RATINGS_FIELDS_H
#define DROVE_FORMATS_RATINGS_FIELDS_H

#include "formats/read.h"
#include "formats/table/sniff/frame.h"

#include <math.h>

enum field {
    FIELD_USER,
    FIELD_ITEM,
    FIELD_RATING,
    FIELDS,
};

struct ratings_fields {
    struct frame frame;
    size_t places[FIELDS];
    bool has_ratings;
    bool ratings_optional;
    bool has_counts; /* in the ratings' place; they become the rows' weights */
};

/* A hundred plays say more than one, but not a hundred times as much. */
static inline float weight_of_count(float count)
{
    return log2f(1 + count);
}

/* Uses up nothing of the stream. Free the frame also after a failure. */
bool drove_ratings_find_fields(struct ratings_fields *fields, struct stream *stream,
                               const struct read_request *request, drove_error *error);

#endif
