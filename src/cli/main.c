/* The program: finds the command, runs it, and turns the outcome into an exit status. */
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/launch.h"
#include "cli/output/help.h"
#include "cli/output/print.h"
#include "machine/memory_limit.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The next file to be opened would take a closed stream's number, and get what is printed. So
 * /dev/null takes the number, opened for the opposite direction, so that using the stream still
 * fails. */
static bool occupy_closed_streams(drove_error *error)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0) {
            return FAIL_SYSTEM(error, "/dev/null", "open");
        }
    }
    return true;
}

static const struct command *find_command(const char *name, drove_error *error)
{
    struct nearest nearest = {.word = name};

    for (size_t i = 0; commands[i] != NULL; i++) {
        if (strcmp(commands[i]->name, name) == 0) {
            return commands[i];
        }
        drove_nearest_offer(&nearest, commands[i]->name);
    }

    if (nearest.name != NULL) {
        drove_refuse_unknown(&nearest, "command", "", error);
    } else {
        drove_fail(error, DROVE_BAD_OPTION, "unknown command '%s'; drove --help lists them", name);
    }
    return NULL;
}

static bool run_command(const char *name, size_t count, char *const *words, drove_error *error)
{
    const struct command *command = find_command(name, error);
    struct arguments arguments;

    if (command == NULL) {
        return false;
    }

    bool done = parse_arguments(&arguments, command, count, words, error);

    /* Also after a wrong option, which may be this rank's alone. With --help there are no options.
     */
    if (command->spans_ranks && arguments.options != NULL) {
        done = launch_join_ranks(&arguments.options->read.warnings, error) && done;
    }

    set_quiet(arguments.quiet);
    if (done && arguments.help && launch_leads()) {
        print_command_help(command);
    } else if (done && !arguments.help && (command->spans_ranks || launch_leads())) {
        done = command->run(&arguments, error);
    }
    free_arguments(&arguments);
    return done;
}

static bool run(size_t count, char *const *words, drove_error *error)
{
    if (count == 0) {
        if (launch_leads()) {
            print_overview(stderr);
        }
        return FAIL(error, DROVE_BAD_OPTION, "a command is needed");
    }

    const bool help = asks_for_help(words[0]) || strcmp(words[0], "help") == 0;

    if (help && count > 1) {
        return run_command(words[1], 1, (char *[]){"--help"}, error);
    }
    if (!help && strcmp(words[0], "--version") != 0) {
        return run_command(words[0], count - 1, words + 1, error);
    }

    if (help && launch_leads()) {
        print_overview(stdout);
    } else if (launch_leads()) {
        printf("drove %s\n", drove_version());
    }
    return true;
}

static int exit_status(drove_status status)
{
    if (status == DROVE_INTERRUPTED) {
        return EXIT_INTERRUPTED;
    }
    return status == DROVE_BAD_OPTION ? 2 : 1;
}

int main(int argc, char **argv)
{
    drove_error error = {0};
    bool done = occupy_closed_streams(&error) && launch_start(argv, &error);

    if (done) {
        handle_signals();
        drove_save_address_space();
        done = run(argc > 0 ? (size_t)argc - 1 : 0, argv + 1, &error) && flush_results(&error);
    }

    clear_status();
    if (launch_must_report(!done)) {
        print_failure(&error);
    }

    const int status = done ? 0 : exit_status(error.status);

    settle_exit_status(status);
    return launch_end(status);
}
