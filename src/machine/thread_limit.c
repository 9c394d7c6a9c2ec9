/* Too many limits apply to be worked out: ulimit -u, -d and -v, the cgroup's pids.max, the kernel's
 * own. So the threads that OpenMP is about to create are tried first, and ended again. */
#include "machine/thread_limit.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "machine/memory_limit.h"

#include <ctype.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* For what OpenMP and hwloc allocate as a team starts. */
#define SPARE_BYTES (2 << 20)

/* Under a debugger, a thread that has ended lingers until the debugger has seen it. */
#define MOST_YIELDS 10000

/* OpenMP keeps the threads of this thread's last team for its next. */
static _Thread_local size_t kept_threads;

struct trial_thread {
    pthread_t handle;
    pid_t id;
    pthread_mutex_t *gate;
};

/* As OpenMP reads it: kilobytes, unless B, K, M or G follows. 0 if it is not set. */
static size_t size_in(const char *variable)
{
    static const char units[] = "BKMG";
    const char *text = getenv(variable);
    char *end = NULL;

    if (text == NULL) {
        return 0;
    }

    const size_t number = strtoull(text, &end, 10);
    const int letter = toupper((unsigned char)end[strspn(end, " \t")]);
    const char *unit = strchr(units, letter != '\0' ? letter : 'K');

    return unit != NULL ? number << (10 * (unit - units)) : 0;
}

/* Returns the size of the stacks. */
static size_t copy_openmps_attributes(pthread_attr_t *attributes)
{
    size_t stack = size_in("OMP_STACKSIZE");

    pthread_attr_init(attributes);
    pthread_attr_setstacksize(attributes, stack > 0 ? stack : size_in("GOMP_STACKSIZE"));
    pthread_attr_getstacksize(attributes, &stack);
    return stack;
}

static void *wait_at_gate(void *context)
{
    struct trial_thread *thread = context;

    thread->id = gettid();
    pthread_mutex_lock(thread->gate);
    pthread_mutex_unlock(thread->gate);
    return NULL;
}

/* A thread counts against the limits for a moment after it has been joined. */
static void await_end(struct trial_thread *thread)
{
    pthread_join(thread->handle, NULL);
    for (int turn = 0; turn < MOST_YIELDS && tgkill(getpid(), thread->id, 0) == 0; turn++) {
        sched_yield();
    }
}

/* Returns how many could exist at once. */
static size_t try_threads(struct trial_thread *threads, size_t count,
                          const pthread_attr_t *attributes)
{
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    void *spare =
        mmap(NULL, SPARE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    size_t started = 0;

    if (spare == MAP_FAILED) {
        return 0;
    }

    pthread_mutex_lock(&gate);
    for (; started < count; started++) {
        struct trial_thread *thread = &threads[started];

        thread->gate = &gate;
        if (pthread_create(&thread->handle, attributes, wait_at_gate, thread) != 0) {
            break;
        }
    }
    pthread_mutex_unlock(&gate);

    for (size_t i = 0; i < started; i++) {
        await_end(&threads[i]);
    }
    munmap(spare, SPARE_BYTES);
    return started;
}

/* `present` counts the caller and the threads that OpenMP has already. */
static bool require_more(size_t present, size_t workers, drove_error *error)
{
    struct trial_thread *threads = drove_allocate(workers - present, sizeof *threads, error);
    pthread_attr_t attributes;

    if (threads == NULL) {
        return false;
    }

    const double stack = (double)copy_openmps_attributes(&attributes);
    const size_t possible = present + try_threads(threads, workers - present, &attributes);

    pthread_attr_destroy(&attributes);
    free(threads);
    if (possible == workers) {
        return true;
    }
    if (!drove_stacks_require(stack * (double)(workers - present) + SPARE_BYTES, error)) {
        return false;
    }
    return FAIL(error, DROVE_SYSTEM,
                "the system allows only %zu of %zu threads, with stacks of %.0f MB; lower "
                "--threads or OMP_STACKSIZE, or raise the limit on processes (ulimit -u)",
                possible, workers, stack / 1e6);
}

size_t drove_thread_stack(void)
{
    pthread_attr_t attributes;
    const size_t stack = copy_openmps_attributes(&attributes);

    pthread_attr_destroy(&attributes);
    return stack;
}

size_t drove_threads_at_hand(void)
{
    return omp_get_level() > 0 ? 1 : 1 + kept_threads;
}

bool drove_threads_require(size_t workers, drove_error *error)
{
    const size_t granted = smaller(workers, (size_t)omp_get_thread_limit());
    const bool is_nested = omp_get_level() > 0;
    const size_t present = drove_threads_at_hand();

    if (granted == 1 || omp_get_active_level() >= omp_get_max_active_levels()) {
        return true;
    }
    if (granted > present && !require_more(present, granted, error)) {
        return false;
    }
    if (!is_nested) {
        kept_threads = granted - 1;
    }
    return true;
}
