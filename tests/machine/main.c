#include "support/support.h"

TCase *barrier_tests(void);
TCase *critical_path_tests(void);
TCase *idle_cores_tests(void);
TCase *limits_tests(void);
TCase *placement_tests(void);
TCase *team_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        barrier_tests, critical_path_tests, idle_cores_tests,
        limits_tests,  placement_tests,     team_tests,
    };

    return run_suites("machine", cases, COUNT_OF(cases));
}
