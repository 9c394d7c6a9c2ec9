#include "train/solve/subspace/covariance.h"

#include "base/random.h"
#include "train/solve/algebra/doubles.h"
#include "train/solve/algebra/fetch.h"

#define COLUMNS_AT_ONCE ((size_t)512)

/* What the work on a block needs. */
struct job {
    const struct covariance *covariance;
    const struct crew *crew;
    const double *vectors;
    double mean_squared;
};

void drove_covariance_take(struct covariance *covariance, const struct view *view,
                           const struct profile *profile, size_t width, struct crew *crew,
                           struct pool *pool)
{
    const size_t features = view->data->schema.features;

    *covariance = (struct covariance){
        .matrix = {.view = view, .profile = profile, .width = width, .may_copy = true},
        .features = even_blocks(features, (double)width),
        .mean = drove_pool_take(pool, features, sizeof(double)),
        .scores = drove_pool_take(pool, view->count, width * sizeof(double)),
    };
    drove_matrix_take(&covariance->matrix, crew, pool);
    crew_needs(crew, width, width);
}

static void add_squared_means(const void *context, struct range features, double *sum)
{
    const struct job *job = context;
    const double *mean = job->covariance->mean + features.first;

    *sum = drove_doubles_dot(job->crew->kernels->isa, features.count, mean, mean);
}

double drove_mean_squared(const struct covariance *covariance, struct crew *crew)
{
    const struct job job = {.covariance = covariance, .crew = crew};
    double sum = 0;

    drove_crew_sum(crew, &covariance->features, add_squared_means, &job, 1, &sum);
    return sum;
}

/* The rows' weights add up to 1 over all ranks. */
static double weight_at(const struct matrix *matrix, size_t position)
{
    return view_weight(matrix->view, view_row(matrix->view, position)) /
           (double)matrix->profile->rows;
}

/* These two give a row's squared distance from the mean. */

static double sparse_distance(const struct job *job, size_t position)
{
    const struct sparse_row row = sparse_row_at(&job->covariance->matrix, job->crew, position);
    double distance = job->mean_squared;

    for (size_t i = 0; i < row.count; i++) {
        distance += row.values[i] * (row.values[i] - 2 * job->covariance->mean[row.columns[i]]);
    }
    return distance;
}

static double dense_distance(const struct job *job, size_t position)
{
    const struct matrix *matrix = &job->covariance->matrix;
    const struct kernels *kernels = job->crew->kernels;
    double values[COLUMNS_AT_ONCE];
    float room[COLUMNS_AT_ONCE];
    double distance = 0;

    for (size_t first = 0; first < matrix->features; first += COLUMNS_AT_ONCE) {
        const size_t count = smaller(COLUMNS_AT_ONCE, matrix->features - first);

        drove_fetch_row(matrix->view, kernels, position, (struct range){first, count}, room,
                        values);
        drove_doubles_add(kernels->isa, count, values, -1, job->covariance->mean + first, values);
        distance += drove_doubles_dot(kernels->isa, count, values, values);
    }
    return distance;
}

static void add_distances(const void *context, struct range rows, double *sum)
{
    const struct job *job = context;
    const struct matrix *matrix = &job->covariance->matrix;
    const bool is_sparse = matrix->view->data->rows.layout == LAYOUT_SPARSE;

    for (size_t position = rows.first; position < range_end(rows); position++) {
        *sum += weight_at(matrix, position) *
                (is_sparse ? sparse_distance(job, position) : dense_distance(job, position));
    }
}

double drove_total_variance(const struct covariance *covariance, struct crew *crew)
{
    const struct job job = {
        .covariance = covariance,
        .crew = crew,
        .mean_squared = drove_mean_squared(covariance, crew),
    };
    double sum = 0;

    drove_crew_sum(crew, &covariance->matrix.rows, add_distances, &job, 1, &sum);
    return sum;
}

static void add_scores_of_mean(const void *context, struct range features, double *sums)
{
    const struct job *job = context;
    const size_t width = job->covariance->matrix.width;
    const struct double_product product = {
        .rows = 1,
        .columns = width,
        .depth = features.count,
        .left = job->covariance->mean + features.first,
        .left_depth_stride = 1,
        .right = job->vectors + features.first * width,
        .right_stride = width,
        .result = sums,
    };

    drove_doubles_multiply(job->crew->kernels->isa, &product);
}

/* The last row of the vectors meets X's column of ones. */
static void find_centred_scores(const struct covariance *covariance, struct crew *crew,
                                double *vectors)
{
    const struct matrix *matrix = &covariance->matrix;
    const struct job job = {.covariance = covariance, .crew = crew, .vectors = vectors};

    crew_wait(crew);
    drove_crew_sum(crew, &covariance->features, add_scores_of_mean, &job, matrix->width,
                   crew->scratch);
    for (size_t k = 0; crew_leads(crew) && k < matrix->width; k++) {
        vectors[matrix->features * matrix->width + k] = -crew->scratch[k];
    }
    drove_matrix_multiply(matrix, crew, vectors, covariance->scores);
}

static void weigh_scores(const struct covariance *covariance, const struct crew *crew)
{
    const struct matrix *matrix = &covariance->matrix;
    const struct range own = drove_crew_part(crew, &matrix->rows);

    for (size_t position = own.first; position < range_end(own); position++) {
        const double weight = weight_at(matrix, position);
        double *scores = covariance->scores + position * matrix->width;

#pragma omp simd
        for (size_t k = 0; k < matrix->width; k++) {
            scores[k] *= weight;
        }
    }
}

/* The scores add up to nearly zero, but a large mean would magnify what is left. */
static void centre_products(const struct covariance *covariance, const struct crew *crew,
                            double *products)
{
    const size_t width = covariance->matrix.width;
    const double *score_sums = products + covariance->matrix.features * width;
    const struct range own = drove_crew_part(crew, &covariance->features);

    for (size_t j = own.first; j < range_end(own); j++) {
        const double mean = covariance->mean[j];

#pragma omp simd
        for (size_t k = 0; k < width; k++) {
            products[j * width + k] -= mean * score_sums[k];
        }
    }
    crew_wait(crew);
}

void drove_covariance_multiply(const struct covariance *covariance, struct crew *crew,
                               double *vectors, double *products)
{
    const struct column_sums sums = {.by_row = covariance->scores, .sums = products};

    find_centred_scores(covariance, crew, vectors);
    weigh_scores(covariance, crew);
    drove_matrix_sum_columns(&covariance->matrix, crew, &sums);
    centre_products(covariance, crew, products);
}

/* Random numbers in the columns before `of_mean`, and ones in that. */
static void draw_scores(const struct covariance *covariance, const struct crew *crew,
                        size_t of_mean)
{
    const struct matrix *matrix = &covariance->matrix;
    const struct range own = drove_crew_part(crew, &matrix->rows);
    const uint64_t key = random_key(rank_index(crew->ranks), FOR_WEIGHTS, 0);

    for (size_t i = own.first * matrix->width; i < range_end(own) * matrix->width; i++) {
        const size_t k = i % matrix->width;

        covariance->scores[i] = k < of_mean ? 2 * random_uniform(key, i) - 1 : k == of_mean;
    }
}

void drove_covariance_start(const struct covariance *covariance, struct crew *crew, size_t count,
                            double *sketch)
{
    const struct matrix *matrix = &covariance->matrix;
    const struct range own = drove_crew_part(crew, &covariance->features);
    const struct column_sums sums = {.by_row = covariance->scores, .sums = sketch};
    const size_t of_mean = count - 1;

    draw_scores(covariance, crew, of_mean);
    weigh_scores(covariance, crew);
    drove_matrix_sum_columns(matrix, crew, &sums);

    const double weight = sketch[matrix->features * matrix->width + of_mean];

    for (size_t j = own.first; j < range_end(own); j++) {
        covariance->mean[j] = (float)(sketch[j * matrix->width + of_mean] / weight);
    }
    centre_products(covariance, crew, sketch);
    for (size_t j = own.first; j < range_end(own); j++) {
        sketch[j * matrix->width + of_mean] = 0;
    }
    crew_wait(crew);
}
