#include "train/solve/full_gradient.h"

#include "models/score.h"

#include <math.h>
#include <string.h>

#define ROWS_AT_ONCE ((size_t)1536)
#define FEWEST_BLOCK_ROWS ((size_t)64)
#define MOST_BLOCK_SUM_BYTES ((size_t)128 << 20)

size_t drove_gradient_blocks(const struct solve_task *task)
{
    const size_t affordable = MOST_BLOCK_SUM_BYTES / (task->model->size * sizeof(float));

    return drove_block_count(smaller(task->view->count / FEWEST_BLOCK_ROWS, larger(affordable, 2)),
                             INFINITY);
}

void drove_full_gradient_take(struct full_gradient *full, const struct solve_task *task,
                              const struct crew *crew, struct pool *pool)
{
    const size_t size = task->model->size;

    *full = (struct full_gradient){
        .task = task,
        .crew = *crew,
        .space = drove_space(size, 1),
        .parameters = drove_pool_take(pool, size, sizeof(float)),
        .rows = drove_cut_evenly(task->view->count, drove_gradient_blocks(task)),
    };
    full->rows.span_ranks = true;
    full->block_sums = drove_pool_take(pool, full->rows.count, size * sizeof(float));
    crew_needs(&full->crew, 1, 0);
    drove_crew_take(&full->crew, pool);
}

/* Blocks are never empty unless there is only one, so a block is known by its start. */
static size_t block_number(const struct blocks *blocks, struct range block)
{
    size_t number = 0;

    while (blocks->starts[number] != block.first) {
        number++;
    }
    return number;
}

static void sum_block(const void *context, struct range block, double *loss)
{
    const struct full_gradient *full = context;
    struct model model = *full->task->model;
    float *sums = full->block_sums + block_number(&full->rows, block) * model.size;
    uint32_t rows[ROWS_AT_ONCE];

    model.parameters = full->parameters;
    memset(sums, 0, model.size * sizeof *sums);
    for (size_t first = block.first; first < range_end(block); first += ROWS_AT_ONCE) {
        const size_t count = smaller(ROWS_AT_ONCE, range_end(block) - first);

        for (size_t i = 0; i < count; i++) {
            rows[i] = view_row(full->task->view, first + i);
        }
        if (!drove_sum_gradient(&model, full->task->view, full->crew.kernels, rows, count, sums,
                                loss, full->error)) {
            *loss = NAN;
            return;
        }
    }
}

static void average_blocks(const struct full_gradient *full, double *gradient)
{
    const struct range own = drove_crew_part(&full->crew, &full->space.blocks);

    drove_vector_clear(&full->crew, &full->space, gradient);
    for (size_t block = 0; block < full->rows.count; block++) {
        const float *sums = full->block_sums + block * full->space.size;

#pragma omp simd
        for (size_t i = own.first; i < own.first + own.count; i++) {
            gradient[i] += sums[i];
        }
    }
    drove_vector_scale(&full->crew, &full->space, 1 / (double)full->task->profile->rows, gradient,
                       gradient);
    drove_crew_exchange(&full->crew, gradient, full->space.size);
}

struct penalizing {
    const struct full_gradient *full;
    double *gradient;
};

static void penalize_block(const void *context, struct range block, double *penalty)
{
    const struct penalizing *job = context;
    const struct solve_task *task = job->full->task;
    const float *weights = job->full->parameters;
    double total = 0;

    for (size_t i = 0; i < task->model->tensor_count; i++) {
        const struct tensor *tensor = &task->model->tensors[i];
        const double l2 = tensor->layer == 0 ? task->first_penalty.l2 : task->later_penalty.l2;
        const size_t end = smaller(range_end(block), tensor->offset + tensor->rows * tensor->width);

        for (size_t j = larger(block.first, tensor->offset);
             tensor->role == TENSOR_WEIGHTS && j < end; j++) {
            job->gradient[j] += l2 * weights[j];
            total += l2 / 2 * weights[j] * weights[j];
        }
    }
    *penalty = total;
}

struct full_value drove_full_gradient(struct full_gradient *full, const double *weights,
                                      double step, const double *direction, double *gradient)
{
    struct crew *crew = &full->crew;
    const struct range own = drove_crew_part(crew, &full->space.blocks);
    double losses = 0;
    double penalty = 0;

    for (size_t i = own.first; i < range_end(own); i++) {
        full->parameters[i] = (float)(step != 0 ? weights[i] + step * direction[i] : weights[i]);
    }
    crew_wait(crew);

    drove_crew_sum(crew, &full->rows, sum_block, full, 1, &losses);
    average_blocks(full, gradient);
    drove_crew_sum(crew, &full->space.blocks, penalize_block, &(struct penalizing){full, gradient},
                   1, &penalty);

    const double loss = losses / (double)full->task->profile->rows;

    return (struct full_value){loss, loss + penalty};
}
