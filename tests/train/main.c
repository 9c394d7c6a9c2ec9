#include "support/support.h"

TCase *identical_tests(void);
TCase *modes_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        identical_tests,
        modes_tests,
    };

    return run_suites("train", cases, COUNT_OF(cases));
}
