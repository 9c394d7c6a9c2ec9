#include "cli/command.h"

extern const struct command eval_command;
extern const struct command export_command;
extern const struct command generate_command;
extern const struct command inspect_command;
extern const struct command pack_command;
extern const struct command predict_command;
extern const struct command recommend_command;
extern const struct command scale_command;
extern const struct command topology_command;
extern const struct command train_command;
extern const struct command tune_command;

/* In the order of --help. */
// clang-format off
const struct command *const commands[] = {
    &train_command,
    &predict_command,
    &eval_command,
    &recommend_command,
    &tune_command,
    &inspect_command,
    &scale_command,
    &topology_command,
    &generate_command,
    &pack_command,
    &export_command,
    NULL,
};
// clang-format on
