/* The components are the leading eigenvectors of the covariance C. A pass multiplies an orthonormal
 * basis V by C, and the Rayleigh-Ritz step turns it into the best estimates that its span holds:
 *
 *     V'CV = Q diag(variances) Q'        V <- V Q        next span: (C - shift) V
 *
 * The basis has a few more vectors than there are components, so each component converges at the
 * ratio of its variance to one far down the list, however close its neighbours are. Successive
 * shifts are the roots of a Chebyshev polynomial, which is as small as can be on the variances
 * below the basis's least.
 *
 * Each component is judged against its own variance. The objective would not do: beside a dominant
 * component or a long tail, it hardly tells a right component from a wrong one. */
#include "train/solve/subspace/subspace.h"

#include "models/eigen.h"
#include "train/solve/algebra/doubles.h"
#include "train/solve/subspace/basis.h"
#include "train/solve/subspace/covariance.h"

#include <math.h>

#define LEAST_SPARE_VECTORS ((size_t)6)

/* A basis of all directions is exact at once. */
#define MOST_FEATURES_FOR_WHOLE_BASIS ((size_t)32)

/* Directions whose variances differ by less than this share are nearly as good as each other, and
 * are not told apart to the full tolerance. */
#define LEAST_SEPARATION 0.25

/* The threshold stands in for the greatest variance outside the basis, and starts lower. */
#define ERROR_MARGIN 2

#define ROUNDING 1e-14
#define PRODUCTS_OF_BASIS 5
#define MOST_PASSES ((size_t)1000)

struct subspace_scalars {
    struct standing standing;
    double total_variance;
    double mean_squared;
    double threshold; /* the most that the basis's least variance has been */
    uint64_t iterations;
};

struct subspace {
    const struct solve_task *task;
    struct crew crew;
    struct covariance covariance;
    struct basis_space space;
    double *basis;     /* [(features + 1) x width], by falling variance */
    double *products;  /* the same shape: the next span */
    double *variances; /* [width] */
    double *rotation;  /* [width x width] */
    double *room;      /* [2 x count x count] */
    struct subspace_scalars now;
};

static bool suits(const struct model *model)
{
    return model->settings.kind->is_principal_subspace;
}

static size_t count_vectors(const struct model *model)
{
    const size_t features = feature_tensor(model)->rows;
    const size_t wanted = model->outputs + larger(LEAST_SPARE_VECTORS, model->outputs / 4);

    return features <= MOST_FEATURES_FOR_WHOLE_BASIS
               ? features
               : smaller(round_up(wanted, DOUBLES_PER_LINE), features);
}

static struct solve_needs needs(const struct solve_task *task)
{
    const size_t width = round_up(count_vectors(task->model), DOUBLES_PER_LINE);
    const size_t size = feature_tensor(task->model)->rows * width;
    const double cost = drove_matrix_cost(task->view, task->profile, width) +
                        PRODUCTS_OF_BASIS * (double)size * (double)width;

    return (struct solve_needs){
        .pass_seconds = cost / COST_PER_SECOND,
        .most_passes = MOST_PASSES,
        .bytes = (double)((4 * size + (task->view->count + 5 * width) * width) * sizeof(double)),
    };
}

static void take(void *state, const struct solve_task *task, const struct crew *crew,
                 struct pool *pool)
{
    struct subspace *subspace = state;
    const size_t features = feature_tensor(task->model)->rows;
    const size_t count = count_vectors(task->model);

    *subspace = (struct subspace){.task = task, .crew = *crew};
    drove_basis_space_take(&subspace->space, features, count, &subspace->crew, pool);

    const size_t width = subspace->space.width;

    drove_covariance_take(&subspace->covariance, task->view, task->profile, width, &subspace->crew,
                          pool);
    subspace->basis = drove_pool_take(pool, features + 1, width * sizeof(double));
    subspace->products = drove_pool_take(pool, features + 1, width * sizeof(double));
    subspace->variances = drove_pool_take_zeroed(pool, width, sizeof(double));
    subspace->rotation = drove_pool_take_zeroed(pool, width * width, sizeof(double));
    subspace->room = drove_pool_take(pool, 2 * count * count, sizeof(double));
    drove_crew_take(&subspace->crew, pool);
}

static void join(void *state, const struct member *member, drove_error *error)
{
    struct subspace *subspace = state;

    (void)error;
    drove_crew_join(&subspace->crew, member);
    drove_matrix_prepare(&subspace->covariance.matrix, &subspace->crew);
}

/* On one thread: the variances and the rotation, from V'CV. */
static void diagonalize(const struct subspace *subspace, const double *projected)
{
    const size_t count = subspace->space.count;
    const size_t width = subspace->space.width;
    double *matrix = subspace->room;
    double *vectors = matrix + count * count;

    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < count; k++) {
            matrix[i * count + k] = (projected[i * width + k] + projected[k * width + i]) / 2;
        }
    }
    drove_diagonalize(matrix, vectors, count);
    for (size_t k = 0; k < count; k++) {
        subspace->variances[k] = fmax(matrix[k * count + k], 0);
        for (size_t i = 0; i < count; i++) {
            subspace->rotation[i * width + k] = vectors[k * count + i];
        }
    }
}

static void rayleigh_ritz(const struct subspace *subspace)
{
    const struct basis_space *space = &subspace->space;
    const struct crew *crew = &subspace->crew;
    const double *projected =
        drove_basis_overlaps(space, crew, subspace->basis, subspace->products);

    if (crew_leads(crew)) {
        diagonalize(subspace, projected);
    }
    crew_wait(crew);
    drove_basis_combine(space, crew, subspace->basis, subspace->rotation, subspace->basis);
    drove_basis_combine(space, crew, subspace->products, subspace->rotation, subspace->products);
}

static double next_shift(const struct subspace *subspace)
{
    static const double roots[] = {0.067, 0.5, 0.933};

    return roots[subspace->now.iterations % COUNT_OF(roots)] * subspace->now.threshold;
}

/* Sums the squares of each residual C v - variance v, and shifts the products. */
static void measure_and_shift(const void *context, struct range features, double *squares)
{
    const struct subspace *subspace = context;
    const size_t width = subspace->space.width;
    const double *variances = subspace->variances;
    const double shift = next_shift(subspace);

    for (size_t j = features.first; j < range_end(features); j++) {
        const double *basis = subspace->basis + j * width;
        double *products = subspace->products + j * width;

#pragma omp simd
        for (size_t k = 0; k < width; k++) {
            const double residual = products[k] - variances[k] * basis[k];

            squares[k] += residual * residual;
            products[k] -= shift * basis[k];
        }
    }
}

/* The sine of a component's angle to the true one is about its residual, over the distance of its
 * variance from those of the directions outside the basis. Returns the largest squared sine. */
static double largest_error(const struct subspace *subspace, const double *squared_residuals)
{
    const double greatest = subspace->variances[0];
    const double noise = ROUNDING * sqrt(greatest) * sqrt(greatest + subspace->now.mean_squared);
    double largest = 0;

    for (size_t k = 0; k < subspace->task->model->outputs; k++) {
        const double variance = subspace->variances[k];
        const double residual = sqrt(squared_residuals[k]);
        const double separation =
            fmax(variance - subspace->now.threshold, LEAST_SEPARATION * variance);

        if (residual > noise && greatest > 0) {
            largest = fmax(largest, fmin(residual / separation, 1));
        }
    }
    return ERROR_MARGIN * largest * largest;
}

/* From the span in `products` to the best estimates in it, and to the next span. */
static void iterate(struct subspace *subspace)
{
    struct crew *crew = &subspace->crew;
    struct standing *standing = &subspace->now.standing;
    double unexplained = subspace->now.total_variance;

    drove_basis_orthonormalize(&subspace->space, crew, subspace->products, subspace->basis);
    drove_covariance_multiply(&subspace->covariance, crew, subspace->basis, subspace->products);
    rayleigh_ritz(subspace);
    subspace->now.threshold =
        fmax(subspace->now.threshold, subspace->variances[subspace->space.count - 1]);
    drove_crew_sum(crew, &subspace->space.blocks, measure_and_shift, subspace,
                   subspace->space.width, crew->scratch);

    for (size_t k = 0; k < subspace->task->model->outputs; k++) {
        unexplained -= subspace->variances[k];
    }
    subspace->now.iterations++;
    standing->distance = largest_error(subspace, crew->scratch);
    standing->objective = standing->loss = unexplained < 0 ? 0 : unexplained / 2;
}

struct given_components {
    const float *values;
    size_t rank;
};

static void add_magnitudes(const void *context, struct range features, double *sum)
{
    const struct given_components *given = context;

    for (size_t i = features.first * given->rank; i < range_end(features) * given->rank; i++) {
        *sum += fabsf(given->values[i]);
    }
}

/* Those that SGD or an earlier run has found, if they are not all zeros. */
static void adopt_components(struct subspace *subspace, const float *parameters)
{
    const struct tensor *tensor = feature_tensor(subspace->task->model);
    const struct given_components given = {parameters + tensor->offset, tensor->width};
    const struct basis_space *space = &subspace->space;
    const struct range own = drove_crew_part(&subspace->crew, &space->blocks);
    double magnitude = 0;

    drove_crew_sum(&subspace->crew, &space->blocks, add_magnitudes, &given, 1, &magnitude);
    for (size_t j = own.first; magnitude > 0 && j < range_end(own); j++) {
        for (size_t k = 0; k < given.rank; k++) {
            subspace->products[j * space->width + k] = given.values[j * given.rank + k];
        }
    }
}

static void start(void *state, const float *parameters)
{
    struct subspace *subspace = state;

    drove_covariance_start(&subspace->covariance, &subspace->crew, subspace->space.count,
                           subspace->products);
    adopt_components(subspace, parameters);

    subspace->now = (struct subspace_scalars){
        .standing = {.gap = NAN, .gradient_norm = NAN, .step = 1},
        .mean_squared = drove_mean_squared(&subspace->covariance, &subspace->crew),
    };
    subspace->now.total_variance = drove_total_variance(&subspace->covariance, &subspace->crew);
    iterate(subspace);
}

/* The saved arrays are the whole state. */
static void resume(void *state)
{
    (void)state;
}

static void pass(void *state)
{
    struct subspace *subspace = state;
    struct standing *standing = &subspace->now.standing;

    iterate(subspace);
    standing->passes++;
    if (standing->distance <= subspace->task->tolerance) {
        standing->ending = SOLVE_CONVERGED;
    }
}

static struct standing standing(const void *state)
{
    const struct subspace *subspace = state;

    return subspace->now.standing;
}

static void write_components(void *state, float *parameters)
{
    const struct subspace *subspace = state;
    const struct tensor *components = feature_tensor(subspace->task->model);
    const struct range own = drove_crew_part(&subspace->crew, &subspace->space.blocks);

    for (size_t j = own.first; j < range_end(own); j++) {
        float *row = parameters + components->offset + j * components->width;

        parameters[j] = (float)subspace->covariance.mean[j];
        for (size_t k = 0; k < components->width; k++) {
            row[k] = (float)subspace->basis[j * subspace->space.width + k];
        }
    }
    crew_wait(&subspace->crew);
}

static struct saved_array saved_array(void *state, size_t index)
{
    struct subspace *subspace = state;
    const size_t column = subspace->space.rows * sizeof(double);
    const struct saved_array arrays[] = {
        {&subspace->now, sizeof subspace->now, false},
        {subspace->covariance.mean, column, false},
        {subspace->basis, column * subspace->space.width, false},
        {subspace->products, column * subspace->space.width, false},
    };

    return index < COUNT_OF(arrays) ? arrays[index] : (struct saved_array){0};
}

const struct solver drove_subspace_solver = {
    .state_size = sizeof(struct subspace),
    .suits = suits,
    .is_default = true,
    .finds_own_start = true,
    .needs = needs,
    .take = take,
    .join = join,
    .start = start,
    .resume = resume,
    .pass = pass,
    .standing = standing,
    .write = write_components,
    .saved_array = saved_array,
};
