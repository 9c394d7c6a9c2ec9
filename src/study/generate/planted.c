#include "study/generate/planted.h"

#include "base/random.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

#define PILOT_ROWS 2048
#define PILOT_WORK ((size_t)1 << 27)
#define DRAWS_FOR_AN_ID 16
#define MEAN_RATING 3.0
#define BIAS_DEVIATION 0.4

/* The streams of one row. */
enum stream {
    STREAM_IDS,
    STREAM_VALUES,
    STREAM_NOISE,
};

/* Uniform, with mean 0 and variance 1. */
static double hidden_weight(const struct planted *planted, uint64_t id, uint64_t part)
{
    return sqrt(12) * (random_uniform(planted->model_key, part << 32 | id) - 0.5);
}

size_t drove_planted_width(const struct planted_shape *shape)
{
    if (shape->kind == PLANTED_RATINGS) {
        return 2;
    }
    return shape->kind == PLANTED_SPARSE ? shape->nonzeros : shape->features;
}

struct planted_row drove_planted_room(const struct planted_shape *shape, struct pool *pool)
{
    struct planted_row row = {.count = drove_planted_width(shape), .seen_size = 1};

    while (shape->kind == PLANTED_SPARSE && row.seen_size < 4 * row.count) {
        row.seen_size *= 2;
    }
    row.ids = drove_pool_take(pool, row.count, sizeof *row.ids);
    row.values = drove_pool_take(pool, row.count, sizeof *row.values);
    row.seen = drove_pool_take(pool, row.seen_size, sizeof *row.seen);
    return row;
}

/* False if the row has the id already. */
static bool claim(struct planted_row *row, uint32_t id)
{
    size_t slot = mix_bits(id) & (row->seen_size - 1);

    while (row->seen[slot] != 0 && row->seen[slot] != id) {
        slot = (slot + 1) & (row->seen_size - 1);
    }

    const bool is_new = row->seen[slot] == 0;

    row->seen[slot] = id;
    return is_new;
}

static int compare_ids(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

/* Distinct features by Zipf's law, and positive values of unit length, as in weighted text. Where
 * draws keep meeting features that the row has, it takes the most frequent one that it lacks. */
static void draw_sparse(const struct planted *planted, uint64_t key, struct planted_row *row)
{
    const uint64_t ids_key = random_bits(key, STREAM_IDS);
    const uint64_t values_key = random_bits(key, STREAM_VALUES);
    uint64_t position = 0;
    uint32_t fallback = 0;
    double squares = 0;

    memset(row->seen, 0, row->seen_size * sizeof *row->seen);
    for (size_t i = 0; i < row->count; i++) {
        size_t draws = 0;

        do {
            row->ids[i] = draws++ < DRAWS_FOR_AN_ID
                              ? drove_zipf_draw(&planted->popularity, ids_key, &position)
                              : ++fallback;
        } while (!claim(row, row->ids[i]));

        row->values[i] = 0.5 + random_uniform(values_key, i);
        squares += row->values[i] * row->values[i];
    }

    qsort(row->ids, row->count, sizeof *row->ids, compare_ids);
    for (size_t i = 0; i < row->count; i++) {
        row->values[i] /= sqrt(squares);
    }
}

static void draw_white(uint64_t key, struct planted_row *row)
{
    const uint64_t values_key = random_bits(key, STREAM_VALUES);

    for (size_t i = 0; i < row->count; i++) {
        row->ids[i] = (uint32_t)i + 1;
        row->values[i] = drove_random_normal(values_key, i);
    }
}

/* Gives white noise variances that fall geometrically from 1 to 1 / condition, and then rotates
 * pairs of features by 45 degrees in a butterfly pattern, so that scaling each feature does not
 * undo the conditioning. */
static void colour(double condition, struct planted_row *row)
{
    const double ratio = pow(condition, -0.5 / (double)larger(row->count - 1, 1));
    double *values = row->values;
    double deviation = 1;

    for (size_t i = 0; i < row->count; i++) {
        values[i] *= deviation;
        deviation *= ratio;
    }

    for (size_t stride = 1; stride < row->count; stride *= 2) {
        for (size_t i = 0; i + stride < row->count; i++) {
            if ((i & stride) == 0) {
                const double sum = M_SQRT1_2 * (values[i] + values[i + stride]);

                values[i + stride] = M_SQRT1_2 * (values[i] - values[i + stride]);
                values[i] = sum;
            }
        }
    }
}

/* Dense rows are scored before that transform, while their covariance is the identity, so the
 * flattest direction matters as much as any. */
static void draw_inputs(const struct planted *planted, uint64_t key, struct planted_row *row)
{
    if (planted->shape.kind == PLANTED_SPARSE) {
        draw_sparse(planted, key, row);
    } else {
        draw_white(key, row);
    }
}

static double raw_score(const struct planted *planted, const struct planted_row *row, size_t output)
{
    double score = 0;

    for (size_t i = 0; i < row->count; i++) {
        score += row->values[i] * hidden_weight(planted, row->ids[i], output);
    }
    return score;
}

/* The noisy score, its sign, or which of several is highest. */
static double draw_target(const struct planted *planted, uint64_t key,
                          const struct planted_row *row)
{
    double highest = -INFINITY;
    size_t best = 0;

    for (size_t k = 0; k < planted->outputs; k++) {
        const double score =
            (raw_score(planted, row, k) - planted->means[k]) / planted->deviations[k] +
            planted->shape.noise * drove_random_normal(random_bits(key, STREAM_NOISE), k);

        if (score > highest) {
            highest = score;
            best = k;
        }
    }

    if (planted->shape.classes == 0) {
        return highest;
    }
    return planted->outputs == 1 ? highest > 0 : (double)best;
}

/* mean + user's bias + item's bias + user . item, of variance 1 about the mean. */
static void draw_rating(const struct planted *planted, uint64_t key, struct planted_row *row)
{
    const struct planted_shape *shape = &planted->shape;
    const uint64_t ids_key = random_bits(key, STREAM_IDS);
    uint64_t position = 1;
    const uint32_t user = 1 + (uint32_t)random_below(ids_key, 0, shape->users);
    const uint32_t item = drove_zipf_draw(&planted->popularity, ids_key, &position);
    const double biases = hidden_weight(planted, user, 0) + hidden_weight(planted, item, 1);
    double product = 0;

    for (size_t k = 1; k <= shape->rank; k++) {
        product += hidden_weight(planted, user, 2 * k) * hidden_weight(planted, item, 2 * k + 1);
    }

    row->ids[0] = user;
    row->ids[1] = item;
    row->target = MEAN_RATING + BIAS_DEVIATION * biases +
                  product * sqrt((1 - 2 * BIAS_DEVIATION * BIAS_DEVIATION) / (double)shape->rank) +
                  shape->noise * drove_random_normal(random_bits(key, STREAM_NOISE), 0);
}

static void measure_scores(struct planted *planted, struct planted_row *row)
{
    const uint64_t pilot_key = random_key(planted->shape.seed, FOR_GENERATED_DATA, 2);
    const size_t rows = clamp(PILOT_WORK / (row->count * planted->outputs), 16, PILOT_ROWS);

    for (size_t i = 0; i < rows; i++) {
        draw_inputs(planted, random_bits(pilot_key, i), row);
        for (size_t k = 0; k < planted->outputs; k++) {
            const double score = raw_score(planted, row, k);

            planted->means[k] += score / (double)rows;
            planted->deviations[k] += score * score / (double)rows;
        }
    }
    for (size_t k = 0; k < planted->outputs; k++) {
        const double variance = planted->deviations[k] - planted->means[k] * planted->means[k];

        planted->deviations[k] = variance > 1e-9 ? sqrt(variance) : 1;
    }
}

void drove_plant(struct planted *planted, const struct planted_shape *shape,
                 struct planted_row *room)
{
    const bool on_ratings = shape->kind == PLANTED_RATINGS;

    *planted = (struct planted){
        .shape = *shape,
        .popularity = drove_zipf(on_ratings ? shape->items : shape->features, shape->skew),
        .model_key = random_key(shape->seed, FOR_GENERATED_DATA, 0),
        .rows_key = random_key(shape->seed, FOR_GENERATED_DATA, 1),
        .outputs = shape->classes > 2 ? shape->classes : 1,
    };
    if (!on_ratings) {
        measure_scores(planted, room);
    }
}

void drove_planted_row(const struct planted *planted, size_t number, struct planted_row *row)
{
    const uint64_t key = random_bits(planted->rows_key, number);

    if (planted->shape.kind == PLANTED_RATINGS) {
        draw_rating(planted, key, row);
        return;
    }

    draw_inputs(planted, key, row);
    row->target = draw_target(planted, key, row);
    if (planted->shape.kind == PLANTED_DENSE) {
        colour(planted->shape.condition, row);
    }
}
