/* How long some work would take if every worker had a core to itself, measured on any number of
 * cores.
 *
 * Between two barriers a team is as slow as its slowest worker, by CPU time. The critical path is
 * the sum of those stretches, the barriers, and all that runs outside a team. It counts the traffic
 * between cores but gives it no time, and knows nothing of waiting for a lock. */
#ifndef DROVE_MACHINE_CRITICAL_PATH_H
#define DROVE_MACHINE_CRITICAL_PATH_H

#include "base/error.h"

#define BARRIER_SECONDS 2e-6 /* on a large server */

/* What workers read from outside their own caches, by their own count. */
struct traffic {
    double steps;
    double fetched_bytes;  /* that other workers wrote */
    double streamed_bytes; /* of the rows */
};

struct critical_path {
    double serial;    /* seconds outside any team */
    double shared;    /* the workers' mean, over all stretches */
    double imbalance; /* how much longer the slowest took */
    size_t barriers;
    struct traffic traffic; /* of the worker that fetches most, but streamed by all */
};

static inline double path_seconds(const struct critical_path *path)
{
    return path->serial + path->shared + path->imbalance + (double)path->barriers * BARRIER_SECONDS;
}

/* The times of every stretch, for work that is measured more than once. Interrupts add time to some
 * stretch of some worker, and the slowest of many workers is nearly always one that was hit. So
 * each keeps its least time over the runs, provided that these have the same stretches. Starts as
 * {0}; free `seconds`. */
struct stretch_log {
    float *seconds;
    size_t count;
    size_t capacity;
};

/* Measures the calling thread, and every team that it starts, from one call to the other. */
void drove_path_begin(struct stretch_log *log);
struct critical_path drove_path_end(void);

/* The rest is for team.c. A measured team runs on one CPU, one member at a time and in order, so
 * that members neither interrupt each other nor depend on how the system schedules them. */
struct path_trace;

/* Leaves `*trace` NULL unless the calling thread is being measured. */
bool drove_trace_open(struct path_trace **trace, size_t workers, drove_error *error);
void drove_trace_close(struct path_trace *trace);

/* Each member calls these in place of pinning itself, of the barrier, and of unpinning itself. */
void drove_trace_start(struct path_trace *trace, size_t index);
void drove_trace_wait(struct path_trace *trace, size_t index, size_t count);
void drove_trace_finish(struct path_trace *trace, size_t index, size_t count);

void drove_trace_task(struct path_trace *trace, size_t index);
void drove_trace_traffic(struct path_trace *trace, size_t index, struct traffic traffic);

#endif
