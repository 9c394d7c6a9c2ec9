/* The run that the checkpoint's seed saves, and that its fuzzer resumes. */
#ifndef DROVE_TESTS_FUZZ_SMALL_RUN_H
#define DROVE_TESTS_FUZZ_SMALL_RUN_H

#include "base/sizes.h"
#include "store/checkpoint_file.h"

static inline struct checkpoint small_run(void)
{
    static const struct facts options = {2, {{"optimizer", "adam"}, {"lr", "0.5"}}};
    static const struct facts data = {1, {{"rows", "100"}}};
    static float weights[3];
    static double losses[2];
    static int64_t step;
    static const struct checkpoint_part parts[] = {
        {"weights", PART_FLOATS, COUNT_OF(weights), weights},
        {"losses", PART_DOUBLES, COUNT_OF(losses), losses},
        {"step", PART_INT64S, 1, &step},
    };

    return (struct checkpoint){
        .options = &options, .data = &data, .parts = parts, .part_count = COUNT_OF(parts)};
}

#endif
