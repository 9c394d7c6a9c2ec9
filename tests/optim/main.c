#include "support/support.h"

TCase *objective_tests(void);
TCase *optimizers_tests(void);
TCase *steps_tests(void);
TCase *theory_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        objective_tests,
        optimizers_tests,
        steps_tests,
        theory_tests,
    };

    return run_suites("optim", cases, COUNT_OF(cases));
}
