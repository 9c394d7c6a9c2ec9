#include "support/support.h"

TCase *exact_sum_tests(void);
TCase *memory_tests(void);
TCase *messages_tests(void);
TCase *names_tests(void);
TCase *output_tests(void);
TCase *random_tests(void);
TCase *ranks_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        exact_sum_tests, memory_tests, messages_tests, names_tests,
        output_tests,    random_tests, ranks_tests,
    };

    return run_suites("base", cases, COUNT_OF(cases));
}
