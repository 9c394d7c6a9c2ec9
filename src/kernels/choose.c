/* Chooses an instruction set at run time. This file is compiled for the baseline CPU. */
#include "config.h"

#include "kernels/racy.h"
#include "kernels/sets.h"

#include <string.h>

static const char *const names[ISA_COUNT] = {
    [ISA_SCALAR] = "scalar",
    [ISA_AVX2] = "avx2",
    [ISA_AVX512] = "avx512",
    [ISA_NEON] = "neon",
};

/* NULL if this build or this CPU lacks the set. */
static const struct kernels *runnable(enum isa isa)
{
    switch (isa) {
    case ISA_SCALAR:
        return &drove_scalar_kernels;
#ifdef HAVE_AVX2
    case ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &drove_avx2_kernels
                                                                               : NULL;
#endif
#ifdef HAVE_AVX512
    case ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl")
                   ? &drove_avx512_kernels
                   : NULL;
#endif
#ifdef HAVE_NEON
    case ISA_NEON:
        return &drove_neon_kernels; /* every 64-bit Arm CPU has it */
#endif
    default:
        return NULL;
    }
}

/* Within an architecture, enum isa runs from the narrowest set to the widest. */
static const struct kernels *widest(void)
{
    enum isa isa = ISA_COUNT - 1;

    while (runnable(isa) == NULL) {
        isa--;
    }
    return runnable(isa);
}

const struct kernels *drove_kernels_choose(const char *name, drove_error *error)
{
    if (name == NULL || strcmp(name, "auto") == 0) {
        return RACES_ARE_CHECKED ? &drove_scalar_kernels : widest();
    }

    for (enum isa isa = 0; isa < ISA_COUNT; isa++) {
        if (strcmp(name, names[isa]) != 0) {
            continue;
        }
        if (runnable(isa) == NULL) {
            drove_fail(error, DROVE_BAD_OPTION,
                       "this CPU or this build cannot run isa %s; the best it has is %s", name,
                       widest()->name);
        }
        return runnable(isa);
    }

    drove_fail(error, DROVE_BAD_OPTION,
               "unknown isa \"%s\"; choose auto, scalar, avx2, avx512 or neon", name);
    return NULL;
}

const struct precision *drove_native_bfloat16(const struct kernels *kernels)
{
#ifdef HAVE_AVX512_BF16
    if (kernels->isa == ISA_AVX512 && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512bf16")) {
        return &drove_avx512_bfloat16;
    }
#endif
    (void)kernels;
    return NULL;
}
