#include "support/support.h"

TCase *generate_tests(void);
TCase *gradient_check_tests(void);
TCase *inspect_tests(void);
TCase *server_tests(void);
TCase *sweep_tests(void);
TCase *tune_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        generate_tests, gradient_check_tests, inspect_tests, server_tests, sweep_tests, tune_tests,
    };

    return run_suites("study", cases, COUNT_OF(cases));
}
