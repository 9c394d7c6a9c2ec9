#include "machine/load.h"

#include "base/sizes.h"
#include "machine/system_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

/* The counters advance every 10 ms. */
#define WATCH_MILLISECONDS 30

/* A team that was suspended while it chose must not hold up the others. */
#define MOST_WAIT_MILLISECONDS 200

static void pause_for(long milliseconds)
{
    struct timespec left = {.tv_nsec = milliseconds * 1000000};

    TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

/* The fourth field of /proc/loadavg is RUNNING/ALL, in threads, and the caller is one. */
static bool runs_alone(const char *root)
{
    char text[128];

    drove_system_text(root, "proc/loadavg", text, sizeof text);
    return strstr(text, " 1/") != NULL;
}

/* Adds `sign` times each CPU's working time less its idle time. A line of /proc/stat is
 * "cpuN user nice system idle iowait irq softirq ...". */
static void add_ticks(const char *root, long long sign, long long balances[MAX_CPUS])
{
    static const int weights[] = {1, 1, 1, -1, -1, 1, 1};
    char line[PATH_MAX];

    snprintf(line, sizeof line, "%s/proc/stat", root);

    FILE *file = fopen(line, "re");

    if (file == NULL) {
        return;
    }
    while (fgets(line, sizeof line, file) != NULL && strncmp(line, "cpu", 3) == 0) {
        const bool is_total = line[3] == ' ';
        char *field = NULL;
        const size_t cpu = strtoul(line + 3, &field, 10);

        for (size_t i = 0; !is_total && cpu < MAX_CPUS && i < COUNT_OF(weights); i++) {
            balances[cpu] += sign * weights[i] * strtoll(field, &field, 10);
        }
    }
    fclose(file);
}

void drove_find_busy_cpus(const char *root, struct cpu_mask *busy)
{
    long long *balances = runs_alone(root) ? NULL : calloc(MAX_CPUS, sizeof *balances);

    if (balances == NULL) {
        return;
    }
    add_ticks(root, -1, balances);
    pause_for(WATCH_MILLISECONDS);
    add_ticks(root, 1, balances);

    for (size_t cpu = 0; cpu < MAX_CPUS; cpu++) {
        if (balances[cpu] > 0) {
            CPU_SET_S(cpu, sizeof *busy, busy->sets);
        }
    }
    free(balances);
}

/* Whether another team has any of the `count` CPUs from `first` on. A count of 0 has no end. */
static bool is_reserved(int file, off_t first, off_t count)
{
    struct flock probe = {.l_type = F_WRLCK, .l_start = first, .l_len = count};

    return fcntl(file, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

static void await_turn(int file)
{
    for (int waited = 0; waited < MOST_WAIT_MILLISECONDS; waited++) {
        if (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            return;
        }
        pause_for(1);
    }
}

void drove_reservation_open(struct reservation *reservation, const char *root,
                            struct cpu_mask *busy)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/sys/devices/system/cpu/online", root);

    const int file = open(path, O_RDONLY | O_CLOEXEC);

    *reservation = (struct reservation){.is_open = file >= 0, .file = file};
    if (file < 0) {
        return;
    }

    await_turn(file);
    for (int cpu = 0; cpu < MAX_CPUS && is_reserved(file, cpu, 0); cpu++) {
        if (is_reserved(file, cpu, 1)) {
            CPU_SET_S(cpu, sizeof *busy, busy->sets);
        }
    }
}

void drove_reserve_cpus(struct reservation *reservation, const struct place *places, size_t count)
{
    if (!reservation->is_open) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        struct flock lock = {.l_type = F_RDLCK, .l_start = places[i].cpu, .l_len = 1};

        fcntl(reservation->file, F_OFD_SETLK, &lock);
    }
    flock(reservation->file, LOCK_UN);
}

void drove_reservation_close(struct reservation *reservation)
{
    if (reservation->is_open) {
        close(reservation->file);
    }
    *reservation = (struct reservation){0};
}
