#include "machine/system_file.h"
#include "machine/team.h"
#include "support/support.h"

#include <fenv.h>
#include <float.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define MOST_WORKERS 64
#define ITERATIONS 100

static const size_t team_sizes[] = {2, 3, 7, MOST_WORKERS};

/* What one thread finds out about itself. */
struct sight {
    cpu_set_t binding;
    int rounding;
    bool flushes_subnormals;
    size_t team_size;
    size_t iterations; /* its share of an OpenMP loop */
};

struct survey {
    struct sight sights[MOST_WORKERS];
    int cpus[MOST_WORKERS];
    struct heard heard;
    drove_error error;
};

static struct sight look(void)
{
    volatile float smallest = FLT_MIN;
    struct sight sight = {.rounding = fegetround(), .flushes_subnormals = smallest / 2 == 0};

    sched_getaffinity(0, sizeof sight.binding, &sight.binding);
    return sight;
}

static void record(const struct member *member, void *context)
{
    struct sight *sight = &((struct survey *)context)->sights[member->index];

    *sight = look();
    sight->team_size = member->count;
#pragma omp for schedule(static) nowait
    for (int i = 0; i < ITERATIONS; i++) {
        sight->iterations++;
    }
    drove_team_wait(member);
}

static bool take_survey(struct survey *survey, size_t workers, struct pinning pinning)
{
    const struct team_job job = {
        .workers = workers,
        .pinning = pinning,
        .warnings = listen_to_warnings(&survey->heard),
        .work = record,
        .context = survey,
        .cpus = survey->cpus,
    };

    return drove_team_run(&job, &survey->error);
}

static struct survey survey_of(size_t workers, enum pin_policy policy)
{
    struct survey survey = {0};

    assert_succeeds(take_survey(&survey, workers, (struct pinning){.policy = policy}),
                    survey.error);
    return survey;
}

static int last_cpu(void)
{
    const struct sight own = look();
    int cpu = CPU_SETSIZE - 1;

    while (!CPU_ISSET(cpu, &own.binding)) {
        cpu--;
    }
    return cpu;
}

static void assert_same_state(const struct sight *sight, const struct sight *expected)
{
    ck_assert(CPU_EQUAL(&sight->binding, &expected->binding));
    ck_assert_int_eq(sight->rounding, expected->rounding);
    ck_assert(sight->flushes_subnormals == expected->flushes_subnormals);
}

START_TEST(each_worker_is_bound_to_the_cpu_that_it_reports)
{
    const struct sight caller = look();
    const size_t workers = team_sizes[_i];
    const struct survey survey = survey_of(workers, PIN_COMPACT);
    cpu_set_t used = {0};

    for (size_t i = 0; i < workers; i++) {
        ck_assert_int_eq(CPU_COUNT(&survey.sights[i].binding), 1);
        ck_assert(CPU_ISSET(survey.cpus[i], &survey.sights[i].binding));
        ck_assert(CPU_ISSET(survey.cpus[i], &caller.binding));
        CPU_SET(survey.cpus[i], &used);
    }
    ck_assert_uint_eq(CPU_COUNT(&used), smaller(workers, CPU_COUNT(&caller.binding)));
    ck_assert_uint_eq(survey.heard.count, 0);
}
END_TEST

START_TEST(the_team_stays_inside_the_callers_binding)
{
    const int cpu = last_cpu();
    cpu_set_t only = {0};

    CPU_SET(cpu, &only);
    ck_assert_int_eq(sched_setaffinity(0, sizeof only, &only), 0);
    ck_assert_uint_eq(drove_usable_cores(), 1);

    const struct survey survey = survey_of(3, PIN_SCATTER);

    for (size_t i = 0; i < 3; i++) {
        ck_assert_int_eq(survey.cpus[i], cpu);
    }
}
END_TEST

START_TEST(a_lone_worker_is_pinned_only_by_a_list)
{
    const struct sight caller = look();
    struct survey survey = survey_of(1, PIN_COMPACT);
    char list[16];

    ck_assert(CPU_EQUAL(&survey.sights[0].binding, &caller.binding));

    snprintf(list, sizeof list, "%d", last_cpu());
    assert_succeeds(take_survey(&survey, 1, (struct pinning){PIN_LIST, .list = list}),
                    survey.error);
    ck_assert_int_eq(CPU_COUNT(&survey.sights[0].binding), 1);
    ck_assert_int_eq(survey.cpus[0], last_cpu());
}
END_TEST

START_TEST(workers_round_to_nearest_and_flush_whatever_the_caller_does)
{
    ck_assert_int_eq(fesetround(FE_UPWARD), 0);

    const struct sight before = look();
    const struct survey survey = survey_of(3, PIN_COMPACT);
    const struct sight after = look();

    for (size_t i = 0; i < 3; i++) {
        ck_assert_int_eq(survey.sights[i].rounding, FE_TONEAREST);
        ck_assert(survey.sights[i].flushes_subnormals);
    }
    assert_same_state(&after, &before);
}
END_TEST

START_TEST(the_callers_own_threads_come_back_unchanged)
{
    const int workers = (int)team_sizes[_i];
    const int default_threads = omp_get_max_threads();
    const struct sight before = look();
    struct sight after[MOST_WORKERS];

    survey_of(team_sizes[_i], PIN_COMPACT);
#pragma omp parallel num_threads(workers)
    after[omp_get_thread_num()] = look();

    for (int i = 0; i < workers; i++) {
        assert_same_state(&after[i], &before);
    }
    ck_assert_int_eq(omp_get_max_threads(), default_threads);
}
END_TEST

START_TEST(inside_the_callers_region_a_team_of_one_does_all_the_work)
{
    struct survey surveys[2] = {0};
    size_t usable[2] = {0};

    omp_set_max_active_levels(1);
#pragma omp parallel num_threads(2)
    {
        usable[omp_get_thread_num()] = drove_usable_cores();
        take_survey(&surveys[omp_get_thread_num()], 7, (struct pinning){.policy = PIN_COMPACT});
    }

    for (size_t i = 0; i < 2; i++) {
        ck_assert_uint_eq(usable[i], 1);
        ck_assert_uint_eq(surveys[i].sights[0].team_size, 1);
        ck_assert_uint_eq(surveys[i].sights[0].iterations, ITERATIONS);
        ck_assert_int_eq(surveys[i].cpus[1], -1);
    }
}
END_TEST

static void *survey_three(void *survey)
{
    take_survey(survey, 3, (struct pinning){.policy = PIN_COMPACT});
    return NULL;
}

START_TEST(two_threads_run_teams_at_once)
{
    struct survey surveys[2] = {0};
    pthread_t other;

    ck_assert_int_eq(pthread_create(&other, NULL, survey_three, &surveys[0]), 0);
    survey_three(&surveys[1]);
    ck_assert_int_eq(pthread_join(other, NULL), 0);

    for (size_t i = 0; i < 2; i++) {
        const struct sight *sights = surveys[i].sights;

        ck_assert_uint_eq(sights[2].team_size, 3);
        ck_assert_uint_eq(sights[0].iterations + sights[1].iterations + sights[2].iterations,
                          ITERATIONS);
    }
}
END_TEST

START_TEST(usable_cores_keep_to_openmps_limit)
{
    omp_set_num_threads(1);
    ck_assert_uint_eq(drove_usable_cores(), 1);
}
END_TEST

START_TEST(a_team_that_cannot_be_placed_does_no_work)
{
    struct survey survey = {0};

    ck_assert(!take_survey(&survey, 2, (struct pinning){PIN_LIST, .list = "99999"}));
    assert_contains(survey.error.message, "CPU 99999");
    ck_assert(!take_survey(&survey, MAX_WORKERS + 1, (struct pinning){0}));
    ck_assert_int_eq(survey.error.status, DROVE_BAD_OPTION);
    ck_assert_uint_eq(survey.sights[0].team_size, 0);
}
END_TEST

START_TEST(in_4_gb_64_workers_start_and_thousands_are_refused)
{
    const struct team_job crowd = {.workers = MAX_WORKERS, .work = record};
    struct rlimit limit;
    double pages = 0;
    drove_error error;

    /* On top of what is mapped already, which under a sanitizer is terabytes. */
    ck_assert(drove_system_numbers("/proc/self", "statm", 1, &pages));
    ck_assert_int_eq(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = smaller((size_t)(pages * getpagesize() + 4e9), limit.rlim_max);
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &limit), 0);

    ck_assert(!drove_team_run(&crowd, &error));
    ck_assert_int_eq(error.status, DROVE_NO_MEMORY);
    assert_contains(error.message, "stacks");
    ck_assert_uint_eq(survey_of(64, PIN_COMPACT).sights[63].team_size, 64);
}
END_TEST

/* On top of what is in use, since under a sanitizer that is terabytes. */
static void limit_data_to(double more_bytes)
{
    struct rlimit limit;
    double pages[6];

    ck_assert(drove_system_numbers("/proc/self", "statm", 6, pages));
    ck_assert_int_eq(getrlimit(RLIMIT_DATA, &limit), 0);
    limit.rlim_cur = smaller((size_t)(pages[5] * getpagesize() + more_bytes), limit.rlim_max);
    ck_assert_int_eq(setrlimit(RLIMIT_DATA, &limit), 0);
}

static const char *const quarter_gigabytes[] = {"256M", "262144", " 268435456 b"};

START_TEST(stacks_of_the_size_that_openmp_was_given_count_as_data)
{
    struct survey survey = {0};

    limit_data_to(1e9);
    ck_assert_int_eq(setenv("OMP_STACKSIZE", quarter_gigabytes[_i], 1), 0);
    ck_assert(!take_survey(&survey, 7, (struct pinning){0}));
    ck_assert_int_eq(survey.error.status, DROVE_NO_MEMORY);
    assert_contains(survey.error.message, "stacks would take 1.6 GB");
    ck_assert_uint_eq(survey_of(3, PIN_NONE).sights[2].team_size, 3);
}
END_TEST

START_TEST(the_caller_works_alone_where_stacks_would_be_too_small)
{
    ck_assert_int_eq(setenv("OMP_STACKSIZE", "64K", 1), 0);

    const struct survey survey = survey_of(3, PIN_NONE);

    ck_assert_uint_eq(survey.sights[0].team_size, 1);
    ck_assert_uint_eq(survey.sights[0].iterations, ITERATIONS);
    assert_contains(survey.heard.text, "OMP_STACKSIZE to 128K");
}
END_TEST

/* Root has no such limit. The other user is one that runs nothing else. Two teams do not fit
 * side by side, and one leaves room for a sanitizer's threads. */
START_TEST(the_limit_on_processes_refuses_only_a_team_that_exceeds_it)
{
    const uid_t user = 60000 + (uid_t)getpid() % 4000;
    struct survey survey = {0};

    ck_assert_int_eq(setrlimit(RLIMIT_NPROC, &(struct rlimit){12, 12}), 0);
    ck_assert_int_eq(setresuid(user, user, 0), 0);

    ck_assert(!take_survey(&survey, 13, (struct pinning){0}));
    ck_assert_int_eq(survey.error.status, DROVE_SYSTEM);
    assert_contains(survey.error.message, "of 13 threads");
    ck_assert_uint_eq(survey_of(8, PIN_NONE).sights[7].team_size, 8);
    ck_assert_uint_eq(survey_of(8, PIN_NONE).sights[7].team_size, 8);
    ck_assert_int_eq(setresuid(0, 0, 0), 0);
}
END_TEST

static void spread_twice(const struct member *member, void *context)
{
    if (member->index == 0) {
        drove_team_spread(member, context, 4096);
        drove_team_spread(member, context, 4096);
    }
}

/* hwloc is told that every CPU is a NUMA node. The array is NULL, so the kernel refuses. */
START_TEST(a_refusal_to_spread_is_one_warning)
{
    char machine[64];
    struct heard heard;
    const struct team_job job = {
        .workers = 2,
        .pinning = {.policy = PIN_COMPACT},
        .warnings = listen_to_warnings(&heard),
        .work = spread_twice,
    };
    const struct sight caller = look();
    drove_error error;

    snprintf(machine, sizeof machine, "numa:%d pu:1", last_cpu() + 1);
    ck_assert_int_eq(setenv("HWLOC_SYNTHETIC", machine, 1), 0);
    ck_assert_int_eq(setenv("HWLOC_THISSYSTEM", "1", 1), 0);
    assert_succeeds(drove_team_run(&job, &error), error);
    ck_assert_uint_eq(heard.count, CPU_COUNT(&caller.binding) > 1);
}
END_TEST

TCase *team_tests(void)
{
    TCase *tests = tcase_create("team");

    tcase_add_loop_test(tests, each_worker_is_bound_to_the_cpu_that_it_reports, 0,
                        COUNT_OF(team_sizes));
    tcase_add_test(tests, the_team_stays_inside_the_callers_binding);
    tcase_add_test(tests, a_lone_worker_is_pinned_only_by_a_list);
    tcase_add_test(tests, workers_round_to_nearest_and_flush_whatever_the_caller_does);
    tcase_add_loop_test(tests, the_callers_own_threads_come_back_unchanged, 0,
                        COUNT_OF(team_sizes));
    tcase_add_test(tests, inside_the_callers_region_a_team_of_one_does_all_the_work);
    tcase_add_test(tests, two_threads_run_teams_at_once);
    tcase_add_test(tests, usable_cores_keep_to_openmps_limit);
    tcase_add_test(tests, a_team_that_cannot_be_placed_does_no_work);
    tcase_add_test(tests, in_4_gb_64_workers_start_and_thousands_are_refused);
    tcase_add_loop_test(tests, stacks_of_the_size_that_openmp_was_given_count_as_data, 0,
                        COUNT_OF(quarter_gigabytes));
    if (getuid() == 0) {
        tcase_add_test(tests, the_limit_on_processes_refuses_only_a_team_that_exceeds_it);
    }
    tcase_add_test(tests, a_refusal_to_spread_is_one_warning);
    tcase_add_test(tests, the_caller_works_alone_where_stacks_would_be_too_small);
    return tests;
}
