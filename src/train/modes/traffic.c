#include "train/modes/traffic.h"

#include <math.h>

static double others_bytes(const struct plan *plan, double floats)
{
    return floats * sizeof(float) * (1 - 1 / (double)plan->workers);
}

/* The weights, and the optimiser's state for them. */
static double state_parts(const struct plan *plan)
{
    return 1 + (double)plan->settings.steps.optimizer->state_per_weight;
}

/* Floats in the cache lines of the embedding that a step meets, past its first rows. */
static double lines_met(const struct plan *plan, size_t first_rows)
{
    const struct profile *profile = &plan->problem->profile;
    const struct tensor *embedding = feature_tensor(plan->model);
    double entries = is_sparse(plan) ? entries_per_row(profile) : 0;

    for (size_t j = 0; is_sparse(plan) && j < first_rows; j++) {
        entries -= share_of_rows(profile, j);
    }
    return fmin(fmax(entries, 0) * (double)plan->settings.steps.batch *
                    (double)round_up(embedding->width, FLOATS_PER_LINE),
                (double)((embedding->rows - first_rows) * embedding->width));
}

static double steps_in_chunk(const struct plan *plan)
{
    return (double)plan->division.chunk_rows / (double)plan->settings.steps.batch;
}

double drove_fetched_in_race(const struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const size_t hot = plan->division.replica_size;
    const double shared = lines_met(plan, plan->division.replica_rows) +
                          (hot > 0 ? 0 : (double)plan->tiles.dense_size);

    return others_bytes(plan, shared * state_parts(plan) + (double)hot / steps_in_chunk(plan));
}

/* Once a round: its share of every replica, and then the mean. */
double drove_fetched_in_rounds(const struct worker *worker)
{
    const struct plan *plan = worker->plan;

    return others_bytes(plan, 2 * (double)plan->model->size / steps_in_chunk(plan));
}

/* A fetch reads the weights, and a push updates them and their state. */
double drove_fetched_from_server(const struct worker *worker)
{
    const struct plan *plan = worker->plan;
    const struct parallel_settings *parallel = &plan->settings.parallel;

    return others_bytes(
        plan, lines_met(plan, 0) * (1 + state_parts(plan)) +
                  (double)plan->tiles.dense_size *
                      (1 / (double)parallel->fetch + state_parts(plan) / (double)parallel->push));
}
