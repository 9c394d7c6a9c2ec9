/* Parsing whole lines of ratings, which any number of workers may do at once. */
#ifndef DROVE_FORMATS_RATINGS_BLOCK_H
#define DROVE_FORMATS_RATINGS_BLOCK_H

#include "formats/ratings/entities.h"
#include "formats/ratings/shape.h"

struct rating {
    uint32_t pair[SIDES]; /* UNSEEN_ENTITY for an id that was not among the entities */
    float value;          /* NaN where it may be missing and is */
};

/* Set the first three and leave the rest 0. It can be filled again and again. */
struct ratings_block {
    const struct ratings_shape *shape;
    const struct entities *entities;
    struct stream *stream; /* only to name it in messages */

    struct rating *ratings;
    size_t count;
    size_t capacity;
    size_t lines;

    /* The id of each UNSEEN_ENTITY, in order, each terminated. */
    char *unseen;
    size_t unseen_size;
    size_t unseen_capacity;

    struct records records;
};

/* The text is writable and ends with a line end. Messages count lines on from `lines_before`. */
bool drove_ratings_parse(struct ratings_block *block, struct cell text, size_t lines_before,
                         drove_error *error);

void drove_ratings_block_free(struct ratings_block *block);

#endif
