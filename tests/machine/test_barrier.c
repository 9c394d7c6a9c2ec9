#include "machine/team.h"
#include "support/support.h"

#include <stdatomic.h>
#include <unistd.h>

#define MOST_WORKERS 130
#define ROUNDS 100

/* 9 has a branch with one child, and 130 has three levels. */
static const size_t team_sizes[] = {1, 2, 3, 7, 8, 9, 64, MOST_WORKERS};

struct board {
    size_t marks[MOST_WORKERS]; /* plain memory: only the barrier orders it */
    atomic_size_t right_sums;
    bool with_stragglers;
};

static void mark_and_add_up(const struct member *member, void *context)
{
    struct board *board = context;

    for (size_t round = 1; round <= ROUNDS; round++) {
        size_t sum = 0;

        /* Long enough for those who spin to give up and sleep. */
        if (board->with_stragglers && round % 7 == member->index % 7) {
            usleep(500);
        }
        board->marks[member->index] = round;
        drove_team_wait(member);

        for (size_t i = 0; i < member->count; i++) {
            sum += board->marks[i];
        }
        atomic_fetch_add_explicit(&board->right_sums, sum == round * member->count,
                                  memory_order_relaxed);
        drove_team_wait(member);
    }
}

static void assert_in_step(size_t workers, enum pin_policy policy, bool with_stragglers)
{
    struct board board = {.with_stragglers = with_stragglers};
    const struct team_job job = {
        .workers = workers,
        .pinning = {.policy = policy},
        .work = mark_and_add_up,
        .context = &board,
    };
    drove_error error;

    assert_succeeds(drove_team_run(&job, &error), error);
    ck_assert_uint_eq(board.right_sums, workers * ROUNDS);
}

START_TEST(nobody_passes_before_all_have_arrived)
{
    assert_in_step(team_sizes[_i], PIN_COMPACT, false);
}
END_TEST

START_TEST(a_straggler_wakes_those_who_fell_asleep)
{
    assert_in_step(team_sizes[_i], PIN_NONE, true);
}
END_TEST

TCase *barrier_tests(void)
{
    TCase *tests = tcase_create("barrier");

    tcase_add_loop_test(tests, nobody_passes_before_all_have_arrived, 0, COUNT_OF(team_sizes));
    tcase_add_loop_test(tests, a_straggler_wakes_those_who_fell_asleep, 0, COUNT_OF(team_sizes));
    return tests;
}
