/* The MODEL of a command that takes MODEL DATA. */
#ifndef DROVE_CLI_COMMANDS_MODEL_OPERAND_H
#define DROVE_CLI_COMMANDS_MODEL_OPERAND_H

#include "cli/command.h"

bool load_model_operand(drove_model **model, const struct arguments *arguments, drove_error *error);

#endif
