/* What `recommend` and `eval` share: --seen and --top. */
#ifndef DROVE_CLI_COMMANDS_TOP_LISTS_H
#define DROVE_CLI_COMMANDS_TOP_LISTS_H

#include "cli/command.h"

/* --top, or its default. Fails for a model that makes no lists. */
bool list_length(const struct arguments *arguments, const drove_model *model, size_t *top,
                 drove_error *error);

/* Reads users and items under their own ids, so that those the model never saw are kept. A NULL
 * path leaves `*data` alone. */
bool read_pairs(drove_data **data, const char *path, bool has_counts,
                const struct arguments *arguments, drove_error *error);

bool asks_for_lists(const drove_model *model, const struct arguments *arguments);

/* Prints precision, recall and NDCG on the command's DATA. */
bool evaluate_lists(const drove_model *model, const struct arguments *arguments,
                    drove_error *error);

#endif
