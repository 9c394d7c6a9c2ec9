#include "support/support.h"

TCase *blocks_tests(void);
TCase *columns_tests(void);
TCase *decimal_tests(void);
TCase *grid_tests(void);
TCase *labels_tests(void);
TCase *libsvm_tests(void);
TCase *memory_tests(void);
TCase *ratings_tests(void);
TCase *read_tests(void);
TCase *stream_tests(void);
TCase *table_tests(void);
TCase *values_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        blocks_tests, columns_tests, decimal_tests, grid_tests,   labels_tests, libsvm_tests,
        memory_tests, ratings_tests, read_tests,    stream_tests, table_tests,  values_tests,
    };

    return run_suites("formats", cases, COUNT_OF(cases));
}
