/* Least squares and two-class logistic regression in double precision, sharing no code with the
 * library. Weights are one a feature and then the bias. Rows count by their weights. */
#ifndef DROVE_TESTS_REFERENCE_H
#define DROVE_TESTS_REFERENCE_H

#include "base/sizes.h"
#include "support/generated.h"

#define MOST_REFERENCE_WEIGHTS 48

double reference_objective(const struct dataset *data, const double *weights, double l2);

/* Of the objective on some rows. */
void reference_gradient(const struct dataset *data, struct range rows, const double *weights,
                        double l2, double *gradient);

/* By Newton's method. */
double *reference_optimum(const struct dataset *data, double l2);

#endif
