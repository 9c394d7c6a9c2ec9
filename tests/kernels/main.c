#include "support/support.h"

TCase *bfloat16_tests(void);
TCase *choose_tests(void);
TCase *elementwise_tests(void);
TCase *multiply_tests(void);
TCase *picking_tests(void);
TCase *embedding_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        choose_tests,   elementwise_tests, multiply_tests,
        bfloat16_tests, picking_tests,     embedding_tests,
    };

    return run_suites("kernels", cases, COUNT_OF(cases));
}
