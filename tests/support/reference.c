#include "support/reference.h"

#include <math.h>
#include <stdlib.h>

#define NEWTON_STEPS 8

/* A row followed by a 1, and its weighted loss with two derivatives by the score. */
struct term {
    double x[MOST_REFERENCE_WEIGHTS];
    double loss;
    double slope;
    double bend;
};

static double mean_weight(const struct rows *rows)
{
    double sum = 0;

    for (size_t row = 0; rows->weights != NULL && row < rows->count; row++) {
        sum += rows->weights[row];
    }
    return rows->weights != NULL ? sum / (double)rows->count : 1;
}

static struct term term_of(const struct dataset *data, size_t row, const double *weights)
{
    const size_t features = data->schema.features;
    const double target = data->rows.targets[row];
    const double weight = data->rows.weights != NULL ? data->rows.weights[row] : 1;
    struct term term = {0};
    double score = 0;

    if (features >= MOST_REFERENCE_WEIGHTS) {
        abort();
    }
    for (size_t j = 0; j <= features; j++) {
        term.x[j] = j < features ? feature_at(data, row, j) : 1;
        score += term.x[j] * weights[j];
    }

    if (data->schema.task == TASK_REGRESS) {
        term.loss = weight * (score - target) * (score - target) / 2;
        term.slope = weight * (score - target);
        term.bend = weight;
    } else {
        const double chance = 1 / (1 + exp(-score));

        term.loss = weight * (log1p(exp(score)) - target * score);
        term.slope = weight * (chance - target);
        term.bend = weight * chance * (1 - chance);
    }
    return term;
}

double reference_objective(const struct dataset *data, const double *weights, double l2)
{
    double objective = 0;

    for (size_t row = 0; row < data->rows.count; row++) {
        objective += term_of(data, row, weights).loss;
    }
    objective /= mean_weight(&data->rows) * (double)data->rows.count;
    for (size_t j = 0; j < data->schema.features; j++) {
        objective += l2 * weights[j] * weights[j] / 2;
    }
    return objective;
}

void reference_gradient(const struct dataset *data, struct range rows, const double *weights,
                        double l2, double *gradient)
{
    const size_t features = data->schema.features;
    const double total = mean_weight(&data->rows) * (double)rows.count;

    for (size_t j = 0; j <= features; j++) {
        gradient[j] = j < features ? l2 * weights[j] : 0;
    }
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const struct term term = term_of(data, row, weights);

        for (size_t j = 0; j <= features; j++) {
            gradient[j] += term.slope * term.x[j] / total;
        }
    }
}

/* Gauss-Jordan, which needs no pivoting on a positive definite matrix. */
static void solve(double matrix[][MOST_REFERENCE_WEIGHTS], double *vector, size_t size)
{
    for (size_t pivot = 0; pivot < size; pivot++) {
        for (size_t row = 0; row < size; row++) {
            const double factor = row != pivot ? matrix[row][pivot] / matrix[pivot][pivot] : 0;

            for (size_t j = 0; j < size; j++) {
                matrix[row][j] -= factor * matrix[pivot][j];
            }
            vector[row] -= factor * vector[pivot];
        }
    }
    for (size_t row = 0; row < size; row++) {
        vector[row] /= matrix[row][row];
    }
}

static void take_newton_step(const struct dataset *data, double l2, double *weights)
{
    const size_t size = data->schema.features + 1;
    const double total = mean_weight(&data->rows) * (double)data->rows.count;
    double hessian[MOST_REFERENCE_WEIGHTS][MOST_REFERENCE_WEIGHTS] = {0};
    double step[MOST_REFERENCE_WEIGHTS] = {0};

    for (size_t row = 0; row < data->rows.count; row++) {
        const struct term term = term_of(data, row, weights);

        for (size_t a = 0; a < size; a++) {
            for (size_t b = 0; term.x[a] != 0 && b < size; b++) {
                hessian[a][b] += term.bend * term.x[a] * term.x[b] / total;
            }
        }
    }
    for (size_t j = 0; j + 1 < size; j++) {
        hessian[j][j] += l2;
    }

    reference_gradient(data, (struct range){0, data->rows.count}, weights, l2, step);
    solve(hessian, step, size);
    for (size_t j = 0; j < size; j++) {
        weights[j] -= step[j];
    }
}

double *reference_optimum(const struct dataset *data, double l2)
{
    double *weights = lasting(data->schema.features + 1, sizeof *weights);

    for (int step = 0; step < (data->schema.task == TASK_REGRESS ? 1 : NEWTON_STEPS); step++) {
        take_newton_step(data, l2, weights);
    }
    return weights;
}
