#include "machine/topology.h"
#include "support/support.h"

#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_WORKERS 256

/* CPUs 2k and 2k + 1 are the hardware threads of core k. */
#define SERVER "package:2 core:32 pu:2"
#define FOUR_NODES "package:2 numa:2 core:4 pu:2"

/* As Linux numbers them: CPUs k and k + 4 are the hardware threads of core k. */
#define DESKTOP "package:1 core:4 pu:2(indexes=0,4,1,5,2,6,3,7)"

static const struct pinning compact = {.policy = PIN_COMPACT};
static const struct pinning scatter = {.policy = PIN_SCATTER};

static void imagine(const char *machine)
{
    ck_assert_int_eq(setenv("HWLOC_SYNTHETIC", machine, 1), 0);
}

static void add_kind(hwloc_topology_t hwloc, const char *cpus, int speed)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();

    ck_assert_int_eq(hwloc_bitmap_list_sscanf(set, cpus), 0);
    ck_assert_int_eq(hwloc_cpukinds_register(hwloc, set, speed, 0, NULL, 0), 0);
    hwloc_bitmap_free(set);
}

/* Kinds of core and missing CPUs can only be described in XML. */
static void imagine_uneven(const char *machine, const char *present, const char *slow,
                           const char *fast)
{
    hwloc_topology_t hwloc = NULL;
    hwloc_bitmap_t set = hwloc_bitmap_alloc();

    ck_assert_int_eq(hwloc_topology_init(&hwloc), 0);
    ck_assert_int_eq(hwloc_topology_set_synthetic(hwloc, machine), 0);
    ck_assert_int_eq(hwloc_topology_load(hwloc), 0);
    ck_assert_int_eq(hwloc_bitmap_list_sscanf(set, present), 0);
    ck_assert_int_eq(hwloc_topology_restrict(hwloc, set, 0), 0);
    if (slow != NULL) {
        add_kind(hwloc, slow, 0);
        add_kind(hwloc, fast, 1);
    }
    ck_assert_int_eq(hwloc_topology_export_xml(hwloc, "machine.xml", 0), 0);
    ck_assert_int_eq(setenv("HWLOC_XMLFILE", "machine.xml", 1), 0);
    hwloc_bitmap_free(set);
    hwloc_topology_destroy(hwloc);
}

static bool place(struct pinning pinning, size_t workers, struct place *places, drove_error *error)
{
    struct topology topology;

    assert_succeeds(drove_topology_load(&topology, error), *error);

    const bool placed = drove_place_workers(topology.allowed, topology.allowed_count, &pinning,
                                            workers, places, error);

    drove_topology_free(&topology);
    return placed;
}

static void assert_cpus(struct pinning pinning, size_t workers, const char *expected)
{
    struct place places[MOST_WORKERS];
    char cpus[8 * MOST_WORKERS] = "";
    drove_error error;

    assert_succeeds(place(pinning, workers, places, &error), error);
    for (size_t i = 0, length = 0; i < workers; i++) {
        length += (size_t)snprintf(cpus + length, sizeof cpus - length, " %d", places[i].cpu);
    }
    ck_assert_str_eq(cpus + 1, expected);
}

START_TEST(the_summary_counts_the_whole_machine)
{
    struct topology topology;
    drove_error error;

    imagine(FOUR_NODES);
    assert_succeeds(drove_topology_load(&topology, &error), error);
    ck_assert_uint_eq(topology.summary.packages, 2);
    ck_assert_uint_eq(topology.summary.numa_nodes, 4);
    ck_assert_uint_eq(topology.summary.cores, 16);
    ck_assert_uint_eq(topology.summary.cpus, 32);
    ck_assert_uint_eq(drove_topology_usable_cores(&topology), 16);
    drove_topology_free(&topology);
}
END_TEST

START_TEST(compact_fills_a_package_then_the_next_then_second_threads)
{
    struct place places[128];
    drove_error error;

    imagine(SERVER);
    assert_succeeds(place(compact, 128, places, &error), error);
    for (int worker = 0; worker < 128; worker++) {
        ck_assert_int_eq(places[worker].core, worker % 64);
        ck_assert_int_eq(places[worker].package, worker % 64 / 32);
        ck_assert_int_eq(places[worker].cpu, worker % 64 * 2 + worker / 64);
    }
}
END_TEST

START_TEST(scatter_alternates_packages_and_takes_second_threads_last)
{
    struct place places[128];
    drove_error error;

    imagine(SERVER);
    assert_succeeds(place(scatter, 128, places, &error), error);
    for (int worker = 0; worker < 128; worker++) {
        ck_assert_int_eq(places[worker].package, worker % 2);
        ck_assert_int_eq(places[worker].core, worker % 2 * 32 + worker % 64 / 2);
        ck_assert_int_eq(places[worker].cpu % 2, worker / 64);
    }
}
END_TEST

START_TEST(compact_fills_a_numa_node_and_scatter_visits_them_all)
{
    const int turns[] = {0, 2, 1, 3};
    struct place packed[16];
    struct place spread[16];
    drove_error error;

    imagine(FOUR_NODES);
    assert_succeeds(place(compact, 16, packed, &error), error);
    assert_succeeds(place(scatter, 16, spread, &error), error);
    for (int worker = 0; worker < 16; worker++) {
        ck_assert_int_eq(packed[worker].numa, worker / 4);
        ck_assert_int_eq(spread[worker].numa, turns[worker % 4]);
    }
}
END_TEST

START_TEST(too_many_workers_start_the_order_again)
{
    imagine(DESKTOP);
    assert_cpus(compact, 11, "0 1 2 3 4 5 6 7 0 1 2");
}
END_TEST

START_TEST(fast_cores_come_first_but_slow_ones_before_second_threads)
{
    imagine_uneven("package:1 core:5 pu:2", "0,2,4,6-9", "0,2,4", "6-9");
    assert_cpus(compact, 7, "6 8 0 2 4 7 9");
    assert_cpus(scatter, 7, "6 8 0 2 4 7 9");
}
END_TEST

START_TEST(a_restricted_set_is_never_left)
{
    imagine_uneven(SERVER, "3-6,70-71", NULL, NULL);
    assert_cpus(compact, 7, "3 4 6 70 5 71 3");
    assert_cpus(scatter, 7, "3 70 4 6 5 71 3");
}
END_TEST

START_TEST(a_machine_that_reports_no_cores_has_one_for_each_cpu)
{
    imagine("pu:3");
    assert_cpus(scatter, 4, "0 1 2 0");
}
END_TEST

START_TEST(processes_divide_whole_cores)
{
    imagine(DESKTOP);
    assert_cpus((struct pinning){PIN_COMPACT, .part = 0, .parts = 2}, 5, "0 1 4 5 0");
    assert_cpus((struct pinning){PIN_COMPACT, .part = 1, .parts = 2}, 5, "2 3 6 7 2");
}
END_TEST

START_TEST(more_processes_than_cores_divide_the_threads_and_then_share_them)
{
    imagine(DESKTOP);
    assert_cpus((struct pinning){PIN_COMPACT, .part = 5, .parts = 8}, 2, "5 5");
    assert_cpus((struct pinning){PIN_COMPACT, .part = 10, .parts = 11}, 1, "2");
}
END_TEST

START_TEST(a_list_is_taken_in_its_own_order)
{
    imagine(SERVER);
    assert_cpus((struct pinning){PIN_LIST, .list = "100,0, 8-10,0"}, 7, "100 0 8 9 10 0 100");
    assert_cpus((struct pinning){PIN_LIST, .list = "4-7", .part = 1, .parts = 2}, 3, "6 7 6");
}
END_TEST

static const struct {
    const char *list;
    const char *cause;
} bad_lists[] = {
    {"", "a list of CPUs"},         {"0,", "a list of CPUs"},
    {"3-1", "a list of CPUs"},      {"-1", "a list of CPUs"},
    {"1 2", "a list of CPUs"},      {"0-", "a list of CPUs"},
    {"0x1", "a list of CPUs"},      {"0,8", "CPU 8 is not"},
    {"4294967296", "is not among"}, {"0-99999999999999999999999", "CPU 8 is not"},
};

START_TEST(a_bad_list_is_refused_with_its_fault)
{
    struct place places[1];
    drove_error error;

    imagine(DESKTOP);
    ck_assert(!place((struct pinning){PIN_LIST, .list = bad_lists[_i].list}, 1, places, &error));
    ck_assert_int_eq(error.status, DROVE_BAD_OPTION);
    assert_contains(error.message, bad_lists[_i].cause);
}
END_TEST

TCase *placement_tests(void)
{
    TCase *tests = tcase_create("placement");

    tcase_add_test(tests, the_summary_counts_the_whole_machine);
    tcase_add_test(tests, compact_fills_a_package_then_the_next_then_second_threads);
    tcase_add_test(tests, scatter_alternates_packages_and_takes_second_threads_last);
    tcase_add_test(tests, compact_fills_a_numa_node_and_scatter_visits_them_all);
    tcase_add_test(tests, too_many_workers_start_the_order_again);
    tcase_add_test(tests, fast_cores_come_first_but_slow_ones_before_second_threads);
    tcase_add_test(tests, a_restricted_set_is_never_left);
    tcase_add_test(tests, a_machine_that_reports_no_cores_has_one_for_each_cpu);
    tcase_add_test(tests, processes_divide_whole_cores);
    tcase_add_test(tests, more_processes_than_cores_divide_the_threads_and_then_share_them);
    tcase_add_test(tests, a_list_is_taken_in_its_own_order);
    tcase_add_loop_test(tests, a_bad_list_is_refused_with_its_fault, 0, COUNT_OF(bad_lists));
    return tests;
}
