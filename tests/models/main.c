#include "support/support.h"

TCase *compare_tests(void);
TCase *factorization_tests(void);
TCase *gradients_tests(void);
TCase *implicit_tests(void);
TCase *layers_tests(void);
TCase *pca_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {
        compare_tests,  factorization_tests, gradients_tests,
        implicit_tests, layers_tests,        pca_tests,
    };

    return run_suites("models", cases, COUNT_OF(cases));
}
