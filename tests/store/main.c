#include "support/support.h"

TCase *checkpoint_file_tests(void);
TCase *export_tests(void);
TCase *model_file_tests(void);
TCase *packed_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        checkpoint_file_tests,
        export_tests,
        model_file_tests,
        packed_tests,
    };

    return run_suites("store", cases, COUNT_OF(cases));
}
