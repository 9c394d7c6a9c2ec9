/* What the steps of reading a table share. table.c puts them in order. */
#ifndef DROVE_FORMATS_TABLE_TABLE_H
#define DROVE_FORMATS_TABLE_TABLE_H

#include "formats/io/parallel_reader.h"
#include "formats/table/parse/number.h"
#include "formats/table/sniff/frame.h"

#define NO_PLACE SIZE_MAX

/* What the options ask of a column. */
enum role {
    ROLE_FREE, /* its content decides */
    ROLE_CATEGORICAL,
    ROLE_CROSSED, /* and so categorical */
    ROLE_TEXT,
    ROLE_DROPPED,
    ROLE_WEIGHT,
    ROLE_DIFFICULTY, /* the schema ignores it */
    ROLE_LABEL,
};

/* What is known of the decimal mark of a column, as sets of marks. */
struct marks {
    unsigned char known;   /* proven before the rows are encoded */
    unsigned char proven;  /* by the rows encoded so far */
    unsigned char doubted; /* seen in numbers such as 1,234 */
    unsigned char assumed; /* for those numbers */
};

struct table {
    const struct read_request *request;
    struct stream *stream;
    const char *path;
    struct frame frame;
    struct reading_plan plan;

    /* Only if the schema was learnt from this file. */
    size_t rows;
    struct names label_words;
    struct pairs crosses; /* the places that --cross names */
    bool crosses_all;

    struct names names;         /* [frame.width], made distinct */
    struct folded_index folded; /* the place of each name, where only one has that key */

    struct marks *marks;       /* [frame.width] */
    unsigned char marks_known; /* in any column of numbers */
};

static inline const struct warnings *warnings_of(const struct table *table)
{
    return &table->request->settings->warnings;
}

static inline enum case_rule case_rule_asked(const struct read_settings *settings)
{
    return settings->letter_case == LETTER_CASE_EXACT ? CASE_EXACT : CASE_REGULAR;
}

/* Takes the first item off a list such as "a, b". */
static inline struct cell take_item(struct cell *list)
{
    const char *comma = memchr(list->text, ',', list->length);
    const struct cell item = {list->text,
                              comma != NULL ? (size_t)(comma - list->text) : list->length};

    *list = cell_from(*list, item.length + (comma != NULL));
    return drove_cell_trim(item);
}

/* ---- sniff/header.c ---- */

bool drove_table_name_columns(struct table *table, drove_error *error);

/* Whether the frame has the width and the header, or none, that the schema was learnt from. */
bool drove_table_is_framed_as(const struct table *table, const struct schema *schema);

/* The place of the column with that name, in any letter case, or NO_PLACE. */
bool drove_table_find_column(struct table *table, struct cell name, size_t *place,
                             drove_error *error);

/* For messages: "a, b, c", cut short to fit. */
void drove_table_list_columns(const struct table *table, char *list, size_t size);

/* ---- sniff/lookup.c ---- */

/* The place of the column that an option gives by name or by number. */
bool drove_table_find_option(struct table *table, const char *option, struct cell text,
                             size_t *place, drove_error *error);

/* Starts as {0}; free `items` afterwards. */
struct places {
    size_t *items;
    size_t count;
    size_t capacity;
};

/* The same for a list such as "a, b", in its order. */
bool drove_table_find_list(struct table *table, const char *option, const char *text,
                           struct places *places, drove_error *error);

/* ---- sniff/roles.c ---- */

/* Adds the names that the options and a model's schema, which may be NULL, lead one to expect. */
bool drove_table_expect_names(const struct read_settings *settings, const struct schema *schema,
                              struct header_hints *hints, drove_error *error);

/* Fills roles[frame.width], which starts as zeros. */
bool drove_table_assign_roles(struct table *table, enum role *roles, drove_error *error);

/* ---- sniff/crossing.c ---- */

/* Fills the table's `crosses` and `crosses_all`. */
bool drove_table_name_crosses(struct table *table, drove_error *error);

/* Puts them into a schema that has its columns. */
bool drove_table_add_crosses(const struct table *table, struct schema *schema, drove_error *error);

/* ---- sniff/binding.c ---- */

/* Fills places[column_count] with where each of the model's columns is in this file. */
bool drove_table_bind(struct table *table, size_t *places, drove_error *error);

/* ---- sniff/overruled.c ---- */

/* For a warm start, or for an update once its schema has grown. */
bool drove_table_warn_of_overruled(struct table *table, const size_t *places, drove_error *error);

/* ---- parse/missing_label.c ---- */

bool drove_table_lacks_label(const struct table *table, const struct record *row, size_t place);

/* ---- sniff/learn.c ---- */

/* Reads all rows, once or twice, to find the schema. Leaves the stream at its start. */
bool drove_table_learn(struct table *table, struct dataset *dataset, drove_error *error);

/* ---- parse/encode.c ---- */

/* Whether rows of this schema are stored sparse. */
bool drove_table_is_sparse(const struct schema *schema);

/* Reads all rows in the terms of `schema`, whose columns are at `places` in the file. */
bool drove_table_encode(struct table *table, const struct schema *schema, const size_t *places,
                        struct dataset *dataset, drove_error *error);

#endif
