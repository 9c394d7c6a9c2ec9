#include "support/support.h"

TCase *arrays_tests(void);
TCase *conform_tests(void);
TCase *sort_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        arrays_tests,
        conform_tests,
        sort_tests,
    };

    return run_suites("data", cases, COUNT_OF(cases));
}
