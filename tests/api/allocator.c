#include "api/allocator.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>

#define MAX_LIVE_BLOCKS 65536

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool counting;
static size_t requests;
static size_t failing;
static uintptr_t live[MAX_LIVE_BLOCKS];
static size_t live_count;

void fail_allocation(size_t number)
{
    counting = true;
    requests = 0;
    failing = number;
    live_count = 0;
}

struct outcome stop_failing(void)
{
    counting = false;
    return (struct outcome){.refused = requests > failing, .leaked = live_count};
}

static bool grants(void)
{
    pthread_mutex_lock(&lock);

    const bool granted = !counting || requests++ != failing;

    pthread_mutex_unlock(&lock);
    if (!granted) {
        errno = ENOMEM;
    }
    return granted;
}

static void *remember(void *block)
{
    pthread_mutex_lock(&lock);
    if (counting && block != NULL && live_count < MAX_LIVE_BLOCKS) {
        live[live_count++] = (uintptr_t)block;
    }
    pthread_mutex_unlock(&lock);
    return block;
}

static void *forget(void *block)
{
    pthread_mutex_lock(&lock);
    for (size_t i = live_count; i-- > 0;) {
        if (live[i] == (uintptr_t)block) {
            live[i] = live[--live_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    return block;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names.
void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

void *__wrap_calloc(size_t count, size_t size)
{
    return grants() ? remember(__real_calloc(count, size)) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return grants() ? remember(__real_aligned_alloc(alignment, size)) : NULL;
}

void *__wrap_realloc(void *block, size_t size)
{
    return grants() ? remember(__real_realloc(forget(block), size)) : NULL;
}

void __wrap_free(void *block)
{
    __real_free(forget(block));
}
// NOLINTEND(bugprone-reserved-identifier)
