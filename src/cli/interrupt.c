#include "cli/interrupt.h"

#include "base/clock.h"
#include "cli/launch.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_TEMPORARIES 8
#define UNSETTLED (-1)

/* timeout(1) and launchers send one signal twice: to the process, and to its group. */
#define REPEAT_MILLISECONDS 1000

/* The handler may run on any thread, so all that it reads is atomic or published by an atomic. */
struct interruption interruption;
static bool speaks;
static atomic_llong first_signal; /* in milliseconds; 0 for none */
static atomic_int settled_status = UNSETTLED;
static atomic_size_t temporary_count;
static char temporaries[MAX_TEMPORARIES][PATH_MAX];

/* Only if that cannot block. On a terminal it replaces the progress bar. */
static void say(const char *message)
{
    static const char erase_line[] = "\r\033[K";
    struct pollfd stream = {.fd = STDERR_FILENO, .events = POLLOUT};

    if (speaks && poll(&stream, 1, 0) == 1 && stream.revents == POLLOUT &&
        write(STDERR_FILENO, erase_line, isatty(STDERR_FILENO) ? strlen(erase_line) : 0) >= 0) {
        (void)!write(STDERR_FILENO, message, strlen(message));
    }
}

static bool is_insistent(void)
{
    const long long now = (long long)(1e3 * seconds_now()) + 1;
    long long first = 0;

    return !atomic_compare_exchange_strong(&first_signal, &first, now) &&
           now - first >= REPEAT_MILLISECONDS;
}

/* The request comes before the look at the work. The run does both in the other order, so one of
 * the two sees the other. */
static void on_interrupt(int number)
{
    (void)number;
    if (settled_status != UNSETTLED) {
        _exit(settled_status);
    }
    interruption.is_requested = true;

    const enum work_state work = interruption.work;

    if (work == WORK_UNSAVED && !is_insistent()) {
        return;
    }
    say(work == WORK_SAVED ? "drove: interrupted; add --resume and the checkpoint to go on\n"
                           : "drove: interrupted\n");
    for (size_t i = 0; i < temporary_count; i++) {
        unlink(temporaries[i]);
    }
    _exit(EXIT_INTERRUPTED);
}

void handle_signals(void)
{
    const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};

    speaks = launch_leads();
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    /* A write past the limit on file sizes then fails like any other, and is reported. */
    signal(SIGXFSZ, SIG_IGN);
}

void settle_exit_status(int status)
{
    settled_status = status;
}

void outlive_closed_pipes(void)
{
    signal(SIGPIPE, SIG_IGN);
}

void remove_on_interrupt(const char *path)
{
    if (temporary_count < MAX_TEMPORARIES) {
        snprintf(temporaries[temporary_count], PATH_MAX, "%s", path);
        temporary_count++;
    }
}
