/* From the words after a command's name to its operands, flags and options. */
#include "base/memory.h"
#include "base/sizes.h"
#include "cli/command.h"
#include "cli/launch.h"
#include "cli/output/print.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct parser {
    struct arguments *arguments;
    char *const *words;
    size_t count;
    size_t next;
    size_t operand_count;
    drove_error *error;
};

/* "--name", or "--name=value". */
struct option_word {
    char name[64];
    const char *value;
};

bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static const struct flag *flag_named(const struct command *command, const char *name)
{
    for (const struct flag *flag = command->flags; flag != NULL && flag->name != NULL; flag++) {
        if (strcmp(flag->name, name) == 0) {
            return flag;
        }
    }
    return NULL;
}

static bool *common_switch(struct arguments *arguments, const char *name)
{
    if (strcmp(name, "json") == 0) {
        return &arguments->json;
    }
    return strcmp(name, "quiet") == 0 ? &arguments->quiet : NULL;
}

/* Other programs' names for our options, which the search for a near spelling would miss. */
static const char *usual_meaning(const char *name)
{
    static const char *const meanings[][2] = {
        {"learning-rate", "lr"}, {"learning_rate", "lr"}, {"rate", "lr"},      {"passes", "epochs"},
        {"jobs", "threads"},     {"weight-decay", "l2"},  {"target", "label"},
    };

    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (strcmp(meanings[i][0], name) == 0) {
            return meanings[i][1];
        }
    }
    return name;
}

static bool refuse_option(const struct parser *parser, const char *word, const char *name)
{
    const struct command *command = parser->arguments->command;
    struct nearest nearest = {.word = usual_meaning(name)};

    drove_nearest_offer(&nearest, "help");
    drove_nearest_offer(&nearest, "json");
    drove_nearest_offer(&nearest, "quiet");
    for (const struct flag *flag = command->flags; flag != NULL && flag->name != NULL; flag++) {
        drove_nearest_offer(&nearest, flag->name);
    }
    for (const struct option_spec *option = drove_option_table; option->name != NULL; option++) {
        if (option->uses & command->use) {
            drove_nearest_offer(&nearest, option->name);
        }
    }

    const int length = (int)strcspn(word, "=");
    const struct option_spec *elsewhere = drove_option_named(name);

    if (elsewhere != NULL && !(elsewhere->uses & command->use)) {
        return FAIL(parser->error, DROVE_BAD_OPTION, "%s takes no --%s; see drove %s --help",
                    command->name, name, command->name);
    }
    if (nearest.name == NULL || strlen(name) < 2) {
        return FAIL(parser->error, DROVE_BAD_OPTION, "unknown option '%.*s'; see drove %s --help",
                    length, word, command->name);
    }
    return FAIL(parser->error, DROVE_BAD_OPTION, "unknown option '%.*s'; did you mean --%s?",
                length, word, nearest.name);
}

/* The next word is not taken if it looks like an option: "--label --json" lacks a value. */
static bool take_value(struct parser *parser, struct option_word *word, const char *placeholder)
{
    if (placeholder == NULL) {
        word->value = word->value != NULL ? word->value : "true";
        return true;
    }
    if (word->value == NULL && parser->next < parser->count &&
        strncmp(parser->words[parser->next], "--", 2) != 0) {
        word->value = parser->words[parser->next++];
    }
    return (word->value != NULL && word->value[0] != '\0') ||
           FAIL(parser->error, DROVE_BAD_OPTION, "--%s needs a value: --%s %s", word->name,
                word->name, placeholder);
}

static bool refuse_value(const struct parser *parser, const struct option_word *word)
{
    return FAIL(parser->error, DROVE_BAD_OPTION, "--%s takes no value", word->name);
}

/* Each value is assigned, which checks it. */
static bool append(struct parser *parser, struct option_list *list, const char *text, size_t length)
{
    if (!drove_reserve(&list->values, &list->capacity, list->count + 1, sizeof *list->values,
                       parser->error)) {
        return false;
    }

    char *value = drove_copy_text(text, length, parser->error);

    if (value == NULL) {
        return false;
    }
    list->values[list->count++] = value;
    return drove_options_assign(parser->arguments->options, list->option->name, value,
                                parser->error);
}

static bool extend_list(struct parser *parser, const struct option_spec *option, const char *text)
{
    struct arguments *arguments = parser->arguments;
    const struct option_list *known = list_named(arguments, option->name);
    struct option_list *list =
        &arguments
             ->lists[known != NULL ? (size_t)(known - arguments->lists) : arguments->list_count++];

    /* "0,2" is one --pin, and "compact,scatter" is two. */
    const bool is_one = drove_value_has_commas(&option->value) && !isalpha((unsigned char)*text);
    const char *separators = is_one ? "" : ",";

    list->option = option;
    do {
        const size_t length = strcspn(text, separators);

        if (!append(parser, list, text, length)) {
            return false;
        }
        text += length;
    } while (*text++ != '\0');
    return drove_options_assign(arguments->options, option->name, list->values[0], parser->error);
}

static bool set_option(struct parser *parser, const struct option_spec *option, const char *value)
{
    drove_options *options = parser->arguments->options;
    const char *earlier = drove_options_given(options, option->name);

    if (option->lists & parser->arguments->command->use) {
        return extend_list(parser, option, value);
    }
    if (!option->value.accumulates || earlier == NULL) {
        return drove_options_assign(options, option->name, value, parser->error);
    }

    const size_t size = strlen(earlier) + strlen(value) + sizeof ",";
    char *both = drove_allocate(size, 1, parser->error);

    if (both == NULL) {
        return false;
    }
    snprintf(both, size, "%s,%s", earlier, value);

    const bool done = drove_options_assign(options, option->name, both, parser->error);

    free(both);
    return done;
}

static struct option_word split_option(const char *text)
{
    const char *name = strcmp(text, "-o") == 0 ? "output" : text + (text[1] == '-' ? 2 : 1);
    const char *equals = strchr(name, '=');
    struct option_word word = {.value = equals != NULL ? equals + 1 : NULL};

    snprintf(word.name, sizeof word.name, "%.*s", (int)strcspn(name, "="), name);
    return word;
}

static bool take_option(struct parser *parser, const char *text)
{
    struct arguments *arguments = parser->arguments;
    struct option_word word = split_option(text);
    bool *common = common_switch(arguments, word.name);
    const struct flag *flag = flag_named(arguments->command, word.name);
    const struct option_spec *option = drove_option_named(word.name);

    if (text[1] != '-' && strcmp(text, "-o") != 0) {
        return refuse_option(parser, text, word.name);
    }
    if (common != NULL) {
        *common = true;
        return word.value == NULL || refuse_value(parser, &word);
    }
    if (flag != NULL) {
        if (flag->placeholder == NULL && word.value != NULL) {
            return refuse_value(parser, &word);
        }

        const bool taken = take_value(parser, &word, flag->placeholder);

        arguments->flags[flag - arguments->command->flags] = word.value;
        return taken;
    }
    if (option == NULL || !(option->uses & arguments->command->use)) {
        return refuse_option(parser, text, word.name);
    }
    return take_value(parser, &word, option->placeholder) && set_option(parser, option, word.value);
}

static bool wants_operand(const struct parser *parser)
{
    return parser->operand_count < MAX_OPERANDS &&
           parser->arguments->command->operands[parser->operand_count] != NULL;
}

static bool take_operand(struct parser *parser, const char *word)
{
    const struct command *command = parser->arguments->command;

    if (!wants_operand(parser)) {
        return FAIL(parser->error, DROVE_BAD_OPTION, "unexpected '%s'; %ssee drove %s --help", word,
                    flag_named(command, "output") != NULL ? "an output comes after -o; " : "",
                    command->name);
    }
    parser->arguments->operands[parser->operand_count++] = word;
    return true;
}

static bool take_words(struct parser *parser)
{
    const struct command *command = parser->arguments->command;
    bool options_ended = false;

    while (parser->next < parser->count) {
        const char *word = parser->words[parser->next++];
        const bool is_option = !options_ended && word[0] == '-' && word[1] != '\0';

        if (is_option && strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!(is_option ? take_option(parser, word) : take_operand(parser, word))) {
            return false;
        }
    }
    return !wants_operand(parser) ||
           FAIL(parser->error, DROVE_BAD_OPTION, "%s needs %s, as in: %.*s", command->name,
                command->operands[parser->operand_count], (int)strcspn(command->example, "\n"),
                command->example);
}

/* A study's runs often give the same warning, one after another. */
static void hear_warning(void *context, const char *message)
{
    static char last[1024];

    (void)context;
    if (strcmp(message, last) != 0) {
        print_warning("%s", message);
        snprintf(last, sizeof last, "%s", message);
    }
}

bool parse_arguments(struct arguments *arguments, const struct command *command, size_t count,
                     char *const *words, drove_error *error)
{
    struct parser parser = {.arguments = arguments, .words = words, .count = count, .error = error};

    *arguments = (struct arguments){.command = command};
    for (size_t i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        arguments->help |= asks_for_help(words[i]);
    }
    if (arguments->help) {
        return true;
    }

    if (drove_options_new(&arguments->options, error) != DROVE_OK) {
        return false;
    }
    drove_options_on_warning(arguments->options, hear_warning, NULL);
    arguments->options->train.parallel.pinning.policy = PIN_AUTO;
    arguments->options->ranks = command->spans_ranks ? launch_ranks() : NULL;
    return take_words(&parser);
}

void free_arguments(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->list_count; i++) {
        for (size_t j = 0; j < arguments->lists[i].count; j++) {
            free(arguments->lists[i].values[j]);
        }
        free(arguments->lists[i].values);
    }
    drove_options_destroy(arguments->options);
}

const char *flag_text(const struct arguments *arguments, const char *name)
{
    const struct flag *flag = flag_named(arguments->command, name);

    return flag != NULL ? arguments->flags[flag - arguments->command->flags] : NULL;
}

const char *given_text(const struct arguments *arguments, const char *name)
{
    const char *flag = flag_text(arguments, name);

    return flag != NULL ? flag : drove_options_given(arguments->options, name);
}

bool flag_count(const struct arguments *arguments, const char *name, size_t least, size_t most,
                size_t *value, drove_error *error)
{
    const struct value_spec spec = {.kind = VALUE_COUNT,
                                    .bounds = {.least = (double)least, .most = (double)most}};
    const char *text = flag_text(arguments, name);

    return text == NULL || drove_parse_value(name, &spec, text, value, error);
}

bool flag_number(const struct arguments *arguments, const char *name, struct bounds bounds,
                 double *value, drove_error *error)
{
    const struct value_spec spec = {.kind = VALUE_NUMBER, .bounds = bounds};
    const char *text = flag_text(arguments, name);

    return text == NULL || drove_parse_value(name, &spec, text, value, error);
}

const struct option_list *list_named(const struct arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->list_count; i++) {
        if (strcmp(arguments->lists[i].option->name, name) == 0) {
            return &arguments->lists[i];
        }
    }
    return NULL;
}
