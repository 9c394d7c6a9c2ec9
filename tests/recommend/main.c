#include "support/support.h"

TCase *recommend_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {recommend_tests};

    return run_suites("recommend", cases, COUNT_OF(cases));
}
