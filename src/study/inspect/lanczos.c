/* Lanczos's recurrence turns k products into a tridiagonal matrix of size k, whose extreme
 * eigenvalues approach the true ones from inside:
 *     beta[k] v[k + 1] = A v[k] - alpha[k] v[k] - beta[k - 1] v[k - 1]
 * Rounding makes it find an eigenvalue twice, but leaves the extremes right, so three vectors are
 * all that it keeps. */
#include "study/inspect/lanczos.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"

#include <float.h>
#include <math.h>

#define MOST_STEPS 8192
#define FIRST_LOOK 8
#define LARGEST_TOLERANCE 1e-5
#define SMALLEST_TOLERANCE 2e-3

struct recurrence {
    size_t steps;
    double *alpha;
    double *beta;
    double *previous;
    double *current;
    double *next;
};

static double dot(size_t count, const double *a, const double *b)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

/* Returns the length that it had. */
static double normalise(size_t count, double *vector)
{
    const double length = sqrt(dot(count, vector, vector));

    for (size_t i = 0; length > 0 && i < count; i++) {
        vector[i] /= length;
    }
    return length;
}

static void take_step(const struct symmetric *matrix, struct recurrence *recurrence)
{
    const size_t k = recurrence->steps++;
    const double last_beta = k > 0 ? recurrence->beta[k - 1] : 0;
    double *next = recurrence->next;

    matrix->multiply(matrix->context, recurrence->current, next);
    recurrence->alpha[k] = dot(matrix->size, recurrence->current, next);
    for (size_t i = 0; i < matrix->size; i++) {
        next[i] -=
            recurrence->alpha[k] * recurrence->current[i] + last_beta * recurrence->previous[i];
    }
    recurrence->beta[k] = normalise(matrix->size, next);

    recurrence->next = recurrence->previous;
    recurrence->previous = recurrence->current;
    recurrence->current = next;
}

/* As many as the tridiagonal matrix minus `shift` has negative pivots (Sylvester's law). */
static size_t eigenvalues_below(const struct recurrence *recurrence, double shift)
{
    size_t count = 0;
    double pivot = 1;

    for (size_t k = 0; k < recurrence->steps; k++) {
        const double coupling = k > 0 ? recurrence->beta[k - 1] : 0;

        pivot = recurrence->alpha[k] - shift - coupling * coupling / pivot;
        pivot = pivot != 0 ? pivot : -DBL_MIN;
        count += pivot < 0;
    }
    return count;
}

/* By bisection; `index` counts from the smallest. */
static double eigenvalue(const struct recurrence *recurrence, size_t index)
{
    double low = 0;
    double high = 0;

    for (size_t k = 0; k < recurrence->steps; k++) {
        high = fmax(high, 2 * (recurrence->alpha[k] + recurrence->beta[k]));
    }
    for (int i = 0; i < 64; i++) {
        const double middle = (low + high) / 2;

        if (eigenvalues_below(recurrence, middle) > index) {
            high = middle;
        } else {
            low = middle;
        }
    }
    return high;
}

/* A value has settled when half as many steps again have hardly moved it, or when the vectors
 * have run out of new directions. */
static struct extremes iterate(const struct symmetric *matrix, size_t steps_for_smallest,
                               struct recurrence *recurrence)
{
    struct extremes last = {NAN, NAN, false};

    for (size_t look = FIRST_LOOK;; look += look / 2) {
        bool exhausted = false;

        while (recurrence->steps < look && !exhausted) {
            take_step(matrix, recurrence);
            exhausted =
                !(recurrence->beta[recurrence->steps - 1] > DBL_EPSILON * recurrence->alpha[0]);
        }

        struct extremes now = {eigenvalue(recurrence, recurrence->steps - 1),
                               eigenvalue(recurrence, 0), exhausted};
        const size_t next_look = look + look / 2;

        now.smallest_settled = exhausted || now.smallest <= EIGENVALUE_FLOOR * now.largest ||
                               last.smallest - now.smallest <= SMALLEST_TOLERANCE * now.smallest;
        if (exhausted || next_look > MOST_STEPS ||
            (now.largest - last.largest <= LARGEST_TOLERANCE * now.largest &&
             (now.smallest_settled || next_look > steps_for_smallest))) {
            return now;
        }
        last = now;
    }
}

bool drove_extreme_eigenvalues(const struct symmetric *matrix, size_t steps_for_smallest,
                               struct extremes *extremes, drove_error *error)
{
    struct pool pool = {.error = error};
    struct recurrence recurrence = {0};

    recurrence.alpha = drove_pool_take(&pool, MOST_STEPS, sizeof(double));
    recurrence.beta = drove_pool_take(&pool, MOST_STEPS, sizeof(double));
    recurrence.previous = drove_pool_take_zeroed(&pool, matrix->size, sizeof(double));
    recurrence.current = drove_pool_take(&pool, matrix->size, sizeof(double));
    recurrence.next = drove_pool_take(&pool, matrix->size, sizeof(double));

    const bool has_room = !pool.failed;

    if (has_room) {
        for (size_t i = 0; i < matrix->size; i++) {
            recurrence.current[i] = drove_random_normal(random_key(0, FOR_SAMPLES, 0), i);
        }
        normalise(matrix->size, recurrence.current);
        *extremes = iterate(matrix, steps_for_smallest, &recurrence);
    }
    drove_pool_free(&pool);
    return has_room;
}
