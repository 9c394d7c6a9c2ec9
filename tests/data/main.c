#include "support/support.h"

TCase *arrays_tests(void);
TCase *conform_tests(void);
TCase *narrow_rows_tests(void);
TCase *scaling_tests(void);
TCase *sort_tests(void);
TCase *split_tests(void);
TCase *statistics_tests(void);
TCase *teams_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        arrays_tests, conform_tests,    scaling_tests, sort_tests,
        split_tests,  statistics_tests, teams_tests,   narrow_rows_tests,
    };

    return run_suites("data", cases, COUNT_OF(cases));
}
