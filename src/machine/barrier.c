/* Workers arrive through a tree of counters, so that no cache line is fought over by more than
 * FAN_IN of them: the last to reach a counter goes on to its parent. The arrivals at the root add
 * up to exactly PHASE, so the very addition that completes a round flips the bit that everyone
 * watches. A team of up to FAN_IN has only the root, and pays one atomic addition a worker.
 *
 * A waiting worker spins, unless that would keep a teammate off the CPU: of those that share one,
 * all but the last to arrive go to sleep at once. */
#include "machine/barrier.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/sizes.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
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

/* A seat counts the workers on one CPU. CPUs past this number share seats, which can only make a
 * worker sleep sooner. */
#define SEATS 1024

/* Two lines each, since processors fetch lines in pairs. */
struct counter {
    atomic_uint arrived;
    atomic_uint sleepers; /* used at the root */
    char padding[2 * CACHE_LINE - 2 * sizeof(atomic_uint)];
};

/* Who is on one CPU. While every worker keeps a CPU to itself, nobody writes here. */
struct seat {
    atomic_uint workers;
    atomic_uint asleep[2]; /* by phase, since those woken from the last round need the CPU again */
};

struct barrier {
    struct counter root;
    struct seat seats[SEATS];
    struct seat **seat_of; /* [capacity], after the branches: where each worker was last */
    char padding[2 * CACHE_LINE - sizeof(void *)];
    struct counter branches[]; /* level by level, from the leaves */
};

struct barrier *drove_barrier_create(size_t capacity, drove_error *error)
{
    size_t branches = 0;

    for (size_t width = capacity; width > FAN_IN; width = divide_up(width, FAN_IN)) {
        branches += divide_up(width, FAN_IN);
    }

    const size_t bytes =
        sizeof(struct barrier) + branches * sizeof(struct counter) + capacity * sizeof(void *);
    struct barrier *barrier = drove_allocate_aligned(bytes, 1, error);

    if (barrier != NULL) {
        memset(barrier, 0, bytes);
        barrier->seat_of = (struct seat **)&barrier->branches[branches];
    }
    return barrier;
}

/* Pinned or not, workers can end up on one CPU, so each looks where it is in every round. */
static struct seat *take_seat(struct barrier *barrier, size_t index)
{
    struct seat *seat = &barrier->seats[(unsigned)sched_getcpu() % SEATS];
    struct seat *last = barrier->seat_of[index];

    if (seat != last) {
        if (last != NULL) {
            last->workers--;
        }
        seat->workers++;
        barrier->seat_of[index] = seat;
    }
    return seat;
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

/* A sleeper increments the count of sleepers and then reads the phase; the last to arrive flips the
 * phase and then counts the sleepers. All four are sequentially consistent, so one of the two sees
 * the other. */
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

static void wait_out(struct counter *root, unsigned phase, struct seat *seat, bool first_round)
{
    atomic_uint *asleep = &seat->asleep[phase / PHASE];

    /* In the first round, workers that have not run yet are not counted on any CPU. */
    if (!first_round && seat->workers <= *asleep + 1 && ends_while_spinning(root, phase)) {
        return;
    }
    ++*asleep;
    sleep_through(root, phase);
    --*asleep;
}

void drove_barrier_wait(struct barrier *barrier, size_t index, size_t count)
{
    const bool first_round = barrier->seat_of[index] == NULL;
    struct seat *seat = take_seat(barrier, index);
    struct counter *root = &barrier->root;
    struct counter *level = barrier->branches;

    while (count > FAN_IN) {
        const unsigned phase = atomic_load(&root->arrived) & PHASE;
        const size_t expected = smaller(count - index / FAN_IN * FAN_IN, FAN_IN);

        index /= FAN_IN;
        count = divide_up(count, FAN_IN);
        if (atomic_fetch_add(&level[index].arrived, 1) + 1 < expected) {
            wait_out(root, phase, seat, first_round);
            return;
        }
        atomic_store_explicit(&level[index].arrived, 0, memory_order_relaxed);
        level += count;
    }

    const unsigned weight = index == 0 ? PHASE - (unsigned)(count - 1) : 1;
    const unsigned before = atomic_fetch_add(&root->arrived, weight);

    if (((before + weight) & PHASE) == (before & PHASE)) {
        wait_out(root, before & PHASE, seat, first_round);
    } else {
        wake_sleepers(root);
    }
}
