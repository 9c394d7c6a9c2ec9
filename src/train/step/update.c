#include "train/step/update.h"

#include "models/fused.h"

#include <math.h>

#define PIECE_FLOATS 1024

/* The noise's variance is its setting over (1 + t)^0.55, as in Neelakantan et al. */
#define NOISE_DECAY 0.55

/* Clipping needs the whole gradient's norm between the two stages. Otherwise they go together. */
enum stage {
    STAGE_FORM = 1,    /* from sums to the gradient of the objective */
    STAGE_DESCEND = 2, /* from that to new weights */
    STAGE_BOTH = STAGE_FORM | STAGE_DESCEND,
};

void drove_updater_init(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    struct pool *pool = &worker->pool;
    struct updater *updater = &worker->updater;

    *updater = (struct updater){
        .shared = worker->shared->state,
        .clip_factor = 1,
        .room = larger(PIECE_FLOATS, is_sparse(plan) ? feature_tensor(plan->model)->width : 0),
    };
    updater->shared.of[STATE_MEAN] = NULL; /* steps leave it alone */
    if (plan->measures.gradient_norm) {
        updater->squares = &worker->tally.squares;
    }

    for (size_t part = 0; part < STATE_COUNT; part++) {
        if (updater->shared.of[part] != NULL) {
            updater->packed.of[part] = drove_pool_take(pool, updater->room, sizeof(float));
        }
    }
    updater->shares = drove_pool_take(pool, updater->room, sizeof(float));
    updater->damped = drove_pool_take(pool, updater->room, sizeof(float));
    updater->divisors = drove_pool_take(pool, updater->room, sizeof(float));
    updater->previous = drove_pool_take(pool, updater->room, sizeof(float));
}

static bool is_written(size_t part, enum stage stage)
{
    return (stage & STAGE_DESCEND) && part != STATE_CURVATURE;
}

static struct update describe_update(const struct worker *worker, const struct tensor *tensor,
                                     size_t count, float *sums)
{
    return (struct update){
        .optimizer = worker->plan->settings.steps.optimizer,
        .isa = worker->plan->kernels->isa,
        .step = &worker->updater.step,
        .penalty = penalty_of(worker->plan->problem, tensor),
        .count = count,
        .state = worker->updater.packed,
        .gradient = sums,
        .scale = worker->updater.scale,
        .divisors = worker->updater.divisors,
        .previous = worker->updater.previous,
    };
}

/* Runs of `width` weights, which lie at `offset` plus `width` times their column. */
struct places {
    size_t offset;
    size_t width;
    const uint32_t *columns; /* NULL where the runs lie end to end */
    size_t piece;            /* of a run, whose squares are added together */
};

static void add_noise(const struct worker *worker, const struct update *update,
                      const struct places *places)
{
    const struct step_settings *steps = &worker->plan->settings.steps;
    const uint64_t number = worker->updater.step.number;
    const uint64_t key = random_key(steps->seed, FOR_NOISE, number);
    const double deviation = sqrt(steps->noise / pow(1 + (double)number, NOISE_DECAY));

    for (size_t i = 0; i < update->count; i++) {
        const size_t run =
            places->columns != NULL ? places->columns[i / places->width] : i / places->width;
        const size_t parameter = places->offset + run * places->width + i % places->width;

        update->gradient[i] += (float)(deviation * drove_random_normal(key, parameter));
    }
}

/* Piece by piece, since which weights a worker has together depends on the team. */
static void add_squares(const struct worker *worker, const struct update *update,
                        const struct places *places)
{
    const size_t width = places->width;

    for (size_t first = 0; first < update->count; first += width) {
        for (size_t done = 0; done < width; done += places->piece) {
            const float *piece = update->gradient + first + done;
            const size_t count = smaller(places->piece, width - done);

            exact_sum_add(worker->updater.squares,
                          count == 1 ? *piece * *piece
                                     : worker->plan->kernels->dot(count, piece, piece));
        }
    }
}

static void transform(const struct worker *worker, const struct update *update,
                      const struct places *places, enum stage stage)
{
    if (stage & STAGE_FORM) {
        drove_form_gradient(update);
        if (worker->updater.squares != NULL) {
            add_squares(worker, update, places);
        }
    }

    if (stage & STAGE_DESCEND) {
        if (worker->updater.clip_factor != 1) {
#pragma omp simd
            for (size_t i = 0; i < update->count; i++) {
                update->gradient[i] *= worker->updater.clip_factor;
            }
        }
        if (worker->plan->settings.steps.noise > 0) {
            add_noise(worker, update, places);
        }
        drove_descend(update);
    }
}

/* A batch counts by its degrees of freedom, so that of one row changes nothing. */
static void follow_batch(const struct worker *worker, struct update update, enum stage stage)
{
    const double freedom = (double)larger(worker->plan->settings.steps.batch - 1, 1);
    const struct step step =
        drove_running_step(update.step->number, (1 / update.scale - 1) / freedom);

    update.optimizer = &drove_running_average;
    update.step = &step;
    if (stage & STAGE_DESCEND) {
        drove_form_gradient(&update);
        drove_descend(&update);
    }
}

static const float *damping_of_run(const struct updater *updater, const struct tensor *tensor,
                                   size_t count)
{
    if (updater->damping == NULL) {
        return NULL;
    }

    const float share = tensor->role == TENSOR_BIAS ? updater->damping->of_intercept
                                                    : updater->damping->of_dense_weights;

    for (size_t i = 0; i < count; i++) {
        updater->damped[i] = share;
    }
    return share < 1 ? updater->damped : NULL;
}

static void update_run(const struct worker *worker, const struct tensor *tensor, struct range run,
                       const struct places *places, float *sums, enum stage stage)
{
    const struct weight_state *home = home_state(worker);
    const bool is_raced_for = worker->updater.is_racing && home == &worker->updater.shared;
    struct update update = describe_update(worker, tensor, run.count, sums);

    update.damping = damping_of_run(&worker->updater, tensor, run.count);
    for (size_t part = 0; part < STATE_COUNT; part++) {
        if (home->of[part] != NULL && is_raced_for) {
            worker->plan->kernels->copy(run.count, home->of[part] + run.first,
                                        update.state.of[part]);
        } else if (home->of[part] != NULL) {
            update.state.of[part] = home->of[part] + run.first;
        }
    }

    if (is_statistic(tensor)) {
        follow_batch(worker, update, stage);
    } else {
        transform(worker, &update, places, stage);
    }

    for (size_t part = 0; is_raced_for && part < STATE_COUNT; part++) {
        if (home->of[part] != NULL && is_written(part, stage)) {
            worker->plan->kernels->copy(run.count, update.state.of[part],
                                        home->of[part] + run.first);
        }
    }
}

static void update_tile(const struct worker *worker, const struct tile *tile, float *sums,
                        enum stage stage)
{
    const struct range all = tile_parameters(tile);
    const bool is_in_panel = tile->columns.count < tile->tensor->width;
    const size_t width = tile->columns.count;
    const size_t piece = is_in_panel ? PIECE_FLOATS / width * width : PIECE_FLOATS;

    for (size_t done = 0; done < all.count; done += piece) {
        const struct range run = {all.first + done, smaller(piece, all.count - done)};
        const struct places places = is_in_panel
                                         ? (struct places){run.first, width, NULL, NARROWEST_PANEL}
                                         : (struct places){run.first, run.count, NULL, run.count};

        update_run(worker, tile->tensor, run, &places, sums + done, stage);
    }
}

/* A touched weight pays (n / n_j) (k_j / b) of its penalty, where n_j of all n rows and k_j of the
 * batch's b rows hold feature j: on average, all of it. A penalty by use is k_j / b.
 */
static void find_shares(const struct worker *worker, const struct sparse_gradient *rows,
                        size_t width)
{
    const struct inverse_frequencies inverses = worker->plan->inverse_frequencies;
    const float scale = worker->updater.scale;
    float *shares = worker->updater.shares;

    for (size_t i = 0; i < rows->count; i++) {
        shares[i] = inverses.lines != NULL ? inverse_frequency(inverses, rows->columns[i]) : 1;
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

static const float *damping_of_rows(const struct updater *updater,
                                    const struct sparse_gradient *rows, size_t width)
{
    if (updater->damping == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < rows->count; i++) {
        for (size_t k = 0; k < width; k++) {
            updater->damped[i * width + k] = damping_of_row(*updater->damping, rows->columns[i]);
        }
    }
    return updater->damped;
}

static void update_rows(const struct worker *worker, const struct tensor *tensor,
                        const struct sparse_gradient *rows, enum stage stage)
{
    struct update update = describe_update(worker, tensor, rows->count * tensor->width, rows->sums);
    struct embedding embeddings[STATE_COUNT];

    update.damping = damping_of_rows(&worker->updater, rows, tensor->width);
    if (update.penalty.l2 > 0 || update.penalty.l1 > 0 || update.penalty.decay > 0) {
        find_shares(worker, rows, tensor->width);
        update.shares = worker->updater.shares;
    }
    for (size_t part = 0; part < STATE_COUNT; part++) {
        if (update.state.of[part] != NULL) {
            embeddings[part] = drove_worker_embedding(worker, part);
            worker->plan->kernels->gather(&embeddings[part], rows->count, rows->columns,
                                          update.state.of[part]);
        }
    }

    transform(worker, &update,
              &(struct places){tensor->offset, tensor->width, rows->columns, tensor->width}, stage);

    for (size_t part = 0; part < STATE_COUNT; part++) {
        if (update.state.of[part] != NULL && is_written(part, stage)) {
            worker->plan->kernels->scatter(&embeddings[part], rows->count, rows->columns,
                                           update.state.of[part]);
        }
    }
}

static void update_slice(const struct worker *worker, const struct gradient_slice *slice,
                         enum stage stage)
{
    const struct tensor *tensor = feature_tensor(worker->plan->model);
    const struct sparse_gradient *all = &slice->rows;
    struct sparse_gradient piece = {0};

    for (size_t i = 0; i < slice->tiles.count; i++) {
        const struct tile *tile = &worker->plan->tiles.items[slice->tiles.first + i];

        update_tile(worker, tile, slice->dense + tile_parameters(tile).first, stage);
    }

    for (size_t done = 0; done < all->count; done += piece.count) {
        piece = (struct sparse_gradient){
            .count = smaller(worker->updater.room / tensor->width, all->count - done),
            .columns = all->columns + done,
            .hits = all->hits != NULL ? all->hits + done : NULL,
            .sums = all->sums + done * tensor->width,
        };
        update_rows(worker, tensor, &piece, stage);
    }
}

/* The squares are exact, so the workers may add theirs in any order. */
static double sum_over_team(struct worker *worker, const struct exact_sum *own)
{
    const size_t turn = worker->updater.clipped_steps++ % 2;
    struct exact_sum *total = &worker->shared->step_squares[turn];

    drove_exact_sum_merge_atomically(total, own);
    lap(&worker->stopwatch, PHASE_UPDATE);
    wait_for_team(worker);
    if (leads(worker)) {
        worker->shared->step_squares[1 - turn] = (struct exact_sum){0};
    }
    return drove_exact_sum_value(total);
}

/* g <- g min(1, clip / |g|), where the norm is that of the whole step's gradient. */
static void update_clipped(struct worker *worker, const struct gradient_slice *slice)
{
    struct updater *updater = &worker->updater;
    struct exact_sum own = {0};

    updater->squares = &own;
    update_slice(worker, slice, STAGE_FORM);
    updater->squares = NULL;
    drove_exact_sum_merge(&worker->tally.squares, &own);

    const double squares =
        slice->is_whole ? drove_exact_sum_value(&own) : sum_over_team(worker, &own);

    updater->clip_factor = (float)fmin(worker->plan->settings.steps.clip / sqrt(squares), 1);
    update_slice(worker, slice, STAGE_DESCEND);
}

void drove_apply_gradient(struct worker *worker, const struct gradient_slice *slice)
{
    if (worker->plan->settings.steps.clip > 0) {
        update_clipped(worker, slice);
    } else {
        update_slice(worker, slice, STAGE_BOTH);
    }
    lap(&worker->stopwatch, PHASE_UPDATE);
}

void drove_apply_tile(struct worker *worker, const struct tile *tile, float *sums)
{
    lap(&worker->stopwatch, PHASE_REDUCTION);
    update_tile(worker, tile, sums, STAGE_BOTH);
    lap(&worker->stopwatch, PHASE_UPDATE);
}

void drove_restore_constraint(struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct model_kind *kind = plan->model->settings.kind;

    if (kind->project == NULL) {
        return;
    }
    if (leads(worker)) {
        kind->project(plan->model, plan->kernels, worker->shared->state.of[STATE_WEIGHTS]);
        lap(&worker->stopwatch, PHASE_UPDATE);
    }
    wait_for_team(worker);
}
