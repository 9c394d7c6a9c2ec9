/* In assembly, where no compiler can merge, spill or drop the instructions. `.irp` repeats one
 * with each listed register in the place of \r. */
#include "peak.h"

#define STEPS ((size_t)2000000)

#if defined(__x86_64__)

#define TWELVE_CHAINS(width)                                                                   \
    __asm__ volatile("vzeroall\n"                                                              \
                     "1:\n"                                                                    \
                     ".irp r,0,1,2,3,4,5,6,7,8,9,10,11\n"                                      \
                     "vfmadd231ps %%" width "14, %%" width "15, %%" width "\\r\n"              \
                     ".endr\n"                                                                 \
                     "dec %0\n"                                                                \
                     "jnz 1b\n"                                                                \
                     "vzeroall"                                                                \
                     : "+r"(steps)                                                             \
                     :                                                                         \
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", \
                       "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15")

size_t multiply_add_at_peak(enum isa isa)
{
    size_t steps = STEPS;

    if (isa == ISA_AVX512) {
        TWELVE_CHAINS("zmm");
        return STEPS * 12 * 16;
    }
    TWELVE_CHAINS("ymm");
    return STEPS * 12 * 8;
}

#elif defined(__aarch64__)

size_t multiply_add_at_peak(enum isa isa)
{
    size_t steps = STEPS;

    (void)isa;
    __asm__ volatile("movi v0.4s, 0\n"
                     "1:\n"
                     ".irp r,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                     "fmla v\\r\\().4s, v0.4s, v0.4s\n"
                     ".endr\n"
                     "subs %0, %0, 1\n"
                     "b.ne 1b"
                     : "+r"(steps)
                     :
                     : "cc", "v0", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24",
                       "v25", "v26", "v27", "v28", "v29", "v30", "v31");
    return STEPS * 16 * 4;
}

#else

size_t multiply_add_at_peak(enum isa isa)
{
    (void)isa;
    return 0;
}

#endif
