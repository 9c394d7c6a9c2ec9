/* Which CPUs other programs are using.
 *
 * The kernel's counters show all that run, in any container, but only after some milliseconds. So
 * that teams which start together miss each other too, each also reserves its CPUs: it holds a read
 * lock on byte N of one of the kernel's files for CPU N. That writes nothing, needs no rights, and
 * ends with the process.
 *
 * `root` goes before /proc and /sys: "" except in tests. What cannot be read counts as idle. */
#ifndef DROVE_MACHINE_LOAD_H
#define DROVE_MACHINE_LOAD_H

#include "machine/cpus.h"
#include "machine/placement.h"

/* Adds the CPUs that are mostly working. Takes 30 ms, unless nothing else is running. */
void drove_find_busy_cpus(const char *root, struct cpu_mask *busy);

/* Starts as {0}. */
struct reservation {
    bool is_open;
    int file;
};

/* Adds the CPUs that other teams have reserved. Until drove_reserve_cpus, other teams wait here. */
void drove_reservation_open(struct reservation *reservation, const char *root,
                            struct cpu_mask *busy);

void drove_reserve_cpus(struct reservation *reservation, const struct place *places, size_t count);

/* Gives the CPUs back. Harmless on {0}. */
void drove_reservation_close(struct reservation *reservation);

#endif
