/* Jacobi's method: rotate in one plane after another to clear each element off the diagonal. */
#include "models/eigen.h"

#include <math.h>
#include <stdbool.h>

#define MOST_SWEEPS 30

static void rotate_lines(double *first, double *second, size_t size, size_t stride, double angle)
{
    const double cosine = cos(angle);
    const double sine = sin(angle);

    for (size_t i = 0; i < size * stride; i += stride) {
        const double a = first[i];
        const double b = second[i];

        first[i] = cosine * a + sine * b;
        second[i] = cosine * b - sine * a;
    }
}

/* Of the angles that clear (p, q), this takes the one that leaves the larger value at p, so the
 * sweeps sort as they go. Returns whether there was anything to do. */
static bool rotate(double *matrix, double *vectors, size_t size, size_t p, size_t q)
{
    const double upper = matrix[p * size + p];
    const double lower = matrix[q * size + q];
    const double across = matrix[p * size + q];
    const double negligible = 1e-12 * fabs(matrix[0]);

    if (fabs(across) <= negligible && upper >= lower - negligible) {
        return false;
    }

    const double angle = atan2(2 * across, upper - lower) / 2;

    rotate_lines(matrix + p * size, matrix + q * size, size, 1, angle);
    rotate_lines(matrix + p, matrix + q, size, size, angle);
    rotate_lines(vectors + p * size, vectors + q * size, size, 1, angle);
    return true;
}

void drove_diagonalize(double *matrix, double *vectors, size_t size)
{
    bool rotated = true;

    for (size_t i = 0; i < size * size; i++) {
        vectors[i] = i / size == i % size;
    }

    for (int sweep = 0; rotated && sweep < MOST_SWEEPS; sweep++) {
        rotated = false;
        for (size_t p = 0; p < size; p++) {
            for (size_t q = p + 1; q < size; q++) {
                rotated |= rotate(matrix, vectors, size, p, q);
            }
        }
    }
}
