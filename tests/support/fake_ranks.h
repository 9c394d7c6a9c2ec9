/* Ranks without MPI: threads stand in for the processes. */
#ifndef DROVE_TESTS_FAKE_RANKS_H
#define DROVE_TESTS_FAKE_RANKS_H

#include "base/ranks.h"

/* Runs `work` once for each of `count` ranks, all at once, and returns when all have. Sums are in
 * rank order. Where MPI would hang, because the ranks make different collective calls or one leaves
 * early, the test fails. Each rank has a host of its own. Check's assertions may be used inside. */
void run_on_ranks(size_t count, void (*work)(const struct ranks *ranks, void *context),
                  void *context);

#endif
