#include "cli/output/print.h"

#include "cli/launch.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LINE_SIZE 2048
#define ERASE_LINE "\r\033[K"
#define RED "\033[1;31m"
#define YELLOW "\033[1;33m"
#define PLAIN "\033[0m"

static bool is_quiet;
static atomic_bool status_shown;

static bool on_terminal(void)
{
    const char *kind = getenv("TERM");

    return isatty(STDERR_FILENO) && (kind == NULL || strcmp(kind, "dumb") != 0);
}

static bool in_colour(void)
{
    const char *refusal = getenv("NO_COLOR");

    return on_terminal() && (refusal == NULL || refusal[0] == '\0');
}

/* Messages quote the user's files, whose control characters must not reach a terminal. */
static void format_line(char line[LINE_SIZE], const char *format, va_list arguments)
{
    vsnprintf(line, LINE_SIZE, format, arguments);
    for (char *at = line; *at != '\0'; at++) {
        if (((unsigned char)*at < ' ' && *at != '\t' && *at != '\n') || *at == '\177') {
            *at = '?';
        }
    }
}

static void print_line(const char *colour, const char *prefix, const char *format,
                       va_list arguments)
{
    const bool coloured = colour != NULL && in_colour();
    char line[LINE_SIZE];

    format_line(line, format, arguments);
    clear_status();
    fprintf(stderr, "%s%s%s%s\n", coloured ? colour : "", prefix, coloured ? PLAIN : "", line);
}

void print_note(const char *format, ...)
{
    va_list arguments;

    if (!is_quiet && launch_leads()) {
        va_start(arguments, format);
        print_line(NULL, "", format, arguments);
        va_end(arguments);
    }
}

void print_warning(const char *format, ...)
{
    va_list arguments;

    if (launch_leads()) {
        va_start(arguments, format);
        print_line(YELLOW, "drove: warning: ", format, arguments);
        va_end(arguments);
    }
}

PRINTF_LIKE(1) static void print_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line(RED, "drove: ", format, arguments);
    va_end(arguments);
}

void print_failure(const drove_error *error)
{
    print_error("%s", error->message);
}

bool shows_status(void)
{
    return !is_quiet && launch_leads() && on_terminal();
}

size_t status_width(void)
{
    struct winsize size = {0};

    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col - 1U : 79;
}

void print_status(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;

    if (!shows_status()) {
        return;
    }
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);

    /* A line that wrapped could not be erased. */
    fprintf(stderr, ERASE_LINE "%.*s", (int)status_width(), line);
    status_shown = true;
}

void clear_status(void)
{
    if (atomic_exchange(&status_shown, false)) {
        fputs(ERASE_LINE, stderr);
    }
}

void set_quiet(bool quiet)
{
    is_quiet = quiet;
}

bool flush_results(drove_error *error)
{
    errno = EIO; /* if only an earlier write failed, its cause is gone */
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL_SYSTEM(error, "standard output", "write");
}
