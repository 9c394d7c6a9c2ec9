/* Where a table lies in its file: below any title, with or without a header, and how wide. */
#ifndef DROVE_FORMATS_TABLE_SNIFF_FRAME_H
#define DROVE_FORMATS_TABLE_SNIFF_FRAME_H

#include "formats/table/parse/fold.h"
#include "formats/table/sniff/sample.h"

/* What the reader expects of a header. */
struct header_hints {
    struct folded_index names; /* any of these marks a row as the header */
    bool by_shape; /* without such a name, also take a row that only looks unlike those below */
};

bool drove_hints_add(struct header_hints *hints, struct cell name, drove_error *error);

struct frame {
    struct sample sample;
    size_t width;
    size_t first_record;         /* of the sample's records, the first that may be data */
    size_t first_line;           /* no data starts before this line */
    const struct record *header; /* in the sample, or NULL */
    ptrdiff_t header_shift;      /* of a column's name from the column */
    const struct record *title;  /* the first line of text that is passed over, or NULL */
    bool *holds_numbers;         /* [width]: the first rows have numbers there, and no word */
};

/* Takes the sample, and uses up nothing of the stream. Free the frame also after a failure. */
bool drove_frame_open(struct frame *frame, struct stream *stream, struct prose prose,
                      drove_error *error);

/* Finds the table in the sample, afresh on each call. */
bool drove_frame_find(struct frame *frame, struct header_hints *hints, drove_error *error);

void drove_frame_free(struct frame *frame);

/* Empty for a column without a name. */
struct cell drove_frame_name(const struct frame *frame, size_t column);

/* Whether the sample has rows, and none has a value in the column. */
bool drove_frame_is_empty(const struct frame *frame, size_t column);

/* Whether a record below the header is a comment, a rule or the header again. */
bool drove_frame_skips(const struct frame *frame, const struct record *record);

/* Of a record that is skipped: whether it starts with # and yet has the width of a row. */
bool drove_frame_skips_as_comment(const struct frame *frame, const struct record *record);

/* Says that the record has the wrong number of cells. */
void drove_frame_fail_width(const struct frame *frame, const struct record *record,
                            const char *path, drove_error *error);

void drove_frame_warn_of_top(const struct frame *frame, const char *path,
                             const struct warnings *warnings);

#endif
