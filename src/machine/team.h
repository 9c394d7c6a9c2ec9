/* A team of pinned workers: one OpenMP parallel region, and a barrier for use inside it. */
#ifndef DROVE_MACHINE_TEAM_H
#define DROVE_MACHINE_TEAM_H

#include "base/error.h"
#include "machine/cpus.h"
#include "machine/critical_path.h"
#include "machine/placement.h"

#define MAX_WORKERS 4096
#define USUAL_STACK_BYTES ((size_t)128 << 10)

struct team;

struct member {
    size_t index; /* 0 is the calling thread */
    size_t count; /* of the real team, which can be smaller than the one asked for */
    struct team *team;
};

struct team_job {
    size_t workers;
    struct pinning pinning;
    struct warnings warnings;
    void (*work)(const struct member *member, void *context);
    void *context;
    size_t stack_bytes; /* that a member needs; 0 for USUAL_STACK_BYTES */
    int *cpus; /* NULL, or [workers]: where the system says each member ran; -1 past the team */
};

/* Runs `work` on every member, pinned, rounding to nearest and with subnormals flushed to zero.
 * Every thread gets its binding and floating-point mode back. OpenMP work-sharing inside `work`
 * binds to this team, also in a team of one inside the caller's own region. */
bool drove_team_run(const struct team_job *job, drove_error *error);

/* The barrier. It spins briefly and then sleeps, so shared CPUs cost time only in proportion. */
void drove_team_wait(const struct member *member);

/* For critical_path.h: the member takes a task from a queue that all draw from; or it has taken
 * some steps, and read so much. */
void drove_team_note_task(const struct member *member);
void drove_team_note_traffic(const struct member *member, struct traffic traffic);

/* Whether such a team is pinned. A lone worker is not, unless a CPU list says where: the system
 * then finds it an idle core, and separate runs do not pile up on the first. */
bool drove_team_pins(const struct pinning *pinning, size_t workers);

/* Interleaves an array's pages over the NUMA nodes that the team runs on. Does nothing on one
 * node; a refusal is one warning. Called by member 0. */
void drove_team_spread(const struct member *member, const void *array, size_t bytes);

#endif
