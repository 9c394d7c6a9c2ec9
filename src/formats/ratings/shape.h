/* Which columns of a file hold the user, the item and the rating. */
#ifndef DROVE_FORMATS_RATINGS_SHAPE_H
#define DROVE_FORMATS_RATINGS_SHAPE_H

#include "formats/read.h"
#include "formats/table/frame.h"

enum field {
    FIELD_USER,
    FIELD_ITEM,
    FIELD_RATING,
    FIELDS,
};

struct ratings_shape {
    struct frame frame;
    size_t places[FIELDS];
    bool has_ratings;
    bool ratings_optional;
};

/* Uses up nothing of the stream. Free the frame also after a failure. */
bool drove_ratings_shape(struct ratings_shape *shape, struct stream *stream,
                         const struct read_request *request, drove_error *error);

#endif
