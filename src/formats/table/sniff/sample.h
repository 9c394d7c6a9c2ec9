/* The first records of a stream, read without using them up, and the separator that suits them. */
#ifndef DROVE_FORMATS_TABLE_SNIFF_SAMPLE_H
#define DROVE_FORMATS_TABLE_SNIFF_SAMPLE_H

#include "formats/io/stream.h"
#include "formats/table/parse/records.h"

struct sample {
    char separator;
    struct record *records;
    size_t count;
    size_t capacity;
    size_t usual_count;  /* of cells: what most records have */
    size_t usual_extent; /* the greatest among those records */
    drove_error fault;   /* what ended the sample early, if anything did */
    bool is_too_wide;    /* that was a row of too many columns */
};

/* What is known of free text in a table, whose spaces and commas separate nothing. */
struct prose {
    bool is_expected;
    const char *column; /* NULL, or the name of a column of it */
};

bool drove_sample_take(struct sample *sample, struct stream *stream, struct prose prose,
                       drove_error *error);

void drove_sample_free(struct sample *sample);

/* For messages: "commas". */
const char *drove_separator_name(char separator);

#endif
