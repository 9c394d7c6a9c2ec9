/* The eigenvectors of a small symmetric matrix. */
#ifndef DROVE_MODELS_EIGEN_H
#define DROVE_MODELS_EIGEN_H

#include <stddef.h>

/* Both are [size x size]. Leaves the eigenvalues on the diagonal of `matrix`, the largest first,
 * and their eigenvectors in the rows of `vectors`. */
void drove_diagonalize(double *matrix, double *vectors, size_t size);

#endif
