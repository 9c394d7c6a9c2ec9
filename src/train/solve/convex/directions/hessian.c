/* With u[k] a row centred for output k and followed by a 1, and A the loss's second derivatives:
 *
 *     H[k, l] = sum over rows of A[k, l] u[k] u[l]'     and l2 on the diagonal
 *
 * It costs the square of a row's length, so on tall data it is made from a sample. A row is drawn
 * with a chance in proportion to its curvature, and counts for the inverse of that chance. Only the
 * speed of convergence depends on the sample: gradients and the proof use every row.
 *
 * A task is a band of one square, summed over one fixed group of rows. */
#include "train/solve/convex/directions/hessian.h"

#include "train/solve/algebra/doubles.h"
#include "train/solve/algebra/fetch.h"

#include <string.h>

#define BAND ((size_t)48)
#define CHUNK ((size_t)48) /* rows that are multiplied together */

#define SAMPLE_COST 4e8
#define SAMPLED_PER_PLACE 6
#define MOST_SAMPLED ((size_t)32768)
#define MOST_SAMPLED_AT_KINKS ((size_t)4096) /* where few rows have any curvature */
#define FEWEST_GROUP_ROWS ((size_t)512)

struct hessian_shape drove_hessian_shape(const struct convex_problem *problem, bool whole)
{
    struct hessian_shape shape = {
        .stride = round_up(problem->view->data->schema.features + 1, DOUBLES_PER_LINE),
        .tied = whole && problem->loss->probabilities != NULL ? problem->outputs : 1,
    };

    shape.squares = problem->outputs / shape.tied;
    shape.order = shape.tied * shape.stride;

    const double affordable = SAMPLE_COST / (double)shape.order / (double)shape.order;
    const size_t most = problem->loss->expand != NULL ? MOST_SAMPLED : MOST_SAMPLED_AT_KINKS;

    shape.sample = larger(smaller((size_t)affordable, most), SAMPLED_PER_PLACE * shape.order);
    shape.uses_all_rows = problem->profile->rows <= 2 * shape.sample;
    shape.sample = shape.uses_all_rows ? problem->profile->rows : shape.sample;
    return shape;
}

double drove_hessian_cost(const struct hessian_shape *shape)
{
    const double order = (double)shape->order;

    return (double)shape->squares * order * order * (0.7 * (double)shape->sample + order / 3);
}

static size_t bands_per_output(const struct hessian_shape *shape)
{
    return divide_up(shape->stride, BAND);
}

static size_t bands_of(const struct hessian_shape *shape)
{
    return shape->squares * shape->tied * bands_per_output(shape);
}

void drove_hessian_take(struct hessian *hessian, struct objective *objective,
                        const struct hessian_shape *shape, struct pool *pool)
{
    const size_t order = shape->order;
    const size_t of_rows = CHUNK * (order + BAND) + 2 * order + 2 * objective->problem.outputs;

    *hessian = (struct hessian){
        .shape = *shape,
        .squares = {.count = shape->squares, .order = order},
        .groups =
            clamp(MOST_BLOCKS / bands_of(shape), 1, divide_up(shape->sample, FEWEST_GROUP_ROWS)),
    };
    hessian->squares.numbers = drove_pool_take_spare(pool, hessian->groups * shape->squares * order,
                                                     order * sizeof(double));
    crew_needs(&objective->crew, 0,
               of_rows + shape->stride + objective->problem.profile->longest_row);
}

size_t drove_hessian_index(const struct hessian *hessian, size_t square, size_t place)
{
    const struct objective *objective = hessian->diagonal->objective;
    const size_t feature = place % hessian->shape.stride;
    const size_t output = square + place / hessian->shape.stride;

    return feature <= objective->matrix.features ? feature * objective->problem.outputs + output
                                                 : SIZE_MAX;
}

/* What a place's number in a row is centred by. */
static double mean_at(const struct hessian *hessian, size_t square, size_t place)
{
    const size_t index = drove_hessian_index(hessian, square, place);

    return index < hessian->diagonal->objective->intercept ? hessian->diagonal->means[index] : 0;
}

/* The same for a row as it is fetched, with the penalty's means still in it. */
static double raw_mean_at(const struct hessian *hessian, size_t square, size_t place)
{
    const struct objective *objective = hessian->diagonal->objective;
    const double *means = objective->problem.penalty.means;
    const size_t index = drove_hessian_index(hessian, square, place);

    return mean_at(hessian, square, place) +
           (means != NULL && index < objective->intercept ? means[index] : 0);
}

/* Some rows of a square, from their diagonal rightwards, and the member's room for making them. */
struct band {
    const struct hessian *hessian;
    const struct objective *objective;
    size_t square;
    size_t output; /* of the band's rows */
    struct range places;
    size_t width;

    size_t waiting; /* rows of the data in the next two */
    double *left;   /* [CHUNK x BAND]: u[output] */
    double *right;  /* [CHUNK x width]: A[output, l] u[l] */
    double *means;  /* [order] */
    double *row;    /* [stride] */
    double *bends;  /* [2 x outputs]: A[output, l] */
    float *room;
    double *sums;
};

/* Fills in the bends of a row, for the outputs of the band's square. */
static void find_bends(const struct band *band, size_t position, double multiple)
{
    const struct objective *objective = band->objective;
    const size_t outputs = objective->problem.outputs;
    const double weight = objective->row_weights[position];
    double *p = band->bends + outputs;

    if (band->hessian->shape.tied > 1) {
        for (size_t k = 0; k < outputs; k++) {
            band->bends[k] = objective->slopes[position * outputs + k] / weight;
        }
        objective->problem.loss->probabilities(outputs, objective->targets[position], band->bends,
                                               p);
        for (size_t k = 0; k < outputs; k++) {
            band->bends[k] = -multiple * weight * p[band->output] * p[k];
        }
    }
    band->bends[band->output] = multiple * objective->curvatures[position * outputs + band->output];
}

static void multiply_waiting(struct band *band)
{
    const struct double_product product = {
        .rows = band->places.count,
        .columns = band->width,
        .depth = band->waiting,
        .left = band->left,
        .left_row_stride = 1,
        .left_depth_stride = BAND,
        .right = band->right,
        .right_stride = band->width,
        .result = band->sums,
        .result_stride = band->hessian->shape.order,
    };

    drove_doubles_multiply(isa_of(band->objective), &product);
    band->waiting = 0;
}

static void add_row(struct band *band, size_t position, double multiple)
{
    const struct objective *objective = band->objective;
    const struct hessian_shape *shape = &band->hessian->shape;
    const enum isa isa = isa_of(objective);
    const size_t first_feature = band->places.first % shape->stride;
    const size_t first_fetched = shape->tied > 1 ? 0 : first_feature;
    double *right = band->right + band->waiting * band->width;

    drove_fetch_row(objective->problem.view, objective->crew.kernels, position,
                    (struct range){first_fetched, shape->stride - first_fetched}, band->room,
                    band->row + first_fetched);
    find_bends(band, position, multiple);

    drove_doubles_centre(isa, band->places.count, 1, band->row + first_feature,
                         band->means + band->places.first, band->left + band->waiting * BAND);
    for (size_t place = band->places.first, k = band->output; place < shape->order; k++) {
        const size_t feature = k == band->output ? first_feature : 0;

        drove_doubles_centre(isa, shape->stride - feature, band->bends[k], band->row + feature,
                             band->means + place, right + (place - band->places.first));
        place += shape->stride - feature;
    }
    if (++band->waiting == CHUNK) {
        multiply_waiting(band);
    }
}

static double curvature_in_square(const struct band *band, const double *of_outputs)
{
    double sum = 0;

    for (size_t k = 0; k < band->hessian->shape.tied; k++) {
        sum += of_outputs[band->square + k];
    }
    return sum;
}

/* Multiples of the golden ratio are spread more evenly over [0, 1) than random numbers are. */
static double lot_of(size_t position)
{
    return (double)(int64_t)((position + 1) * UINT64_C(0x9E3779B97F4A7C15) >> 11) * 0x1p-53;
}

static void sum_band(struct band *band, struct range rows)
{
    const struct objective *objective = band->objective;
    const struct hessian_shape *shape = &band->hessian->shape;
    const double total =
        curvature_in_square(band, band->hessian->diagonal->means + objective->intercept);
    const double certain = shape->uses_all_rows ? 0 : total / (double)shape->sample;

    for (size_t position = rows.first; position < range_end(rows); position++) {
        const double curvature = curvature_in_square(
            band, objective->curvatures + position * objective->problem.outputs);

        if (curvature > certain * lot_of(position)) {
            add_row(band, position, curvature < certain ? certain / curvature : 1);
        }
    }
    multiply_waiting(band);
}

/* Tasks are numbered from the widest band to the narrowest. */
static void do_task(const struct hessian *hessian, size_t task)
{
    const struct objective *objective = hessian->diagonal->objective;
    const struct hessian_shape *shape = &hessian->shape;
    const size_t copies = hessian->groups * shape->squares;
    const size_t stretch = task / copies / bands_per_output(shape);
    const size_t feature = task / copies % bands_per_output(shape) * BAND;
    struct band band = {
        .hessian = hessian,
        .objective = objective,
        .square = task % shape->squares,
        .output = task % shape->squares + stretch,
        .places = {stretch * shape->stride + feature, smaller(BAND, shape->stride - feature)},
        .left = objective->crew.scratch,
    };
    double *first_row =
        square_at(&hessian->squares, task % copies) + band.places.first * shape->order;

    band.width = shape->order - band.places.first;
    band.right = band.left + CHUNK * BAND;
    band.means = band.right + CHUNK * shape->order;
    band.row = band.means + shape->order;
    band.bends = band.row + shape->stride;
    band.room = (float *)(band.bends + 2 * objective->problem.outputs);
    band.sums = first_row + band.places.first;

    memset(first_row, 0, band.places.count * shape->order * sizeof(double));
    for (size_t place = band.places.first; place < shape->order; place++) {
        band.means[place] = raw_mean_at(hessian, band.square, place);
    }
    sum_band(&band, share_of(objective->problem.view->count, task % copies / shape->squares,
                             hessian->groups));
}

/* Members take turns forwards and then backwards, which evens out the bands' widths. */
static void do_own_tasks(const struct hessian *hessian, const struct member *member)
{
    const size_t tasks = hessian->groups * bands_of(&hessian->shape);

    for (size_t turn = 0; turn * member->count < tasks; turn++) {
        const size_t place = turn % 2 == 0 ? member->index : member->count - 1 - member->index;

        if (turn * member->count + place < tasks) {
            do_task(hessian, turn * member->count + place);
        }
    }
}

/* A penalty on the intercept acts like one more row, of zeros. */
static void penalize_intercept(const struct hessian *hessian, size_t square, size_t place,
                               double *row)
{
    const struct objective *objective = hessian->diagonal->objective;
    const size_t last = place - place % hessian->shape.stride + objective->matrix.features;
    const double l2 = penalty_at(objective, drove_hessian_index(hessian, square, last)).l2;

    for (size_t other = place; l2 > 0 && place < last && other <= last; other++) {
        row[other] += l2 * mean_at(hessian, square, place) *
                      (other < last ? mean_at(hessian, square, other) : -1);
    }
}

/* A sample can miss the few rows that give a feature its size, but the diagonal knows of them. */
static void finish_row(const struct hessian *hessian, size_t square, size_t place)
{
    const size_t index = drove_hessian_index(hessian, square, place);
    double *row = square_at(&hessian->squares, square) + place * hessian->shape.order;

    if (index == SIZE_MAX) {
        row[place] = 1;
        return;
    }
    row[place] += penalty_at(hessian->diagonal->objective, index).l2;
    penalize_intercept(hessian, square, place, row);
    row[place] = fmax(row[place], 1 / hessian->diagonal->inverses[index] - row[place]);
}

void drove_hessian_form(const struct hessian *hessian)
{
    const struct crew *crew = &hessian->diagonal->objective->crew;
    const size_t order = hessian->shape.order;
    const size_t size = hessian->shape.squares * order * order;
    const struct range own = crew_share(crew, hessian->shape.squares * order);
    double *own_numbers = hessian->squares.numbers + own.first * order;

    do_own_tasks(hessian, crew->member);
    crew_wait(crew);
    for (size_t group = 1; group < hessian->groups; group++) {
        drove_doubles_add(crew->kernels->isa, own.count * order, own_numbers, 1,
                          own_numbers + group * size, own_numbers);
    }
    drove_crew_exchange(crew, hessian->squares.numbers, size);

    for (size_t i = own.first; i < range_end(own); i++) {
        finish_row(hessian, i / order, i % order);
    }
    crew_wait(crew);
}

void drove_hessian_gather(const struct hessian *hessian, size_t square, const double *gradient,
                          double *centred)
{
    const size_t intercept = hessian->diagonal->objective->intercept + square;

    for (size_t place = 0; place < hessian->shape.order; place++) {
        const size_t index = drove_hessian_index(hessian, square, place);
        const double of_intercept = gradient[intercept + place / hessian->shape.stride];

        centred[place] = index != SIZE_MAX
                             ? gradient[index] - mean_at(hessian, square, place) * of_intercept
                             : 0;
    }
}

void drove_hessian_scatter(const struct hessian *hessian, size_t square, const double *centred,
                           double *step)
{
    const struct objective *objective = hessian->diagonal->objective;
    const size_t outputs = objective->problem.outputs;

    for (size_t k = square; k < square + hessian->shape.tied;
         k++, centred += hessian->shape.stride) {
        double of_means = 0;

        for (size_t feature = 0; feature < objective->matrix.features; feature++) {
            step[feature * outputs + k] = centred[feature];
            of_means += hessian->diagonal->means[feature * outputs + k] * centred[feature];
        }
        step[objective->intercept + k] = centred[objective->matrix.features] - of_means;
    }
}

void drove_hessian_divide(void *context, double *vector)
{
    const struct hessian *hessian = context;
    const struct crew *crew = &hessian->diagonal->objective->crew;
    const struct range own = crew_share(crew, hessian->shape.squares);

    crew_wait(crew);
    for (size_t square = own.first; square < range_end(own); square++) {
        drove_hessian_gather(hessian, square, vector, crew->scratch);
        drove_cholesky_solve(crew->kernels->isa, hessian->shape.order,
                             square_at(&hessian->squares, square), crew->scratch);
        drove_hessian_scatter(hessian, square, crew->scratch, vector);
    }
    crew_wait(crew);
}
