/* Reading a data file of any format, known by its content. "-" is standard input. */
#ifndef DROVE_FORMATS_READ_H
#define DROVE_FORMATS_READ_H

#include "data/dataset.h"

enum letter_case {
    LETTER_CASE_FOLD,
    LETTER_CASE_EXACT,
};

/* {0} is the default. Text is as the user typed it. */
struct read_settings {
    const char *format;
    const char *encoding;
    const char *labels_path;
    const char *label;
    const char *weight;
    const char *difficulty;
    const char *drop;
    const char *categorical;
    const char *text;
    const char *cross;
    size_t ngrams; /* 0 for words alone */
    enum letter_case letter_case;
    enum task task;
    const char *counts_for; /* NULL, or a loss that takes no negative label, and no offset */
    bool ratings;           /* text is "user item rating", or with TASK_NONE "user item [count]" */
    bool only_pairs;        /* in that second case, ignore any third column */

    /* Use all of `threads` even where there are fewer cores, to study a larger machine. */
    bool oversubscribe;
    size_t threads; /* 0 for all usable cores; the result does not depend on it */

    /* For tests, which want many blocks of a small file. Unless it is 0, `threads` is also taken
     * at its word, and not cut down to suit the cores and the file. */
    size_t block_bytes;

    struct shard shard;
    struct warnings warnings;
};

/* Takes the next rows of a file, in order. Returning false ends the reading with that error. */
struct batch_sink {
    bool (*take)(void *context, const struct dataset *batch, drove_error *error);
    void *context;
};

/* Cells that travel beside a table's rows. Starts as {0}, but for the list. */
struct kept_cells {
    const char *list; /* of columns, as --keep gives it */
    struct texts names;
    struct texts cells; /* row after row; the reader only adds to them */
};

struct named_columns;
struct spelling_cache;

struct read_request {
    const char *path;
    const struct read_settings *settings;

    /* NULL learns a schema from the file. Otherwise rows come in these terms. */
    const struct schema *schema;

    /* NULL, or the schema of a model that the rows will update. A table's is also given as
     * `schema`, and takes in whatever is new. Other rows come in their own terms, and may have one
     * class. */
    struct schema *growing;

    /* With a schema: the rows will train its model, so options for columns may have been given. */
    bool is_for_warm_start;

    /* With a schema: a file without labels is fine, and gives rows without targets. */
    bool labels_optional;

    /* With a schema: rows go here in bounded memory, and the data set is left empty. */
    const struct batch_sink *sink;

    /* Without a schema: taken off each label, which must be a value. drove_read finds its own. */
    double target_offset;

    /* NULL, or what is read in place of a file; `path` is then only a name. The data set gets no
     * copy of a schema, unless that is growing. */
    const struct named_columns *columns;

    struct spelling_cache *spellings; /* NULL, or the schema's */
    struct kept_cells *kept;          /* NULL, or with a sink: filled before each batch */
};

/* A failure leaves {0}. */
bool drove_read(const struct read_request *request, struct dataset *dataset, drove_error *error);

/* Writes `input` as a packed data set, in bounded memory. */
bool drove_pack(const char *input, const struct read_settings *settings, const char *output,
                drove_error *error);

#endif
