/* Rows in memory, as the file gave them. Scaling is applied when a row is fetched (view.h), so one
 * copy serves every fold, trial and thread. */
#ifndef DROVE_DATA_DATASET_H
#define DROVE_DATA_DATASET_H

#include "data/derived/texts.h"
#include "data/schema.h"

#define MAX_ROWS ((size_t)UINT32_MAX - 1)
#define MAX_WIDTH ((size_t)INT32_MAX) /* of a dense row */

/* Only in rows read against a model's schema. */
#define UNSEEN_CLASS (-1.0F)
#define UNSEEN_ENTITY UINT32_MAX

enum layout {
    LAYOUT_SPARSE, /* starts, columns, values */
    LAYOUT_DENSE,  /* values[count x features] */
    LAYOUT_BYTES,  /* bytes[count x features], each read as byte / 255 */
    LAYOUT_PAIRS,  /* columns[count x 2]: a user and an item */
};

struct rows;

/* Rows that lie in a mapped file, in blocks of `block_rows`. Targets, weights and starts are sound
 * from the outset; a block's columns, values and bytes may be read once `admit` has passed it. */
struct mapping {
    size_t block_rows;
    size_t window_blocks; /* 0 if the file fits in memory, else how many to shuffle among */

    /* Checks a block on its first use. Any thread may call it. */
    bool (*admit)(struct mapping *mapping, size_t block);

    /* Fails if any block has been refused. */
    bool (*intact)(const struct mapping *mapping, drove_error *error);

    /* Advice: read this block ahead, or let go of it. */
    void (*advise)(struct mapping *mapping, size_t block, bool wanted);

    /* Releases itself, and whichever of the rows' arrays are its own, setting them to NULL. */
    void (*close)(struct mapping *mapping, struct rows *rows);
};

struct rows {
    enum layout layout;
    size_t count;
    uint64_t *starts; /* [count + 1] */
    uint32_t *columns;
    float *values; /* finite, but for a table's missing numbers, which are NaN */
    uint8_t *bytes;
    float *targets;      /* NULL, or [count]: a value, or the number of a class */
    float *weights;      /* NULL, or [count], none negative */
    float *difficulties; /* NULL, or [count], for a curriculum; NaN where it is missing */
    struct mapping *mapping;
    bool values_are_lent; /* they are the caller's: never written, never freed */
    struct texts texts;   /* only while a table is read: each row's cells of text */
};

/* Whether they lie in a file that does not fit in memory. */
static inline bool is_paged(const struct rows *rows)
{
    return rows->mapping != NULL && rows->mapping->window_blocks > 0;
}

/* Which rows a process keeps: those whose position is `index` modulo `count`. {0} keeps all, and
 * an index of `count` keeps none. The schema is that of the whole file either way. */
struct shard {
    size_t index;
    size_t count;
};

static inline bool shard_keeps(struct shard shard, size_t position)
{
    return shard.count == 0 || position % shard.count == shard.index;
}

/* How many of the first `rows` rows are kept. */
static inline size_t shard_size(struct shard shard, size_t rows)
{
    if (shard.count == 0) {
        return rows;
    }
    return shard.index < shard.count ? (rows + shard.count - 1 - shard.index) / shard.count : 0;
}

/* A table with many categories is sparse, and then stores every number, zeros too, so that
 * scaling can centre it. */
struct dataset {
    struct schema schema;
    struct rows rows;
    bool sharded; /* these rows are one rank's part of a larger set */

    /* NULL, or [features]: how many rows of the whole file hold each feature. */
    uint32_t *frequencies;
};

/* Both are harmless on {0}, and leave {0}. */
void drove_rows_free(struct rows *rows);
void drove_dataset_free(struct dataset *dataset);

#endif
