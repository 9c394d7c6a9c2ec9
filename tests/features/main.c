#include "support/support.h"

TCase *features_tests(void);
TCase *tokenizer_tests(void);

int main(void)
{
    TCase *(*const cases[])(void) = {features_tests, tokenizer_tests};

    return run_suites("features", cases, COUNT_OF(cases));
}
