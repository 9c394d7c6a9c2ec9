/* Each worker adds up some columns over all of this rank's rows, in their order, so the bits do not
 * depend on the team. */
#include "train/reduce/survey.h"

#include "models/layers/layer.h"
#include "train/reduce/reducer.h"

static struct range own_columns(const struct worker *worker, size_t width)
{
    const struct range lines =
        share_of(divide_up(width, FLOATS_PER_LINE), worker->index, worker->plan->workers);
    const size_t first = smaller(lines.first * FLOATS_PER_LINE, width);

    return (struct range){first, smaller(lines.count * FLOATS_PER_LINE, width - first)};
}

static void sum_between_ranks(struct worker *worker, double *sums, size_t count)
{
    if (leads(worker)) {
        sum_over_ranks(worker->plan->ranks, sums, count, SUM_DOUBLES);
        worker->bytes_sent += (double)(count * sizeof *sums);
    }
    drove_team_wait(worker->member);
    lap(&worker->stopwatch, PHASE_COMMUNICATION);
}

static void survey_together(void *context, const struct layer *layer, enum direction direction)
{
    struct worker *worker = context;
    const size_t width = worker->plan->model->widths[layer->depth + 1];
    struct pass batch = worker->pass;

    batch.first = 0;
    batch.count = sync_of(worker)->batch_rows;

    lap(&worker->stopwatch, PHASE_GRADIENT);
    wait_for_team(worker);
    layer->kind->survey(&batch, layer, direction, own_columns(worker, width));
    lap(&worker->stopwatch, PHASE_REDUCTION);
    wait_for_team(worker);

    if (rank_count(worker->plan->ranks) > 1) {
        sum_between_ranks(worker, pass_column_sums(&batch, layer->depth, direction),
                          SUMS_PER_COLUMN * width);
    }
}

void drove_join_surveys(struct worker *worker)
{
    if (worker->plan->model->couples_rows) {
        worker->pass.team = (struct pass_team){survey_together, worker};
    }
}
