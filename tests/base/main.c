#include "support/support.h"

TCase *exact_sum_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        exact_sum_tests,
    };

    return run_suites("base", cases, COUNT_OF(cases));
}
