#include "base/ranks.h"
#include "support/fake_ranks.h"
#include "support/support.h"

#define RANKS 3

static const struct {
    bool succeeded[RANKS];
    const char *message;
} outcomes[] = {
    {{true, true, true}, NULL},
    {{true, true, false}, "cause 2 (on rank 2)"},
    {{true, false, false}, "cause 1 (on rank 1)"},
    {{false, false, false}, "cause 0"},
};

static void agree(const struct ranks *ranks, void *context)
{
    const int outcome = *(const int *)context;
    const char *message = outcomes[outcome].message;
    drove_error error;

    drove_fail(&error, DROVE_BAD_INPUT, "cause %zu", ranks->index);

    const bool agreed = drove_ranks_agree(ranks, outcomes[outcome].succeeded[ranks->index], &error);

    ck_assert(agreed == (message == NULL));
    if (message != NULL) {
        ck_assert_int_eq(error.status, DROVE_BAD_INPUT);
        ck_assert_str_eq(error.message, message);
    }
}

START_TEST(all_ranks_receive_the_first_failure)
{
    run_on_ranks(RANKS, agree, &_i);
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
