#include "cli/output/help.h"

#include "base/sizes.h"

#include <string.h>

#define PAGE_WIDTH 80
#define TEXT_COLUMN 23

static struct help_entry describe_flag(const struct flag *flag, const char *group)
{
    struct help_entry entry = {.group = group};

    snprintf(entry.usage, sizeof entry.usage, "%s--%s%s%s",
             strcmp(flag->name, "output") == 0 ? "-o, " : "", flag->name,
             flag->placeholder != NULL ? " " : "",
             flag->placeholder != NULL ? flag->placeholder : "");
    snprintf(entry.text, sizeof entry.text, "%s", flag->help);
    return entry;
}

static void append(char *text, size_t size, const char *before, const char *part, const char *after)
{
    const size_t used = strlen(text);

    snprintf(text + used, size - used, "%s%s%s", before, part, after);
}

static struct help_entry describe_option(const struct option_spec *option, enum option_use use)
{
    const struct flag as_flag = {option->name, option->placeholder, option->help};
    struct help_entry entry = describe_flag(&as_flag, option->group);
    char choices[256];

    if ((option->lists & use) && !drove_value_has_commas(&option->value)) {
        append(entry.usage, sizeof entry.usage, "", ",...", "");
    }
    if (option->value.names != NULL) {
        drove_join_names(option->value.names, choices, sizeof choices);
        append(entry.text, sizeof entry.text, ": ", choices, "");
    }
    if (option->fallback != NULL) {
        append(entry.text, sizeof entry.text, " (default: ", option->fallback, ")");
    }
    return entry;
}

size_t list_help_entries(const struct command *command, struct help_entry *entries)
{
    static const struct flag common[] = {
        {"json", NULL, "print the result as one JSON object"},
        {"quiet", NULL, "print no progress"},
    };
    size_t count = 0;

    for (const struct flag *flag = command->flags; flag != NULL && flag->name != NULL; flag++) {
        entries[count++] = describe_flag(flag, "Options");
    }
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        entries[count++] = describe_flag(&common[i], "Options");
    }
    for (const struct option_spec *option = drove_option_table; option->name != NULL; option++) {
        if (option->uses & command->use) {
            entries[count++] = describe_option(option, command->use);
        }
    }
    return count;
}

/* Goes on from `column`, and starts each further line at `indent`. */
static void print_wrapped(const char *text, size_t column, size_t indent)
{
    for (bool first = true; *text != '\0'; first = false) {
        const size_t length = strcspn(text, " ");

        if (!first && column + 1 + length > PAGE_WIDTH) {
            printf("\n%*s", (int)indent, "");
            column = indent;
        } else if (!first) {
            putchar(' ');
            column++;
        }
        printf("%.*s", (int)length, text);
        column += length;
        text += length + strspn(text + length, " ");
    }
    putchar('\n');
}

static void print_examples(const char *lines)
{
    puts("Example:");
    while (*lines != '\0') {
        const size_t length = strcspn(lines, "\n");

        printf("  %.*s\n", (int)length, lines);
        lines += length + strspn(lines + length, "\n");
    }
}

void print_command_help(const struct command *command)
{
    struct help_entry entries[MAX_HELP_ENTRIES];
    const size_t count = list_help_entries(command, entries);

    print_examples(command->example);
    printf("\nUsage: drove %s", command->name);
    for (size_t i = 0; i < MAX_OPERANDS && command->operands[i] != NULL; i++) {
        printf(" %s", command->operands[i]);
    }
    puts(" [options]\n");
    print_wrapped(command->description, 0, 0);

    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(entries[i].group, entries[i - 1].group) != 0) {
            printf("\n%s:\n", entries[i].group);
        }
        printf("  %-*s  ", TEXT_COLUMN - 4, entries[i].usage);
        print_wrapped(entries[i].text, larger(strlen(entries[i].usage) + 4, TEXT_COLUMN),
                      TEXT_COLUMN);
    }
}

void print_overview(FILE *file)
{
    fputs("Example:\n"
          "  drove train table.csv --label price -o model.drove\n"
          "  drove predict model.drove new.csv\n"
          "\n"
          "Usage: drove COMMAND [options]\n"
          "\n"
          "Commands to " PROGRAM_SUMMARY ":\n",
          file);
    for (size_t i = 0; commands[i] != NULL; i++) {
        fprintf(file, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\ndrove COMMAND --help describes one, and drove --version names this release.\n", file);
}
