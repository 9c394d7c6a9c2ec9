#include "support/fake_ranks.h"

#include "support/support.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum operation {
    SUMMING,
    GATHERING,
    LEAVING,
};

struct call {
    enum operation operation;
    enum summand type;
    size_t count;
    const void *offer;
    size_t offered; /* bytes, for gathering */
};

/* A message that has been sent, and not yet received. */
struct letter {
    struct letter *next;
    size_t from;
    size_t to;
    size_t channel;
    size_t size;
    char bytes[];
};

struct network {
    pthread_barrier_t barrier;
    pthread_mutex_t lock;
    struct letter *letters; /* the oldest first */
    struct call *calls;     /* [ranks] */
    void (*work)(const struct ranks *ranks, void *context);
    void *context;
};

struct process {
    struct network *network;
    struct ranks ranks;
    pthread_t thread;
};

/* Afterwards every rank's offer can be read, until the next wait at the barrier. */
static void meet(const struct process *process, struct call call)
{
    static const char *const doing[] = {"sums", "gathers", "has finished"};
    struct network *network = process->network;
    const struct call *first = &network->calls[0];

    network->calls[process->ranks.index] = call;
    pthread_barrier_wait(&network->barrier);
    if (call.operation != first->operation || call.type != first->type ||
        call.count != first->count) {
        ck_abort_msg("rank %zu %s (%zu of type %d) while rank 0 %s (%zu of type %d)",
                     process->ranks.index, doing[call.operation], call.count, call.type,
                     doing[first->operation], first->count, first->type);
    }
    pthread_barrier_wait(&network->barrier);
}

static void add(void *totals, const void *values, size_t count, enum summand type)
{
    for (size_t i = 0; i < count; i++) {
        switch (type) {
        case SUM_FLOATS:
            ((float *)totals)[i] += ((const float *)values)[i];
            break;
        case SUM_DOUBLES:
            ((double *)totals)[i] += ((const double *)values)[i];
            break;
        case SUM_INT64S:
            ((uint64_t *)totals)[i] += ((const uint64_t *)values)[i];
            break;
        case SUM_UINT32S:
            ((uint32_t *)totals)[i] += ((const uint32_t *)values)[i];
            break;
        case LARGEST_OF_DOUBLES:
            ((double *)totals)[i] = fmax(((double *)totals)[i], ((const double *)values)[i]);
            break;
        }
    }
}

static void *room_for(size_t bytes)
{
    void *room = calloc(bytes + 1, 1);

    if (room == NULL) {
        abort();
    }
    return room;
}

static void sum(void *context, void *values, size_t count, enum summand type)
{
    const struct process *process = context;
    struct network *network = process->network;
    const size_t bytes = count * (type == SUM_FLOATS || type == SUM_UINT32S ? 4 : 8);
    void *totals = room_for(bytes);

    meet(process, (struct call){SUMMING, type, count, values, bytes});
    if (bytes > 0) {
        memcpy(totals, network->calls[0].offer, bytes);
    }
    for (size_t rank = 1; rank < process->ranks.count; rank++) {
        add(totals, network->calls[rank].offer, count, type);
    }
    pthread_barrier_wait(&network->barrier);

    if (bytes > 0) {
        memcpy(values, totals, bytes);
    }
    free(totals);
}

static void gather(void *context, const void *own, const size_t *sizes, void *all)
{
    const struct process *process = context;
    struct network *network = process->network;
    char *end = all;

    meet(process, (struct call){
                      .operation = GATHERING,
                      .offer = own,
                      .offered = sizes[process->ranks.index],
                  });
    for (size_t rank = 0; rank < process->ranks.count; rank++) {
        const struct call *call = &network->calls[rank];

        if (call->offered != sizes[rank]) {
            ck_abort_msg("the ranks disagree on how much rank %zu gives", rank);
        }
        if (call->offered > 0) {
            if (call->offer != end) {
                memcpy(end, call->offer, call->offered);
            }
            end += call->offered;
        }
    }
    pthread_barrier_wait(&network->barrier);
}

static void send_letter(void *context, struct message *message)
{
    const struct process *process = context;
    struct network *network = process->network;
    struct letter *letter = room_for(sizeof *letter + message->size);
    struct letter **end = &network->letters;

    *letter =
        (struct letter){NULL, process->ranks.index, message->peer, message->channel, message->size};
    memcpy(letter->bytes, message->bytes, message->size);
    message->transfer[0] = NULL;

    pthread_mutex_lock(&network->lock);
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = letter;
    pthread_mutex_unlock(&network->lock);
}

/* A transfer is set for as long as its letter is awaited. */
static void await_letter(void *context, struct message *message)
{
    message->transfer[0] = context;
}

static bool has_passed(void *context, struct message *message)
{
    const struct process *process = context;
    struct network *network = process->network;

    pthread_mutex_lock(&network->lock);
    for (struct letter **place = &network->letters;
         message->transfer[0] != NULL && *place != NULL;) {
        struct letter *letter = *place;

        if (letter->to != process->ranks.index || letter->from != message->peer ||
            letter->channel != message->channel) {
            place = &letter->next;
            continue;
        }
        if (letter->size > message->size) {
            ck_abort_msg("a message of %zu bytes finds room for %zu", letter->size, message->size);
        }
        memcpy(message->bytes, letter->bytes, letter->size);
        message->transfer[0] = NULL;
        *place = letter->next;
        free(letter);
    }
    pthread_mutex_unlock(&network->lock);
    return message->transfer[0] == NULL;
}

static void *run_process(void *context)
{
    const struct process *process = context;

    process->network->work(&process->ranks, process->network->context);
    meet(process, (struct call){.operation = LEAVING});
    return NULL;
}

void run_on_ranks(size_t count, void (*work)(const struct ranks *ranks, void *context),
                  void *context)
{
    struct network network = {.lock = PTHREAD_MUTEX_INITIALIZER, .work = work, .context = context};
    struct process *processes = room_for(count * sizeof *processes);

    /* Under ThreadSanitizer, LLVM's OpenMP crashes in a reduction once the thread that first used
     * it has ended, so that must not be a rank's. */
    (void)omp_get_max_threads();

    network.calls = room_for(count * sizeof *network.calls);
    ck_assert_int_eq(pthread_barrier_init(&network.barrier, NULL, (unsigned)count), 0);
    for (size_t i = 0; i < count; i++) {
        processes[i].network = &network;
        processes[i].ranks = (struct ranks){
            .index = i,
            .count = count,
            .count_on_host = 1,
            .context = &processes[i],
            .sum = sum,
            .gather = gather,
            .send = send_letter,
            .receive = await_letter,
            .has_passed = has_passed,
        };
        ck_assert_int_eq(pthread_create(&processes[i].thread, NULL, run_process, &processes[i]), 0);
    }
    for (size_t i = 0; i < count; i++) {
        ck_assert_int_eq(pthread_join(processes[i].thread, NULL), 0);
    }
    ck_assert_msg(network.letters == NULL, "a message was never received");
    pthread_barrier_destroy(&network.barrier);
    free(network.calls);
    free(processes);
}
