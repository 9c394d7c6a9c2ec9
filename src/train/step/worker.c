#include "train/step/worker.h"

struct embedding drove_worker_embedding(const struct worker *worker, enum state_part part)
{
    const struct tensor *tensor = feature_tensor(worker->plan->model);
    const size_t replica_rows = has_replica(worker) ? worker->plan->division.replica_rows : 0;

    return (struct embedding){
        .shared = worker->updater.shared.of[part] + tensor->offset,
        .hot = replica_rows > 0 ? worker->updater.replica.of[part] + tensor->offset : NULL,
        .hot_rows = replica_rows,
        .width = tensor->width,
    };
}

void drove_worker_take_pass(struct worker *worker, size_t rows)
{
    const struct plan *plan = worker->plan;

    worker->pass = drove_pass_take(plan->model, plan->rows, plan->kernels, rows,
                                   drove_batch_entries(plan, rows), &worker->pool);
    worker->pass.precision = plan->precision;
    worker->pass.wants_tangent = plan->settings.steps.optimizer->find_divisors != NULL;
    worker->pass_rows = rows;
    if (!worker->pool.failed) {
        worker->pass.weights = home_state(worker)->of[STATE_WEIGHTS];
        worker->pass.embedding = drove_worker_embedding(worker, STATE_WEIGHTS);
    }
}

void drove_backpropagate(struct worker *worker, const uint32_t *rows, size_t count, size_t upcoming)
{
    struct pass *pass = &worker->pass;

    pass->rows = rows;
    pass->count = count;
    pass->upcoming = upcoming;
    if (count == 0 && pass->team.survey == NULL) {
        return;
    }

    pass->model->settings.kind->forward(pass);
    pass->model->settings.kind->backward(pass);
    for (size_t i = 0; i < count; i++) {
        exact_sum_add(&worker->tally.losses, pass->losses[i]);
    }
    lap(&worker->stopwatch, PHASE_GRADIENT);
}

void drove_begin_step(struct worker *worker, uint64_t number, size_t rows, double start, double end)
{
    const struct train_settings *settings = &worker->plan->settings;
    const struct step_settings *steps = &settings->steps;
    const struct learning_rate *learning = worker->epoch->rate;
    const double epoch = (double)worker->epoch->number;

    time_step(&worker->stopwatch);

    double rate = learning->initial * learning->plateau_share *
                  drove_schedule_share(steps->schedule, steps->warmup, epoch + start, epoch + end,
                                       (double)settings->stop.epochs);

    if (steps->base_batch > 0) {
        rate *= (double)steps->batch / (double)steps->base_batch;
    }

    /* A rate that was chosen for a full batch would give each row of a short one too much weight.
     */
    if (rows < steps->batch && learning->is_automatic) {
        rate *= (double)rows / (double)steps->batch;
    }

    worker->updater.step = drove_step(steps->optimizer, number, rate, learning->momentum);
    worker->updater.scale = 1 / (float)rows;
    worker->pass.random_key = worker->epoch->sampler.key;
    worker->pass.step = number;
    worker->pass.batch_rows = rows;
}
