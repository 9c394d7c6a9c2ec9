/* Which CPU each worker gets. A pure function of a list of CPUs: it asks the system nothing. */
#ifndef DROVE_MACHINE_PLACEMENT_H
#define DROVE_MACHINE_PLACEMENT_H

#include "base/error.h"

enum pin_policy {
    PIN_NONE,
    PIN_COMPACT,
    PIN_SCATTER,
    PIN_LIST,
    PIN_AUTO, /* compact, on the cores that idle_cores.h chooses */
};

struct pinning {
    enum pin_policy policy;
    const char *list; /* for PIN_LIST: the system's CPU numbers, as in "0,2,8-11" */

    /* Processes that share this one's CPUs each take their own part of them. 0 parts is 1. */
    size_t part;
    size_t parts;
};

/* One hardware thread. */
struct place {
    int cpu;   /* the system's number, as taskset takes it */
    int core;  /* numbered through the whole machine, neighbours next to each other */
    int cache; /* its L3; only in a topology from a file */
    int package;
    int numa;
    int speed; /* of its kind of core: a larger number is faster */
};

/* Fills places[workers] from allowed[count], which is not empty and has each core's hardware
 * threads together. Every core gets one worker, fast cores first, before any gets a second; when
 * all CPUs are taken, the order repeats. A worker's place does not depend on how many follow it.
 * PIN_NONE and PIN_AUTO are planned as PIN_COMPACT. */
bool drove_place_workers(const struct place *allowed, size_t count, const struct pinning *pinning,
                         size_t workers, struct place *places, drove_error *error);

/* The physical cores among allowed[count]. */
size_t drove_count_cores(const struct place *allowed, size_t count);

#endif
