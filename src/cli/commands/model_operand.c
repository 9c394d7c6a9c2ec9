#include "cli/commands/model_operand.h"

#include "store/model_file.h"

/* LIBLINEAR takes the data before the model, so its users often swap the two. */
bool load_model_operand(drove_model **model, const struct arguments *arguments, drove_error *error)
{
    const char *first = arguments->operands[0];
    const char *second = arguments->operands[1];

    if (drove_is_model_file(second) && !drove_is_model_file(first)) {
        return FAIL(error, DROVE_BAD_OPTION, "%s is a model, and comes first: drove %s MODEL DATA",
                    second, arguments->command->name);
    }
    return drove_model_load(model, first, error) == DROVE_OK;
}
