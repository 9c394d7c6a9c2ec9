/* What a server's traffic costs, against the manual's figures. */
#include "base/sizes.h"
#include "study/scale/server.h"
#include "support/support.h"

#include <hwloc.h>

#define PATH "server.xml"

static struct topology read_server(void)
{
    hwloc_topology_t hwloc = NULL;
    struct topology server;
    drove_error error;

    ck_assert_int_eq(hwloc_topology_init(&hwloc), 0);
    ck_assert_int_eq(hwloc_topology_set_synthetic(hwloc, "package:2 l3:4 core:8 pu:1"), 0);
    ck_assert_int_eq(hwloc_topology_load(hwloc), 0);
    ck_assert_int_eq(hwloc_topology_export_xml(hwloc, PATH, 0), 0);
    hwloc_topology_destroy(hwloc);
    ck_assert_msg(drove_topology_read(&server, PATH, &error), "%s", error.message);
    return server;
}

static const struct {
    size_t workers;
    enum pin_policy policy;
    double nanoseconds; /* from one worker to the mean other */
    double sockets;
} teams[] = {
    {3, PIN_COMPACT, 27, 1},
    {7, PIN_COMPACT, 27, 1},
    {2, PIN_SCATTER, 192, 2},
    {64, PIN_COMPACT, (7 * 27 + 24 * 99 + 32 * 192) / 63.0, 2},
};

/* Sixteen lines travel at once, so 16 billion take a second for each nanosecond of one. */
START_TEST(traffic_costs_what_the_placement_makes_it)
{
    const struct traffic traffic = {.fetched_bytes = 16e9 * CACHE_LINE, .streamed_bytes = 600e9};
    const struct pinning pinning = {.policy = teams[_i].policy};
    struct topology server = read_server();
    struct server_costs costs;
    drove_error error;

    ck_assert(drove_server_costs(&server, &pinning, teams[_i].workers, &traffic, &costs, &error));
    ck_assert_double_eq_tol(costs.traffic_seconds, teams[_i].nanoseconds, 1e-6);
    ck_assert_double_eq_tol(costs.memory_seconds, 2 / teams[_i].sockets, 1e-9);

    ck_assert(!drove_server_costs(&server, &pinning, 65, &traffic, &costs, &error));
    assert_contains(error.message, "64 CPUs");
    drove_topology_free(&server);
}

TCase *server_tests(void)
{
    TCase *tests = tcase_create("server");

    tcase_add_loop_test(tests, traffic_costs_what_the_placement_makes_it, 0, COUNT_OF(teams));
    return tests;
}
