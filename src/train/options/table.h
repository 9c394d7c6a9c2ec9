/* Every option is declared once, in table.c. Its row fills a layer's settings, gives --help and the
 * man page, and decides what model files and checkpoints record. */
#ifndef DROVE_TRAIN_OPTIONS_TABLE_H
#define DROVE_TRAIN_OPTIONS_TABLE_H

#include "formats/read.h"
#include "train/options/values.h"
#include "train/train.h"

#define MAX_OPTIONS 96

struct option_paths {
    const char *init;
    const char *update;
    const char *validate;
    const char *validate_labels;
    const char *checkpoint;
    const char *resume;
};

struct drove_options {
    struct read_settings read; /* `task` is --task alone; `warnings` serves every layer */
    struct train_settings train;
    struct option_paths paths;
    struct measures measures;
    const struct ranks *ranks;
    struct interruption *interruption;

    /* By place in the table: the value as it was given, or NULL. The settings' text is here. */
    char *given[MAX_OPTIONS];
};

/* The commands that take an option. */
enum option_use {
    IN_TRAIN = 1 << 0,
    IN_PREDICT = 1 << 1,
    IN_EVAL = 1 << 2,
    IN_TUNE = 1 << 3,
    IN_INSPECT = 1 << 4,
    IN_SCALE = 1 << 5,
    IN_TOPOLOGY = 1 << 6,
    IN_GENERATE = 1 << 7,
    IN_PACK = 1 << 8,

    /* Not a command: naming the option makes a run an experiment in SGD (plan/finishing.c). */
    OF_SGD = 1 << 15,
};

/* Whether an option shapes the weights. A model file lists those that do, in the table's order, and
 * a checkpoint refuses to resume if one has changed. */
struct recording {
    enum {
        RECORD_NEVER,
        RECORD_ALWAYS,
        RECORD_UNLESS_DEFAULT, /* so that a new option leaves old checkpoints valid */
    } when;
    bool as_given; /* and not as used, where the automatic value depends on the team */
    bool (*applies)(const struct train_settings *settings); /* NULL for every run */
};

struct option_spec {
    const char *name;
    const char *placeholder; /* as in "--l2 X"; NULL for a switch */
    const char *help;
    const char *fallback; /* the default, in words, or NULL */
    const char *group;
    unsigned uses;
    unsigned lists; /* the commands that take several values for it */
    size_t offset;  /* of the setting, in struct drove_options */
    size_t size;
    struct value_spec value;
    struct recording recording;
};

/* Ends with a NULL name. */
extern const struct option_spec drove_option_table[];

/* NULL for an unknown name. */
const struct option_spec *drove_option_named(const char *name);

#endif
