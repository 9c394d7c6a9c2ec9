#include "support/support.h"

TCase *refusal_tests(void);
TCase *curriculum_tests(void);
TCase *defaults_tests(void);
TCase *delay_tests(void);
TCase *downpour_tests(void);
TCase *fast_path_tests(void);
TCase *identical_tests(void);
TCase *modes_tests(void);
TCase *ownership_tests(void);
TCase *precision_tests(void);
TCase *revision_tests(void);
TCase *ranks_tests(void);
TCase *resume_tests(void);
TCase *stopping_tests(void);
TCase *strata_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        refusal_tests, defaults_tests, fast_path_tests, identical_tests,  modes_tests,
        ranks_tests,   resume_tests,   stopping_tests,  revision_tests,   downpour_tests,
        delay_tests,   strata_tests,   ownership_tests, curriculum_tests, precision_tests,
    };

    return run_suites("train", cases, COUNT_OF(cases));
}
