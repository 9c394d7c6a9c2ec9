#include "support/support.h"

TCase *algebra_tests(void);
TCase *optimum_tests(void);
TCase *finish_tests(void);
TCase *subspace_tests(void);
TCase *working_set_tests(void);
TCase *dual_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {algebra_tests,  optimum_tests,     finish_tests,
                                     subspace_tests, working_set_tests, dual_tests};

    return run_suites("solve", cases, COUNT_OF(cases));
}
