#include "train/control/setup.h"

#include "machine/memory_limit.h"
#include "train/control/evaluate.h"
#include "train/modes/mode.h"
#include "train/step/update.h"

#include <string.h>

/* What a thread touches of its stack and its heap. */
#define THREAD_BYTES ((size_t)128 << 10)

static bool needs_part(const struct plan *plan, enum state_part part)
{
    const struct train_settings *settings = &plan->settings;

    switch (part) {
    case STATE_OPTIMIZER_0:
    case STATE_OPTIMIZER_1:
    case STATE_GRADIENT_SUMS:
        return (size_t)(part - STATE_OPTIMIZER_0) < settings->steps.optimizer->state_per_weight;
    case STATE_OWED_DOWN:
    case STATE_OWED_UP:
        return settings->objective.l1 > 0;
    case STATE_LAG:
    case STATE_MEAN:
        return settings->steps.average && settings->parallel.mode->averaging == part;
    default:
        return part == STATE_WEIGHTS;
    }
}

static bool require_state(const struct plan *plan, drove_error *error)
{
    const double shared_copies = plan->problem->rate_is_chosen ? 2 : 1; /* with the snapshot */
    const double floats = shared_copies * (double)plan->model->size +
                          (double)plan->workers * (double)plan->division.replica_size;
    double parts = 0;

    for (size_t part = 0; part < STATE_COUNT; part++) {
        parts += needs_part(plan, part);
    }
    return drove_memory_require(parts * floats * sizeof(float),
                                "the weights and the optimiser's state", error);
}

/* The estimates that modes make refuse most jobs before anything is allocated. The budget is the
 * exact check: all pools draw on it, and it starts with what will be used outside of them. */
static bool open_budget(struct control *control, size_t members)
{
    const struct model *model = control->plan.model;
    const bool is_untouched = model->settings.kind->start == NULL && control->job->start == NULL;
    const size_t result_bytes = is_untouched ? model->size * sizeof(float) : 0;

    control->budget.bytes = drove_memory_left();
    control->pool.budget = &control->budget;
    return drove_spend(&control->budget,
                       result_bytes + members * THREAD_BYTES +
                           drove_evaluation_bytes(control->plan.problem, members),
                       control->error);
}

static void take_state(struct control *control)
{
    const struct plan *plan = &control->plan;
    const size_t size = plan->model->size;
    struct pool *pool = &control->pool;

    for (size_t part = 0; part < STATE_COUNT; part++) {
        if (needs_part(plan, part)) {
            control->shared.state.of[part] = drove_pool_take(pool, size, sizeof(float));
        }
        if (needs_part(plan, part) && plan->problem->rate_is_chosen) {
            control->rollback.snapshot.of[part] = drove_pool_take(pool, size, sizeof(float));
        }
    }
    control->shared.state.of[STATE_CURVATURE] = plan->problem->curvature;
    if (needs_part(plan, STATE_LAG)) {
        control->average = drove_pool_take_zeroed(pool, size, sizeof(float));
    }
}

/* Any worker may draw any row, so no node is a better home for it than another. */
static void spread_rows(const struct member *member, const struct dataset *data)
{
    const struct rows *rows = &data->rows;
    const size_t width = rows->layout == LAYOUT_PAIRS ? 2 : data->schema.features;
    const size_t entries =
        rows->layout == LAYOUT_SPARSE ? rows->starts[rows->count] : rows->count * width;

    if (rows->mapping == NULL) {
        drove_team_spread(member, rows->columns, rows->columns ? entries * sizeof(uint32_t) : 0);
        drove_team_spread(member, rows->values, rows->values ? entries * sizeof(float) : 0);
        drove_team_spread(member, rows->bytes, rows->bytes ? entries : 0);
    }
}

static void init_shared(struct control *control, const struct problem *problem,
                        const struct member *member)
{
    const struct plan *plan = &control->plan;
    struct shared *shared = &control->shared;
    struct pool *pool = &control->pool;

    /* A rank whose team could not start says so here. */
    if (!go_on_if(control, true)) {
        return;
    }

    drove_make_plan(&control->plan, problem, control->job, member->count, pool);
    control->members = member->count;
    if (!go_on_if(control, !pool->failed &&
                               (!problem->takes_steps || require_state(plan, control->error)) &&
                               open_budget(control, member->count))) {
        return;
    }

    spread_rows(member, plan->rows->data);
    control->scores = drove_pool_take(pool, member->count, sizeof *control->scores);
    shared->workers = drove_pool_take_zeroed(pool, plan->workers, sizeof(struct worker *));
    if (problem->takes_steps) {
        take_state(control);
        drove_row_pool_take(&control->row_pool, plan, pool);
        control->order_table = drove_take_order_table(plan, pool);
    }
    if (problem->takes_steps && !pool->failed) {
        shared->mode = plan->settings.parallel.mode->init_shared(plan, &shared->state, pool);
    }
    go_on_if(control, !pool->failed);
}

/* Each member is the first to write its share, which puts it on that member's NUMA node. */
static void start_state(struct control *control, const struct member *member)
{
    const struct weight_state *state = &control->shared.state;
    const struct range own = own_parameters(control, member);

    for (size_t part = 0; part < STATE_CURVATURE; part++) {
        if (state->of[part] != NULL) {
            memset(state->of[part] + own.first, 0, own.count * sizeof(float));
        }
    }
    memcpy(state->of[STATE_WEIGHTS] + own.first, control->plan.model->parameters + own.first,
           own.count * sizeof(float));
}

/* NULL if not even the worker itself can be had; any other failure is in its error. */
static struct worker *create_worker(struct control *control, const struct member *member,
                                    size_t index)
{
    drove_error ignored;
    struct worker *worker = drove_allocate_aligned(1, sizeof *worker, &ignored);

    if (worker == NULL) {
        return NULL;
    }

    *worker = (struct worker){
        .plan = &control->plan,
        .epoch = &control->epoch,
        .shared = &control->shared,
        .member = member,
        .index = index,
        .pool = {.error = &worker->error, .budget = &control->budget},
        .stopwatch = drove_stopwatch(&control->plan),
    };
    if (control->plan.problem->takes_steps) {
        drove_updater_init(worker);
        control->plan.settings.parallel.mode->init_worker(worker);
    }
    return worker;
}

static void check_workers(struct control *control)
{
    drove_check_workers(control);
}

struct worker *drove_join_run(struct control *control, const struct problem *problem,
                              const struct member *member)
{
    if (member->index == 0) {
        init_shared(control, problem, member);
    }
    drove_team_wait(member);
    if (control->halt == HALT_FAILED) {
        return NULL;
    }

    const struct range hosted = hosted_workers(&control->plan, member);

    if (problem->takes_steps) {
        start_state(control, member);
    }
    for (size_t i = hosted.first; i < hosted.first + hosted.count; i++) {
        control->shared.workers[i] = create_worker(control, member, i);
    }
    let_leader(control, member, check_workers);
    return control->halt == HALT_FAILED ? NULL : control->shared.workers[hosted.first];
}

void drove_control_free(struct control *control)
{
    for (size_t i = 0; control->shared.workers != NULL && i < control->plan.workers; i++) {
        struct worker *worker = control->shared.workers[i];

        if (worker != NULL) {
            drove_pool_free(&worker->pool);
            free(worker);
        }
    }
    drove_pool_free(&control->finish.pool);
    drove_pool_free(&control->pool);
}
