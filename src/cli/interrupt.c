#include "cli/interrupt.h"

#include "base/clock.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_TEMPORARIES 8

/* timeout(1) and launchers send one signal twice: to the process, and to its group. */
#define REPEAT_MILLISECONDS 1000

/* The handler may run on any thread, so all that it reads is atomic or published by an atomic. */
static atomic_bool deferring;
static atomic_llong first_signal; /* in milliseconds; 0 for none */
static atomic_size_t temporary_count;
static char temporaries[MAX_TEMPORARIES][PATH_MAX];

static void on_interrupt(int number)
{
    const long long now = (long long)(1e3 * seconds_now()) + 1;
    long long first = 0;

    (void)number;
    if (deferring && (atomic_compare_exchange_strong(&first_signal, &first, now) ||
                      now - first < REPEAT_MILLISECONDS)) {
        return;
    }
    for (size_t i = 0; i < temporary_count; i++) {
        unlink(temporaries[i]);
    }
    _exit(EXIT_INTERRUPTED);
}

void handle_signals(void)
{
    const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    /* A write past the limit on file sizes then fails like any other, and is reported. */
    signal(SIGXFSZ, SIG_IGN);
}

void defer_interrupts(void)
{
    deferring = true;
}

bool was_interrupted(void)
{
    return first_signal != 0;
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
