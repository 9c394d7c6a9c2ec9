#include "support/support.h"

TCase *allocation_tests(void);
TCase *columns_tests(void);
TCase *contract_tests(void);
TCase *custom_tests(void);
TCase *host_tests(void);
TCase *metrics_tests(void);
TCase *options_tests(void);
TCase *predicting_tests(void);
TCase *serving_tests(void);
TCase *training_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        allocation_tests, columns_tests, contract_tests,   custom_tests,  host_tests,
        metrics_tests,    options_tests, predicting_tests, serving_tests, training_tests,
    };

    return run_suites("api", cases, COUNT_OF(cases));
}
