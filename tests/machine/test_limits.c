#include "machine/cgroup.h"
#include "machine/memory_limit.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define TOP "./sys/fs/cgroup/"

static void write_in_new_folders(const char *path, const char *text)
{
    char folder[256];

    for (const char *end = strchr(path, '/'); end != NULL; end = strchr(end + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(end - path), path);
        mkdir(folder, 0700);
    }
    write_text(path, text);
}

START_TEST(no_cgroup_is_no_limit)
{
    ck_assert_double_infinite(drove_cgroup_cpus("."));
    ck_assert_double_infinite(drove_cgroup_memory("."));
}
END_TEST

START_TEST(version_2_takes_the_tightest_ancestor)
{
    write_in_new_folders("./proc/self/cgroup", "0::/jobs/a:b/step\n");
    write_in_new_folders(TOP "jobs/a:b/step/cpu.max", "max 100000\n");
    write_in_new_folders(TOP "jobs/a:b/cpu.max", "400000 100000\n");
    write_in_new_folders(TOP "jobs/cpu.max", "125000 50000\n");
    write_in_new_folders(TOP "jobs/other/cpu.max", "1000 100000\n");
    write_in_new_folders(TOP "jobs/a:b/step/memory.max", "8589934592\n");
    write_in_new_folders(TOP "jobs/memory.max", "max\n");

    ck_assert_double_eq(drove_cgroup_cpus("."), 2.5);
    ck_assert_double_eq(drove_cgroup_memory("."), 8589934592);

    write_in_new_folders(TOP "jobs/a:b/step/memory.high", "max\n");
    write_in_new_folders(TOP "jobs/memory.high", "4294967296\n");
    ck_assert_double_eq(drove_cgroup_memory("."), 4294967296);
}
END_TEST

START_TEST(version_1_follows_each_controller_to_its_own_group)
{
    write_in_new_folders("./proc/self/cgroup",
                         "5:cpuset:/other\n4:memory:/m\n3:cpuacct,cpu:/a/b\n0::/\n");
    write_in_new_folders(TOP "cpu/a/b/cpu.cfs_quota_us", "-1\n");
    write_in_new_folders(TOP "cpu/a/b/cpu.cfs_period_us", "100000\n");
    write_in_new_folders(TOP "cpu/a/cpu.cfs_quota_us", "150000\n");
    write_in_new_folders(TOP "cpu/a/cpu.cfs_period_us", "100000\n");
    write_in_new_folders(TOP "cpu/other/cpu.cfs_quota_us", "1000\n");
    write_in_new_folders(TOP "cpu/other/cpu.cfs_period_us", "100000\n");
    write_in_new_folders(TOP "memory/m/memory.limit_in_bytes", "1000000\n");
    write_in_new_folders(TOP "memory/memory.limit_in_bytes", "9223372036854771712\n");

    ck_assert_double_eq(drove_cgroup_cpus("."), 1.5);
    ck_assert_double_eq(drove_cgroup_memory("."), 1e6);
}
END_TEST

START_TEST(a_container_finds_its_limit_at_the_top)
{
    write_in_new_folders("./proc/self/cgroup", "4:memory:/docker/0123abcd\n");
    write_in_new_folders(TOP "memory/memory.limit_in_bytes", "5000000\n");
    ck_assert_double_eq(drove_cgroup_memory("."), 5e6);
}
END_TEST

START_TEST(a_job_past_the_limit_is_refused_with_its_size)
{
    drove_error error;

    assert_succeeds(drove_memory_require(32e6, "a table", &error), error);
    ck_assert(!drove_memory_require((double)drove_memory_limit(), "a table", &error));
    ck_assert(!drove_memory_require(2e15, "a table", &error));
    ck_assert_int_eq(error.status, DROVE_NO_MEMORY);
    assert_contains(error.message, "a table would take 2000000.0 GB");
}
END_TEST

/* Sanitizers map more than any such limit, so it is lifted before anything else happens. */
START_TEST(the_address_space_and_data_limits_count)
{
    const int resource = _i == 0 ? RLIMIT_AS : RLIMIT_DATA;
    struct rlimit original;
    drove_error error;

    ck_assert_int_eq(getrlimit(resource, &original), 0);
    ck_assert_int_eq(setrlimit(resource, &(struct rlimit){200000000, original.rlim_max}), 0);

    const size_t limit = drove_memory_limit();
    const bool fits = drove_memory_require(200e6, "a table", &error);

    ck_assert_int_eq(setrlimit(resource, &original), 0);
    ck_assert_uint_eq(limit, 200000000);
    ck_assert(!fits);
    assert_contains(error.message, "200.0 MB");
}
END_TEST

TCase *limits_tests(void)
{
    TCase *tests = tcase_create("limits");

    tcase_add_test(tests, no_cgroup_is_no_limit);
    tcase_add_test(tests, version_2_takes_the_tightest_ancestor);
    tcase_add_test(tests, version_1_follows_each_controller_to_its_own_group);
    tcase_add_test(tests, a_container_finds_its_limit_at_the_top);
    tcase_add_test(tests, a_job_past_the_limit_is_refused_with_its_size);
    tcase_add_loop_test(tests, the_address_space_and_data_limits_count, 0, 2);
    return tests;
}
