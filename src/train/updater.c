#include "train/updater.h"

#include <math.h>

#define PIECE_FLOATS 1024

/* The noise's variance is its setting over (1 + t)^0.55, as in Neelakantan et al. */
#define NOISE_DECAY 0.55

void drove_updater_equip(struct updater *updater, struct pool *pool)
{
    const struct model *model = &updater->problem->model;
    const size_t width =
        has_table(model, &updater->problem->training) ? feature_tensor(model)->width : 0;

    updater->room = larger(PIECE_FLOATS, width);
    updater->clip_factor = 1;
    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        if (updater->shared.of[plane] != NULL) {
            updater->packed.of[plane] = drove_pool_take(pool, updater->room, sizeof(float));
        }
    }
    updater->shares = drove_pool_take(pool, updater->room, sizeof(float));
    updater->divisors = drove_pool_take(pool, updater->room, sizeof(float));
    updater->previous = drove_pool_take(pool, updater->room, sizeof(float));
}

struct table drove_updater_table(const struct updater *updater, enum plane plane)
{
    const struct tensor *tensor = feature_tensor(&updater->problem->model);
    const bool has_own = updater->own_rows > 0;

    return (struct table){
        .shared = updater->shared.of[plane] + tensor->offset,
        .hot = has_own ? updater->own.of[plane] + tensor->offset : NULL,
        .hot_rows = updater->own_rows,
        .width = tensor->width,
    };
}

static const struct kernels *kernels_of(const struct updater *updater)
{
    return updater->problem->settings.parallel.kernels;
}

static bool is_written(size_t plane, enum stage stage)
{
    return (stage & STAGE_DESCEND) && plane != PLANE_CURVATURE;
}

static struct update describe_update(const struct updater *updater, const struct tensor *tensor,
                                     size_t count, float *sums)
{
    return (struct update){
        .optimizer = updater->problem->settings.steps.optimizer,
        .isa = kernels_of(updater)->isa,
        .step = &updater->step,
        .penalty = penalty_of(updater->problem, tensor),
        .count = count,
        .planes = updater->packed,
        .gradient = sums,
        .scale = updater->scale,
        .divisors = updater->divisors,
        .previous = updater->previous,
    };
}

/* Runs of `width` weights, which lie at `offset` plus `width` times their column. */
struct places {
    size_t offset;
    size_t width;
    const uint32_t *columns; /* NULL for a single run at the offset */
};

static void add_noise(const struct updater *updater, const struct update *update,
                      const struct places *places)
{
    const struct step_settings *steps = &updater->problem->settings.steps;
    const uint64_t number = updater->step.number;
    const uint64_t key = random_key(steps->seed, FOR_NOISE, number);
    const double deviation = sqrt(steps->noise / pow(1 + (double)number, NOISE_DECAY));

    for (size_t i = 0; i < update->count; i++) {
        const size_t run = places->columns != NULL ? places->columns[i / places->width] : 0;
        const size_t parameter = places->offset + run * places->width + i % places->width;

        update->gradient[i] += (float)(deviation * drove_random_normal(key, parameter));
    }
}

/* Run by run, since which runs a worker has together depends on the team. */
static void add_squares(const struct updater *updater, const struct update *update, size_t width)
{
    for (size_t first = 0; first < update->count; first += width) {
        const float *run = update->gradient + first;

        exact_sum_add(updater->squares,
                      width == 1 ? *run * *run : kernels_of(updater)->dot(width, run, run));
    }
}

static void transform(const struct updater *updater, const struct update *update,
                      const struct places *places, enum stage stage)
{
    if (stage & STAGE_FORM) {
        drove_form_gradient(update);
        if (updater->squares != NULL) {
            add_squares(updater, update, places->width);
        }
    }

    if (stage & STAGE_DESCEND) {
        if (updater->clip_factor != 1) {
#pragma omp simd
            for (size_t i = 0; i < update->count; i++) {
                update->gradient[i] *= updater->clip_factor;
            }
        }
        if (updater->problem->settings.steps.noise > 0) {
            add_noise(updater, update, places);
        }
        drove_descend(update);
    }
}

static void update_run(const struct updater *updater, const struct tensor *tensor, struct range run,
                       float *sums, enum stage stage)
{
    const struct planes *home = updater->own_size > 0 ? &updater->own : &updater->shared;
    const bool is_raced_for = updater->is_racing && updater->own_size == 0;
    struct update update = describe_update(updater, tensor, run.count, sums);

    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        if (home->of[plane] != NULL && is_raced_for) {
            kernels_of(updater)->copy(run.count, home->of[plane] + run.first,
                                      update.planes.of[plane]);
        } else if (home->of[plane] != NULL) {
            update.planes.of[plane] = home->of[plane] + run.first;
        }
    }

    transform(updater, &update, &(struct places){run.first, run.count, NULL}, stage);

    for (size_t plane = 0; is_raced_for && plane < PLANE_COUNT; plane++) {
        if (home->of[plane] != NULL && is_written(plane, stage)) {
            kernels_of(updater)->copy(run.count, update.planes.of[plane],
                                      home->of[plane] + run.first);
        }
    }
}

void drove_update_tile(const struct updater *updater, const struct tile *tile, float *sums,
                       enum stage stage)
{
    const struct range all = tile_parameters(tile);

    for (size_t done = 0; done < all.count; done += PIECE_FLOATS) {
        const struct range run = {all.first + done, smaller(PIECE_FLOATS, all.count - done)};

        update_run(updater, tile->tensor, run, sums + done, stage);
    }
}

/* A touched weight pays (n / n_j) (k_j / b) of its penalty, where n_j of all n rows and k_j of the
 * batch's b rows hold feature j: on average, all of it. Ratings have no rarities, and pay k_j / b.
 */
static void find_shares(const struct updater *updater, const struct table_rows *rows, size_t width)
{
    const struct rarities rarities = updater->rarities;
    const float scale = updater->scale;
    float *shares = updater->shares;

    for (size_t i = 0; i < rows->count; i++) {
        shares[i] = rarities.lines != NULL ? rarity_of(rarities, rows->columns[i]) : 1;
    }
    if (rows->hits != NULL) {
#pragma omp simd
        for (size_t i = 0; i < rows->count; i++) {
            shares[i] *= rows->hits[i] * scale;
        }
    }

    for (size_t i = rows->count; width > 1 && i-- > 0;) {
        const float share = shares[i];

#pragma omp simd
        for (size_t k = 0; k < width; k++) {
            shares[i * width + k] = share;
        }
    }
}

static void update_rows(const struct updater *updater, const struct tensor *tensor,
                        const struct table_rows *rows, enum stage stage)
{
    struct update update =
        describe_update(updater, tensor, rows->count * tensor->width, rows->sums);
    struct table tables[PLANE_COUNT];

    if (update.penalty.l2 > 0 || update.penalty.l1 > 0) {
        find_shares(updater, rows, tensor->width);
        update.shares = updater->shares;
    }
    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        if (update.planes.of[plane] != NULL) {
            tables[plane] = drove_updater_table(updater, plane);
            kernels_of(updater)->gather(&tables[plane], rows->count, rows->columns,
                                        update.planes.of[plane]);
        }
    }

    transform(updater, &update, &(struct places){tensor->offset, tensor->width, rows->columns},
              stage);

    for (size_t plane = 0; plane < PLANE_COUNT; plane++) {
        if (update.planes.of[plane] != NULL && is_written(plane, stage)) {
            kernels_of(updater)->scatter(&tables[plane], rows->count, rows->columns,
                                         update.planes.of[plane]);
        }
    }
}

void drove_update_portion(const struct updater *updater, const struct portion *portion,
                          enum stage stage)
{
    const struct tensor *tensor = feature_tensor(&updater->problem->model);
    const struct table_rows *all = &portion->rows;
    struct table_rows piece = {0};

    for (size_t i = 0; i < portion->tiles.count; i++) {
        const struct tile *tile = &updater->tiles->items[portion->tiles.first + i];

        drove_update_tile(updater, tile, portion->dense + tile_parameters(tile).first, stage);
    }

    for (size_t done = 0; done < all->count; done += piece.count) {
        piece = (struct table_rows){
            .count = smaller(updater->room / tensor->width, all->count - done),
            .columns = all->columns + done,
            .hits = all->hits != NULL ? all->hits + done : NULL,
            .sums = all->sums + done * tensor->width,
        };
        update_rows(updater, tensor, &piece, stage);
    }
}

void drove_updater_clip(struct updater *updater, double squares)
{
    updater->clip_factor = (float)fmin(updater->problem->settings.steps.clip / sqrt(squares), 1);
}
