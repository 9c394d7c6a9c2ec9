/* A lock of one byte, for work that takes less time than a system call. It starts as false. */
#ifndef DROVE_MACHINE_SPIN_LOCK_H
#define DROVE_MACHINE_SPIN_LOCK_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#define SPINS_BEFORE_YIELDING 256

static inline bool try_to_lock(atomic_bool *lock)
{
    return !atomic_load_explicit(lock, memory_order_relaxed) &&
           !atomic_exchange_explicit(lock, true, memory_order_acquire);
}

/* The holder may be waiting for this very CPU. */
static inline void spin_lock(atomic_bool *lock)
{
    for (unsigned spins = 1; !try_to_lock(lock); spins++) {
        if (spins % SPINS_BEFORE_YIELDING == 0) {
            sched_yield();
        }
    }
}

static inline void spin_unlock(atomic_bool *lock)
{
    atomic_store_explicit(lock, false, memory_order_release);
}

#endif
