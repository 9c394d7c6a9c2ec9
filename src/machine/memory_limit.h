/* How much memory a job may plan on. */
#ifndef DROVE_MACHINE_MEMORY_LIMIT_H
#define DROVE_MACHINE_MEMORY_LIMIT_H

#include "base/error.h"

/* Bytes: the least of physical memory, the cgroup's limit, `ulimit -d` and `ulimit -v`. */
size_t drove_memory_limit(void);

/* What is left of physical memory, the cgroup's limit and `ulimit -d`, beside what the process has
 * in use. Pages that it has been granted and has not touched yet are not in use. */
size_t drove_memory_left(void);

/* Refuses, naming `what` and both sizes, if `bytes` more than the process holds would not fit.
 * A double, so that callers can multiply counts without overflow. Small requests cost nothing. */
bool drove_memory_require(double bytes, const char *what, drove_error *error);

/* The same for threads' stacks, which are mapped but hardly touched. */
bool drove_stacks_require(double bytes, drove_error *error);

/* For a program, at its start. malloc reserves 64 MB of addresses for each thread, which would use
 * up `ulimit -v`, so under that limit the threads share one heap. */
void drove_save_address_space(void);

#endif
