/* What the steps of reading a table share. table.c puts them in order. */
#ifndef DROVE_FORMATS_TABLE_TABLE_H
#define DROVE_FORMATS_TABLE_TABLE_H

#include "formats/read.h"
#include "formats/table/parse/number.h"
#include "formats/table/sniff/frame.h"

#define NO_PLACE SIZE_MAX

/* What the options ask of a column. */
enum role {
    ROLE_FREE, /* its content decides */
    ROLE_CATEGORICAL,
    ROLE_DROPPED,
    ROLE_WEIGHT,
    ROLE_LABEL,
};

/* What is known of the decimal mark of a column, as sets of marks. */
struct marks {
    unsigned char proven;
    unsigned char assumed; /* for numbers such as 1,234 that have been read already */
};

struct table {
    const struct read_request *request;
    struct stream *stream;
    const char *path;
    struct frame frame;
    size_t rows; /* 0 unless the schema was learnt from this file */

    struct names names;         /* [frame.width], made distinct */
    struct folded_index folded; /* the place of each name, where only one has that key */

    struct marks *marks;        /* [frame.width] */
    unsigned char marks_proven; /* in any column of numbers */
};

static inline const struct warnings *warnings_of(const struct table *table)
{
    return &table->request->settings->warnings;
}

/* ---- header.c ---- */

bool drove_table_name_columns(struct table *table, drove_error *error);

/* Whether the frame has the width and the header, or none, that the schema was learnt from. */
bool drove_table_is_framed_as(const struct table *table, const struct schema *schema);

/* The place of the column with that name, in any letter case, or NO_PLACE. */
bool drove_table_find_column(struct table *table, struct cell name, size_t *place,
                             drove_error *error);

/* For messages: "a, b, c", cut short to fit. */
void drove_table_list_columns(const struct table *table, char *list, size_t size);

/* ---- roles.c ---- */

/* Adds the names that the options and a model's schema, which may be NULL, lead one to expect. */
bool drove_table_expect_names(const struct read_settings *settings, const struct schema *schema,
                              struct header_hints *hints, drove_error *error);

/* The place of the column that an option gives by name or by number. */
bool drove_table_find_option(struct table *table, const char *option, struct cell text,
                             size_t *place, drove_error *error);

/* Fills roles[frame.width], which starts as zeros. */
bool drove_table_assign_roles(struct table *table, enum role *roles, drove_error *error);

/* ---- binding.c ---- */

/* Fills places[column_count] with where each of the model's columns is in this file. */
bool drove_table_bind(struct table *table, size_t *places, drove_error *error);

/* ---- marks.c ---- */

/* Takes note of the marks that the sample's numbers prove in a column. */
void drove_table_sample_marks(struct table *table, size_t place);

/* Sets `*mark` to the decimal mark of a number, which its column decides if it cannot. */
bool drove_table_settle_mark(struct table *table, const struct record *row, size_t place,
                             const struct number *number, unsigned *mark, drove_error *error);

/* ---- learn.c ---- */

/* Reads all rows, once or twice, to find the schema. Leaves the stream at its start. */
bool drove_table_learn(struct table *table, struct dataset *dataset, drove_error *error);

/* ---- encode.c ---- */

/* Whether rows of this schema are stored sparse. */
bool drove_table_is_sparse(const struct schema *schema);

/* Reads all rows in the terms of `schema`, whose columns are at `places` in the file. */
bool drove_table_encode(struct table *table, const struct schema *schema, const size_t *places,
                        struct dataset *dataset, drove_error *error);

#endif
