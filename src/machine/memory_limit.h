/* How much memory a job may plan on. */
#ifndef DROVE_MACHINE_MEMORY_LIMIT_H
#define DROVE_MACHINE_MEMORY_LIMIT_H

#include "base/error.h"

/* Bytes: the least of physical memory, the cgroup's limit, `ulimit -d` and `ulimit -v`. */
size_t drove_memory_limit(void);

/* Refuses, naming `what` and both sizes, if `bytes` more than the process holds would not fit.
 * A double, so that callers can multiply counts without overflow. Small requests cost nothing. */
bool drove_memory_require(double bytes, const char *what, drove_error *error);

/* The same for `bytes` that are mapped but hardly touched, such as threads' stacks. */
bool drove_address_space_require(double bytes, const char *what, drove_error *error);

#endif
