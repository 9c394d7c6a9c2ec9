#include "machine/idle_cores.h"
#include "machine/load.h"
#include "machine/topology.h"
#include "support/support.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_WORKERS 64

/* CPUs 2k and 2k + 1 are the hardware threads of core k. */
#define SERVER "package:2 numa:4 core:16 pu:2"
#define SERVER_CORES 128
#define FOUR_NODES "package:2 numa:2 core:4 pu:2"

static const size_t team_sizes[] = {3, 4, 7, MOST_WORKERS};

static struct topology imagine(const char *machine)
{
    struct topology topology;
    drove_error error;

    ck_assert_int_eq(setenv("HWLOC_SYNTHETIC", machine, 1), 0);
    assert_succeeds(drove_topology_load(&topology, &error), error);
    return topology;
}

static void choose(const struct topology *topology, const struct machine_load *load, size_t workers,
                   struct place *places)
{
    drove_error error;

    assert_succeeds(drove_choose_idle_cores(topology->allowed, topology->allowed_count, load,
                                            workers, places, &error),
                    error);
}

static bool has(const struct cpu_mask *mask, int cpu)
{
    return CPU_ISSET_S(cpu, sizeof *mask, mask->sets);
}

#define CPUS(first, last) ((UINT64_C(2) << (last)) - (UINT64_C(1) << (first)))

static const struct {
    uint64_t busy;
    int home;
    size_t workers;
    int cpus[6];
} choices[] = {
    {0, 0, 4, {0, 2, 4, 6}},
    {0, 21, 4, {16, 18, 20, 22}},                     /* near home */
    {CPUS(0, 6), 0, 4, {8, 10, 12, 14}},              /* beside another run */
    {CPUS(1, 1), 0, 4, {8, 10, 12, 14}},              /* a whole node, not parts of two */
    {CPUS(0, 5), 0, 6, {16, 18, 20, 22, 24, 26}},     /* in one package */
    {CPUS(0, 24) | CPUS(28, 29), 0, 3, {25, 26, 30}}, /* then a core's other thread */
    {CPUS(0, 31), 27, 2, {24, 26}},                   /* all busy: still near home */
};

START_TEST(idle_neighbours_are_chosen)
{
    struct topology topology = imagine(FOUR_NODES);
    struct machine_load load = {.home = choices[_i].home};
    struct place places[MOST_WORKERS];

    for (int cpu = 0; cpu < 32; cpu++) {
        if (choices[_i].busy >> cpu & 1) {
            CPU_SET_S(cpu, sizeof load.busy, load.busy.sets);
        }
    }
    choose(&topology, &load, choices[_i].workers, places);
    for (size_t i = 0; i < choices[_i].workers; i++) {
        ck_assert_int_eq(places[i].cpu, choices[_i].cpus[i]);
    }
    drove_topology_free(&topology);
}
END_TEST

START_TEST(a_slow_core_is_taken_only_when_the_fast_ones_are_busy)
{
    struct topology topology = imagine("core:6 pu:1");
    struct machine_load load = {0};
    struct place places[2];

    topology.allowed[3].speed = topology.allowed[4].speed = 1;
    choose(&topology, &load, 2, places);
    ck_assert(places[0].cpu == 3 && places[1].cpu == 4);

    CPU_SET_S(3, sizeof load.busy, load.busy.sets);
    choose(&topology, &load, 2, places);
    ck_assert(places[0].cpu == 0 && places[1].cpu == 4);
    drove_topology_free(&topology);
}
END_TEST

static void imagine_kernel_files(void)
{
    static const char *const folders[] = {
        "proc", "sys", "sys/devices", "sys/devices/system", "sys/devices/system/cpu",
    };

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        ck_assert_int_eq(mkdir(folders[i], 0700), 0);
    }
    write_text("sys/devices/system/cpu/online", "0-255\n");
}

struct starter {
    const struct topology *topology;
    size_t workers;
    pthread_t thread;
    struct reservation reservation;
    struct place places[MOST_WORKERS];
};

static void *start_team(void *context)
{
    struct starter *starter = context;
    struct machine_load load = {0};

    drove_reservation_open(&starter->reservation, ".", &load.busy);
    choose(starter->topology, &load, starter->workers, starter->places);
    drove_reserve_cpus(&starter->reservation, starter->places, starter->workers);
    return NULL;
}

START_TEST(teams_that_start_together_share_no_core_and_give_theirs_back)
{
    static struct starter starters[SERVER_CORES];
    struct topology topology = imagine(SERVER);
    const size_t teams = SERVER_CORES / team_sizes[_i];
    bool taken[SERVER_CORES] = {0};
    struct cpu_mask reserved = {0};

    imagine_kernel_files();
    for (size_t i = 0; i < teams; i++) {
        starters[i] = (struct starter){.topology = &topology, .workers = team_sizes[_i]};
        ck_assert_int_eq(pthread_create(&starters[i].thread, NULL, start_team, &starters[i]), 0);
    }
    for (size_t i = 0; i < teams; i++) {
        ck_assert_int_eq(pthread_join(starters[i].thread, NULL), 0);
        for (size_t worker = 0; worker < team_sizes[_i]; worker++) {
            ck_assert(!taken[starters[i].places[worker].core]);
            taken[starters[i].places[worker].core] = true;
        }
    }

    for (size_t i = 1; i < teams; i++) {
        drove_reservation_close(&starters[i].reservation);
    }
    drove_reservation_open(&starters[1].reservation, ".", &reserved);
    ck_assert_uint_eq(CPU_COUNT_S(sizeof reserved, reserved.sets), team_sizes[_i]);
    ck_assert(has(&reserved, starters[0].places[0].cpu));
    drove_topology_free(&topology);
}
END_TEST

/* The first reading comes through a pipe, which gives way to the second once it has been opened. */
static void *play_the_kernel(void *unused)
{
    FILE *pipe = fopen("proc/stat", "w");

    rename("later", "proc/stat");
    fputs("cpu  9 9 9 9\n"
          "cpu0 900 0 0 10 0 0 0\n"
          "cpu1 10 0 0 900 0 0 0\n"
          "cpu2 0 0 0 0 0 0 0\n"
          "cpu70 0 5 0 0 0 0 0\n",
          pipe);
    fclose(pipe);
    return unused;
}

START_TEST(a_cpu_is_busy_by_what_it_does_now)
{
    struct cpu_mask busy = {0};
    pthread_t kernel;

    imagine_kernel_files();
    write_text("proc/loadavg", "0.00 0.01 0.05 3/180 4242\n");
    write_text("later", "cpu  99 9 9 9\n"
                        "cpu0 901 0 0 12 0 0 0\n"
                        "cpu1 12 0 1 900 0 0 0\n"
                        "cpu2 0 0 0 0 3 0 0\n"
                        "cpu70 0 8 0 0 0 0 0\n"
                        "intr 1 2 3\n");
    ck_assert_int_eq(mkfifo("proc/stat", 0600), 0);
    ck_assert_int_eq(pthread_create(&kernel, NULL, play_the_kernel, NULL), 0);
    drove_find_busy_cpus(".", &busy);
    ck_assert_int_eq(pthread_join(kernel, NULL), 0);

    ck_assert_int_eq(CPU_COUNT_S(sizeof busy, busy.sets), 2);
    ck_assert(has(&busy, 1) && has(&busy, 70));
}
END_TEST

/* On the real kernel, with more cores listed than there may be. */
START_TEST(only_the_automatic_policy_moves_away_from_a_running_team)
{
    const struct pinning automatic = {.policy = PIN_AUTO};
    const struct pinning compact = {.policy = PIN_COMPACT};
    struct topology topologies[2];
    struct place places[2][2];
    drove_error error;

    for (size_t i = 0; i < 2; i++) {
        assert_succeeds(drove_topology_load(&topologies[i], &error), error);
        free(topologies[i].allowed);
        topologies[i].allowed = calloc(MOST_WORKERS, sizeof(struct place));
        topologies[i].allowed_count = MOST_WORKERS;
        for (int core = 0; core < MOST_WORKERS; core++) {
            topologies[i].allowed[core] = (struct place){.cpu = 8000 + core, .core = core};
        }
        assert_succeeds(drove_topology_place(&topologies[i], &automatic, 2, places[i], &error),
                        error);
    }
    ck_assert_int_ne(places[0][0].cpu, places[1][0].cpu);

    assert_succeeds(drove_topology_place(&topologies[1], &compact, 2, places[1], &error), error);
    ck_assert(places[1][0].cpu == 8000 && places[1][1].cpu == 8001);
    drove_topology_free(&topologies[0]);
    drove_topology_free(&topologies[1]);
}
END_TEST

TCase *idle_cores_tests(void)
{
    TCase *tests = tcase_create("idle_cores");

    tcase_add_loop_test(tests, idle_neighbours_are_chosen, 0, COUNT_OF(choices));
    tcase_add_test(tests, a_slow_core_is_taken_only_when_the_fast_ones_are_busy);
    tcase_add_loop_test(tests, teams_that_start_together_share_no_core_and_give_theirs_back, 0,
                        COUNT_OF(team_sizes));
    tcase_add_test(tests, a_cpu_is_busy_by_what_it_does_now);
    if (access("/sys/devices/system/cpu/online", R_OK) == 0) {
        tcase_add_test(tests, only_the_automatic_policy_moves_away_from_a_running_team);
    }
    return tests;
}
