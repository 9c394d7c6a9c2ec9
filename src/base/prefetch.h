/* Asking for memory ahead of its use. */
#ifndef DROVE_BASE_PREFETCH_H
#define DROVE_BASE_PREFETCH_H

/* GCC takes a function that only prefetches to have no effect, and drops the calls to it. The empty
 * statement is an effect. */
static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

#endif
