/* Options set by name, and the public handle that holds them. */
#ifndef DROVE_API_OPTIONS_H
#define DROVE_API_OPTIONS_H

#include "train/options/table.h"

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
 * sharded among the ranks. Fails where the two options conflict. */
bool drove_options_reading(const struct drove_options *options, struct read_settings *settings,
                           drove_error *error);

/* For read_settings.counts_for. The loss may be NULL. */
static inline const char *name_if_counts(const struct loss *loss)
{
    return loss != NULL && loss->needs_counts ? loss->name : NULL;
}

#endif
