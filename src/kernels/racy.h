/* The races that drove runs on purpose, all named here.
 *
 * Hogwild! workers read and write the same weights with no lock. A reader may see a mixture of old
 * and new weights, and of two writes to one weight either may be lost. The algorithm tolerates
 * both; it needs only that a single float is never torn.
 *
 * In C that is a relaxed atomic load or store, which compiles to an ordinary move. Scalar code
 * reaches shared weights only through the two functions below.
 *
 * C has no atomic vectors, so the kernels in vector/ reach the operands that kernels.h marks "racy"
 * with plain loads and stores, and rely on the hardware not tearing an aligned float within them.
 * ThreadSanitizer would rightly report those, so its builds choose the scalar kernels: whatever it
 * then reports is a race that nobody meant. */
#ifndef DROVE_KERNELS_RACY_H
#define DROVE_KERNELS_RACY_H

#if defined(__SANITIZE_THREAD__)
#define RACES_ARE_CHECKED 1
#elif defined(__has_feature)
#define RACES_ARE_CHECKED __has_feature(thread_sanitizer)
#else
#define RACES_ARE_CHECKED 0
#endif

static inline float racy_load(const float *shared)
{
    float value;

    __atomic_load(shared, &value, __ATOMIC_RELAXED);
    return value;
}

static inline void racy_store(float *shared, float value)
{
    __atomic_store(shared, &value, __ATOMIC_RELAXED);
}

#endif
