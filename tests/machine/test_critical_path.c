/* The instrument's bookkeeping. The workers use up known amounts of their own CPU time, so nothing
 * here depends on how fast or how busy the machine is. */
#include "base/sizes.h"
#include "machine/team.h"
#include "support/support.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#define UNIT 4e-3 /* seconds */
#define RUNS 3

static const size_t teams[] = {1, 3, 7, 64};

static double cpu_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void use_up(double units)
{
    const double end = cpu_seconds() + units * UNIT;

    while (cpu_seconds() < end) {
        /* Reading the clock is the work. */
    }
}

static struct critical_path measure(size_t workers, void (*work)(const struct member *, void *))
{
    struct stretch_log log = {0};
    struct critical_path path = {0};
    drove_error error;

    for (size_t run = 0; run < RUNS; run++) {
        atomic_size_t tasks_taken = 0;
        const struct team_job job = {workers, .work = work, .context = &tasks_taken};

        drove_path_begin(&log);
        use_up(1);
        ck_assert(drove_team_run(&job, &error));
        path = drove_path_end();
    }
    free(log.seconds);
    return path;
}

/* Six units shared evenly, and then two that are the last worker's alone. */
static void share_and_lag(const struct member *member, void *context)
{
    (void)context;
    use_up(6 / (double)member->count);
    drove_team_wait(member);
    use_up(member->index + 1 == member->count ? 2 : 0);
    drove_team_note_traffic(member, (struct traffic){5, (double)member->index, 100});
}

START_TEST(the_path_is_the_slowest_worker_between_barriers)
{
    const double workers = (double)teams[_i];
    const struct critical_path path = measure(teams[_i], share_and_lag);

    ck_assert_double_ge(path.serial, UNIT);
    ck_assert_double_eq_tol(path.shared, 8 / workers * UNIT, UNIT / 2);
    ck_assert_double_eq_tol(path.imbalance, (2 - 2 / workers) * UNIT, UNIT / 2);
    ck_assert_uint_eq(path.barriers > 0, workers > 1);
    ck_assert_double_eq(path.traffic.steps, 5);
    ck_assert_double_eq(path.traffic.fetched_bytes, workers - 1);
    ck_assert_double_eq(path.traffic.streamed_bytes, 100 * workers);
}

static void take_eight_tasks(const struct member *member, void *context)
{
    while (atomic_fetch_add((atomic_size_t *)context, 1) < 8) {
        drove_team_note_task(member);
        use_up(1);
    }
}

START_TEST(a_queue_of_tasks_counts_as_real_cores_would_share_it)
{
    const struct critical_path path = measure(teams[_i], take_eight_tasks);
    const double turns = (double)divide_up(8, teams[_i]);

    ck_assert_double_eq_tol(path.shared + path.imbalance, turns * UNIT, UNIT / 2);
}

TCase *critical_path_tests(void)
{
    TCase *tests = tcase_create("critical_path");

    tcase_add_loop_test(tests, the_path_is_the_slowest_worker_between_barriers, 0, COUNT_OF(teams));
    tcase_add_loop_test(tests, a_queue_of_tasks_counts_as_real_cores_would_share_it, 0,
                        COUNT_OF(teams));
    return tests;
}
