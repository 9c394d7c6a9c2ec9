/* Whether the system would let a team start. OpenMP ends the process when it cannot create a
 * thread, so that has to be known before. */
#ifndef DROVE_MACHINE_THREAD_LIMIT_H
#define DROVE_MACHINE_THREAD_LIMIT_H

#include "base/error.h"

/* Call just before a parallel region of `workers`. */
bool drove_threads_require(size_t workers, drove_error *error);

/* In bytes, of each thread that OpenMP creates. */
size_t drove_thread_stack(void);

/* The size of the caller's last team. OpenMP ends the threads that a smaller one leaves out, and
 * starting them again takes far longer than giving them nothing to do. */
size_t drove_threads_at_hand(void);

#endif
