/* A command of the program: one file that defines a descriptor, and one line in commands.c. */
#ifndef DROVE_CLI_COMMAND_H
#define DROVE_CLI_COMMAND_H

#include "api/options.h"

#define MAX_OPERANDS 2
#define MAX_FLAGS 24

/* An option of the command's own, beside those that it takes from the library's table. Every
 * command also has --help, --json and --quiet. */
struct flag {
    const char *name;        /* "output" can also be written -o */
    const char *placeholder; /* as in "--folds K"; NULL for a switch */
    const char *help;
};

/* The values of an option that the command takes several of (`lists` in the table), each checked
 * already. Commas separate them, and so does repeating the option, which is the only way for
 * --hidden. An option that was given one value has a list of one. */
struct option_list {
    const struct option_spec *option;
    char **values;
    size_t count;
    size_t capacity;
};

struct arguments {
    const struct command *command;
    const char *operands[MAX_OPERANDS];
    bool help;
    bool json;
    bool quiet;

    /* With --pin auto by default, with warnings going to standard error. An option with a list
     * has its first value here. */
    drove_options *options;

    struct option_list lists[MAX_OPTIONS]; /* in the order given */
    size_t list_count;
    const char *flags[MAX_FLAGS]; /* see flag_text */
};

struct command {
    const char *name;
    const char *operands[MAX_OPERANDS]; /* all are required: {"MODEL", "DATA"} */
    const char *summary;                /* one line, in lower case */
    const char *example;                /* whole command lines, separated by newlines */
    const char *description;            /* a paragraph, which is wrapped to fit */
    enum option_use use;                /* which options of the table it takes; 0 for none */
    const struct flag *flags;           /* ends with a NULL name; may be NULL */
    bool spans_ranks;                   /* under a launcher; otherwise the first rank works alone */

    /* main prints a failure as "drove: MESSAGE" and exits with 2 for DROVE_BAD_OPTION, 130 for
     * DROVE_INTERRUPTED and otherwise 1. It also checks all writes to standard output. */
    bool (*run)(const struct arguments *arguments, drove_error *error);
};

/* Ends with NULL. */
extern const struct command *const commands[];

bool asks_for_help(const char *word);

/* `words` follow the command's name. Free the arguments also after a failure. */
bool parse_arguments(struct arguments *arguments, const struct command *command, size_t count,
                     char *const *words, drove_error *error);
void free_arguments(struct arguments *arguments);

/* A flag's value: NULL if it was not given, and "true" for a switch that was. */
const char *flag_text(const struct arguments *arguments, const char *name);

/* The same for a flag or an option. */
const char *given_text(const struct arguments *arguments, const char *name);

/* These leave `*value` alone if the flag was not given. */
bool flag_count(const struct arguments *arguments, const char *name, size_t least, size_t most,
                size_t *value, drove_error *error);
bool flag_number(const struct arguments *arguments, const char *name, struct bounds bounds,
                 double *value, drove_error *error);

/* NULL if the option was not given. */
const struct option_list *list_named(const struct arguments *arguments, const char *name);

/* Call before any long work, with the names of the flags and options that are files to write,
 * ending with NULL. Fails if one cannot be written, or is the same file as another or as an input.
 * Among ranks it is collective. */
bool check_outputs(const struct arguments *arguments, const char *const *names, drove_error *error);

#endif
