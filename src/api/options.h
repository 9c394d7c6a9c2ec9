/* Options by name. One table (option_table.c) fills each layer's own settings, and also gives
 * --help and the man page. */
#ifndef DROVE_API_OPTIONS_H
#define DROVE_API_OPTIONS_H

#include "api/values.h"
#include "formats/read.h"
#include "train/train.h"

#define MAX_OPTIONS 64

struct option_paths {
    const char *init;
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
    struct value_spec value;
};

/* Ends with a NULL name. */
extern const struct option_spec drove_option_table[];

/* NULL for an unknown name. */
const struct option_spec *drove_option_named(const char *name);

/* For options that live on the stack. The defaults hold nothing that needs releasing. */
struct drove_options drove_default_options(void);
void drove_options_release(struct drove_options *options);

/* The caller's options, or the defaults in place of NULL. Borrowed: never release the result. */
static inline struct drove_options options_or_defaults(const struct drove_options *options)
{
    return options != NULL ? *options : drove_default_options();
}

/* NULL copies the defaults. A failure leaves nothing to release. */
bool drove_options_copy(struct drove_options *copy, const struct drove_options *options,
                        drove_error *error);

/* A failure leaves the options as they were. */
bool drove_options_assign(struct drove_options *options, const char *name, const char *value,
                          drove_error *error);

/* The value as it was given, or NULL. */
const char *drove_options_given(const struct drove_options *options, const char *name);

/* How to read training data: the task and `ratings` follow --model and --task, and the rows are
 * dealt among the ranks. Fails where the two options conflict. */
bool drove_options_reading(const struct drove_options *options, struct read_settings *settings,
                           drove_error *error);

#endif
