/* One rank of group.sh. It does without Check, which forks. */
#include "mpi/group.h"

#include "base/random.h"
#include "base/sizes.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* More than two rounds of the shared sum. */
#define MOST_FLOATS 600001
#define MOST_RANKS 8

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(bool holds, const char *condition, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s does not hold\n", __FILE__, line, condition);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static float offered(size_t rank, size_t count, size_t i)
{
    return (float)random_uniform(random_bits(rank, count), i);
}

static void all_ranks_get_the_same_sum_of_floats(const drove_group *group, size_t count)
{
    static float values[MOST_FLOATS + 1];
    static float first_ranks[MOST_FLOATS];
    const struct ranks *ranks = &group->ranks;

    for (size_t i = 0; i <= count; i++) {
        values[i] = offered(ranks->index, count, i);
    }
    ranks->sum(ranks->context, values, count, SUM_FLOATS);

    for (size_t i = 0; i < count; i++) {
        double total = 0;

        for (size_t rank = 0; rank < ranks->count; rank++) {
            total += offered(rank, count, i);
        }
        REQUIRE(fabs(values[i] - total) <= 1e-6 * total);
        first_ranks[i] = values[i];
    }
    REQUIRE(values[count] == offered(ranks->index, count, count));
    MPI_Bcast(first_ranks, (int)count, MPI_FLOAT, 0, group->communicator);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(values[i] == first_ranks[i]);
    }
}

/* Nothing between the sums holds a fast rank back. */
static void one_sum_does_not_disturb_the_last(const struct ranks *ranks)
{
    float values[1000];

    for (size_t round = 0; round < 200; round++) {
        const size_t count = random_below(1, round, COUNT_OF(values));

        for (size_t i = 0; i < count; i++) {
            values[i] = (float)(round + i);
        }
        ranks->sum(ranks->context, values, count, SUM_FLOATS);
        for (size_t i = 0; i < count; i++) {
            REQUIRE(values[i] == (float)(ranks->count * (round + i)));
        }
    }
}

static void other_types_are_summed_exactly(const struct ranks *ranks)
{
    const size_t triangle = ranks->count * (ranks->count - 1) / 2;
    double doubles[5];
    double largest[5];
    int64_t integers[5];
    uint32_t words[5];

    for (size_t i = 0; i < 5; i++) {
        doubles[i] = largest[i] = (double)(i * ranks->index);
        integers[i] = -(int64_t)((i * ranks->index) << 40);
        words[i] = (uint32_t)(i * ranks->index);
    }
    ranks->sum(ranks->context, doubles, 5, SUM_DOUBLES);
    ranks->sum(ranks->context, largest, 5, LARGEST_OF_DOUBLES);
    ranks->sum(ranks->context, integers, 5, SUM_INT64S);
    ranks->sum(ranks->context, words, 5, SUM_UINT32S);

    for (size_t i = 0; i < 5; i++) {
        REQUIRE(doubles[i] == (double)(i * triangle));
        REQUIRE(largest[i] == (double)(i * (ranks->count - 1)));
        REQUIRE(integers[i] == -(int64_t)((i * triangle) << 40));
        REQUIRE(words[i] == i * triangle);
    }
}

static void uneven_and_empty_parts_are_gathered_in_order(const struct ranks *ranks)
{
    static const char *const parts[MOST_RANKS] = {
        "a part that is longer than one call takes",
        "",
        "b",
        "cde",
        "",
        "fghijklmnopqrstu",
        "v",
        "",
    };
    size_t sizes[MOST_RANKS];
    char expected[128] = "";
    char all[128] = "";

    for (size_t rank = 0; rank < ranks->count; rank++) {
        sizes[rank] = strlen(parts[rank]);
        memcpy(expected + strlen(expected), parts[rank], sizes[rank]);
    }
    ranks->gather(ranks->context, parts[ranks->index], sizes, all);
    REQUIRE(strcmp(all, expected) == 0);
}

/* Even ranks are bound to one CPU, and odd ones to another. */
static void only_ranks_with_one_binding_share_it(const struct ranks *world)
{
    drove_group *group = NULL;
    cpu_set_t allowed;
    cpu_set_t own;

    REQUIRE(world->index_on_host == world->index && world->count_on_host == world->count);
    REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    if (CPU_COUNT(&allowed) < 2) {
        return;
    }
    CPU_ZERO(&own);
    for (size_t cpu = 0, seen = 0; CPU_COUNT(&own) == 0; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && seen++ == world->index % 2) {
            CPU_SET(cpu, &own);
        }
    }
    REQUIRE(sched_setaffinity(0, sizeof own, &own) == 0);
    REQUIRE(drove_group_new(&group, MPI_COMM_WORLD, NULL) == DROVE_OK);
    REQUIRE(group->ranks.index_on_host == world->index / 2);
    REQUIRE(group->ranks.count_on_host == (world->count + 1 - world->index % 2) / 2);
    drove_group_destroy(group);
}

int main(void)
{
    const size_t counts[] = {0, 1, 5, 4097, MOST_FLOATS};
    drove_group *group = NULL;
    drove_error error;
    const drove_status too_early = drove_group_new(&group, MPI_COMM_WORLD, &error);

    MPI_Init(NULL, NULL);
    REQUIRE(too_early == DROVE_BAD_OPTION && strstr(error.message, "not running") != NULL);
    REQUIRE(drove_group_new(&group, MPI_COMM_NULL, NULL) == DROVE_BAD_OPTION && group == NULL);
    REQUIRE(drove_group_new(&group, MPI_COMM_WORLD, &error) == DROVE_OK);
    REQUIRE(group->ranks.count <= MOST_RANKS);

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        all_ranks_get_the_same_sum_of_floats(group, counts[i]);
    }
    one_sum_does_not_disturb_the_last(&group->ranks);

    /* So that these take several calls, as gigabytes would. */
    group->most_bytes = 16;
    other_types_are_summed_exactly(&group->ranks);
    uneven_and_empty_parts_are_gathered_in_order(&group->ranks);
    only_ranks_with_one_binding_share_it(&group->ranks);

    drove_group_destroy(group);
    return MPI_Finalize();
}
