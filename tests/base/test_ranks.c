#include "base/ranks.h"
#include "support/support.h"

#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

#define RANKS 3

/* Threads stand in for processes. */
struct network {
    pthread_barrier_t barrier;
    const void *offers[RANKS];
};

struct process {
    struct network *network;
    struct ranks ranks;
    bool succeeded;
    drove_error error;
};

static void sum(void *context, void *values, size_t count, enum summand type)
{
    const struct process *process = context;
    struct network *network = process->network;
    uint32_t totals[sizeof(drove_error) / sizeof(uint32_t)] = {0};
    double largest = -INFINITY;

    network->offers[process->ranks.index] = values;
    pthread_barrier_wait(&network->barrier);
    for (size_t rank = 0; rank < RANKS; rank++) {
        for (size_t i = 0; i < count; i++) {
            if (type == LARGEST_OF_DOUBLES) {
                largest = fmax(largest, ((const double *)network->offers[rank])[i]);
            } else {
                totals[i] += ((const uint32_t *)network->offers[rank])[i];
            }
        }
    }
    pthread_barrier_wait(&network->barrier);

    if (type == LARGEST_OF_DOUBLES) {
        *(double *)values = largest;
    } else {
        memcpy(values, totals, count * sizeof *totals);
    }
}

static void *agree(void *context)
{
    struct process *process = context;

    process->succeeded = drove_ranks_agree(&process->ranks, process->succeeded, &process->error);
    return NULL;
}

static const struct {
    bool succeeded[RANKS];
    const char *message;
} outcomes[] = {
    {{true, true, true}, NULL},
    {{true, true, false}, "rank 2"},
    {{true, false, false}, "rank 1"},
    {{false, false, false}, "rank 0"},
};

START_TEST(all_ranks_receive_the_first_failure)
{
    struct network network;
    struct process processes[RANKS];
    pthread_t threads[RANKS];

    ck_assert_int_eq(pthread_barrier_init(&network.barrier, NULL, RANKS), 0);
    for (size_t i = 0; i < RANKS; i++) {
        processes[i] = (struct process){
            .network = &network,
            .ranks = {.index = i, .count = RANKS, .context = &processes[i], .sum = sum},
            .succeeded = outcomes[_i].succeeded[i],
        };
        drove_fail(&processes[i].error, DROVE_BAD_INPUT, "rank %zu", i);
        ck_assert_int_eq(pthread_create(&threads[i], NULL, agree, &processes[i]), 0);
    }

    for (size_t i = 0; i < RANKS; i++) {
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
        ck_assert(processes[i].succeeded == (outcomes[_i].message == NULL));
        if (!processes[i].succeeded) {
            ck_assert_int_eq(processes[i].error.status, DROVE_BAD_INPUT);
            ck_assert_str_eq(processes[i].error.message, outcomes[_i].message);
        }
    }
}
END_TEST

START_TEST(a_process_on_its_own_agrees_with_itself)
{
    drove_error error;

    ck_assert(drove_ranks_agree(NULL, true, &error));
    ck_assert(!drove_ranks_agree(NULL, false, &error));
}
END_TEST

TCase *ranks_tests(void)
{
    TCase *tests = tcase_create("ranks");

    tcase_add_loop_test(tests, all_ranks_receive_the_first_failure, 0, COUNT_OF(outcomes));
    tcase_add_test(tests, a_process_on_its_own_agrees_with_itself);
    return tests;
}
