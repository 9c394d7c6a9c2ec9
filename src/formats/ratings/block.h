/* Parsing whole lines of ratings, which any number of workers may do at once. */
#ifndef DROVE_FORMATS_RATINGS_BLOCK_H
#define DROVE_FORMATS_RATINGS_BLOCK_H

#include "data/builder.h"
#include "formats/io/blocks.h"
#include "formats/labels/unlabelled.h"
#include "formats/ratings/entities.h"
#include "formats/ratings/fields.h"

/* Marks a user or an item that is not among the known entities. The other bits number it among the
 * block's new ones. */
#define NEW_ENTITY ((uint32_t)1 << 31)

/* Set the first four and leave the rest 0. It can be filled again and again. */
struct ratings_block {
    const struct ratings_fields *fields;
    const struct entities *known;
    const char *path;
    struct row_builder builder; /* pairs, with NaN for a rating that may be missing and is */

    struct names new_names;         /* of the new entities, in the order of the text */
    struct unlabelled_rows unrated; /* in all blocks so far */
    size_t totals_line;             /* of a last row that is left out, or 0 */
    struct records records;
};

/* A bad line leaves the rows above it in the block. */
bool drove_ratings_parse(struct ratings_block *block, const struct text_block *text,
                         drove_error *error);

void drove_ratings_block_free(struct ratings_block *block);

#endif
