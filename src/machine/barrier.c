/* Workers arrive through a tree of counters, so that no cache line is fought over by more than
 * FAN_IN of them: the last to reach a counter goes on to its parent. The arrivals at the root add
 * up to exactly PHASE, so the very addition that completes a round flips the bit that everyone
 * watches. A team of up to FAN_IN has only the root, and pays one atomic addition a worker. */
#include "machine/barrier.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/sizes.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FAN_IN 8
#define PHASE 0x80000000U

/* Longer than a sleeper takes to wake. Otherwise whoever woke it would fall asleep at the next
 * barrier waiting for it, and so on for ever. */
#define SPIN_SECONDS 200e-6
#define SPINS_PER_CLOCK_READ 64

/* Two lines each, since processors fetch lines in pairs. */
struct counter {
    atomic_uint arrived;
    atomic_uint sleepers; /* used at the root */
    char padding[2 * CACHE_LINE - 2 * sizeof(atomic_uint)];
};

struct barrier {
    struct counter root;
    struct counter branches[]; /* level by level, from the leaves */
};

struct barrier *drove_barrier_create(size_t capacity, drove_error *error)
{
    size_t counters = 1;

    for (size_t width = capacity; width > FAN_IN; width = divide_up(width, FAN_IN)) {
        counters += divide_up(width, FAN_IN);
    }

    struct barrier *barrier = drove_allocate_aligned(counters, sizeof(struct counter), error);

    return barrier != NULL ? memset(barrier, 0, counters * sizeof(struct counter)) : NULL;
}

/* Leaves the core's units to its other hardware thread. */
static void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static bool ends_in_a_moment(struct counter *root, unsigned phase)
{
    for (int spin = 0; spin < SPINS_PER_CLOCK_READ; spin++) {
        if ((atomic_load_explicit(&root->arrived, memory_order_acquire) & PHASE) != phase) {
            return true;
        }
        relax();
    }
    return false;
}

static bool ends_while_spinning(struct counter *root, unsigned phase)
{
    if (ends_in_a_moment(root, phase)) {
        return true;
    }

    const double deadline = seconds_now() + SPIN_SECONDS;

    while (!ends_in_a_moment(root, phase)) {
        if (seconds_now() > deadline) {
            return false;
        }
    }
    return true;
}

/* A sleeper signs in and then reads the phase; the last to arrive flips the phase and then counts
 * the sleepers. All four are sequentially consistent, so one of the two sees the other. */
static void sleep_through(struct counter *root, unsigned phase)
{
    atomic_fetch_add(&root->sleepers, 1);
    for (unsigned seen = atomic_load(&root->arrived); (seen & PHASE) == phase;
         seen = atomic_load(&root->arrived)) {
        syscall(SYS_futex, &root->arrived, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    }
    atomic_fetch_sub(&root->sleepers, 1);
}

static void wake_sleepers(struct counter *root)
{
    if (atomic_load(&root->sleepers) > 0) {
        syscall(SYS_futex, &root->arrived, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    }
}

static void wait_out(struct counter *root, unsigned phase, bool crowded)
{
    if (crowded || !ends_while_spinning(root, phase)) {
        sleep_through(root, phase);
    }
}

void drove_barrier_wait(struct barrier *barrier, size_t index, size_t count, bool crowded)
{
    struct counter *root = &barrier->root;
    struct counter *level = barrier->branches;

    while (count > FAN_IN) {
        const unsigned phase = atomic_load(&root->arrived) & PHASE;
        const size_t expected = smaller(count - index / FAN_IN * FAN_IN, FAN_IN);

        index /= FAN_IN;
        count = divide_up(count, FAN_IN);
        if (atomic_fetch_add(&level[index].arrived, 1) + 1 < expected) {
            wait_out(root, phase, crowded);
            return;
        }
        atomic_store_explicit(&level[index].arrived, 0, memory_order_relaxed);
        level += count;
    }

    const unsigned weight = index == 0 ? PHASE - (unsigned)(count - 1) : 1;
    const unsigned before = atomic_fetch_add(&root->arrived, weight);

    if (((before + weight) & PHASE) == (before & PHASE)) {
        wait_out(root, before & PHASE, crowded);
    } else {
        wake_sleepers(root);
    }
}
