/* A program of its own, which writes drove(1) from the tables that give --help. */
#include "cli/output/help.h"
#include "cli/output/print.h"

#include <stdlib.h>
#include <string.h>

/* \& keeps a leading dot or apostrophe from being read as a request. */
static void write_line(const char *text)
{
    fputs("\\&", stdout);
    for (; *text != '\0'; text++) {
        if (*text == '-') {
            fputs("\\-", stdout);
        } else if (*text == '\\') {
            fputs("\\e", stdout);
        } else {
            putchar(*text);
        }
    }
    putchar('\n');
}

static void write_entry(const char *term, const char *text)
{
    puts(".TP\n.B");
    write_line(term);
    write_line(text);
}

static void write_command(const struct command *command)
{
    struct help_entry entries[MAX_HELP_ENTRIES];
    const size_t count = list_help_entries(command, entries);

    printf(".SH \"drove %s", command->name);
    for (size_t i = 0; i < MAX_OPERANDS && command->operands[i] != NULL; i++) {
        printf(" %s", command->operands[i]);
    }
    puts("\"");
    write_line(command->description);
    puts(".PP\n.EX");
    write_line(command->example);
    puts(".EE");

    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(entries[i].group, entries[i - 1].group) != 0) {
            printf(".SS %s\n", entries[i].group);
        }
        write_entry(entries[i].usage, entries[i].text);
    }
}

int main(void)
{
    drove_error error;

    printf(".TH DROVE 1 \"\" \"drove %s\"\n.nh\n.ad l\n", drove_version());
    puts(".SH NAME\ndrove \\- " PROGRAM_SUMMARY);
    puts(".SH SYNOPSIS\n.B drove\n.I command\n.RI [ options ]\n.SH DESCRIPTION");
    write_line("Results go to standard output, and progress and warnings to standard error. "
               "A data file of - is standard input.");
    for (size_t i = 0; commands[i] != NULL; i++) {
        write_entry(commands[i]->name, commands[i]->summary);
    }
    for (size_t i = 0; commands[i] != NULL; i++) {
        write_command(commands[i]);
    }

    puts(".SH EXIT STATUS");
    write_entry("0", "done");
    write_entry("1", "failed");
    write_entry("2", "wrong usage");
    write_entry("130", "interrupted by Ctrl-C or SIGTERM");
    puts(".SH ENVIRONMENT");
    write_entry("NO_COLOR", "turns colour off");
    write_entry("OMP_PROC_BIND, OMP_PLACES", "leave the workers' placement to OpenMP");
    return flush_results(&error) ? EXIT_SUCCESS : EXIT_FAILURE;
}
