#include "support/support.h"

TCase *decimal_tests(void);
TCase *grid_tests(void);
TCase *labels_tests(void);
TCase *libsvm_tests(void);
TCase *memory_tests(void);
TCase *read_tests(void);
TCase *stream_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        decimal_tests, grid_tests, labels_tests, libsvm_tests,
        memory_tests,  read_tests, stream_tests,
    };

    return run_suites("formats", cases, COUNT_OF(cases));
}
