#include "train/solve/convex/risk.h"

#include "kernels/per_isa.h"
#include "train/solve/algebra/doubles.h"
#include "train/solve/convex/multipliers.h"

static const double *place_scores(const struct objective *objective, const struct score_line *at,
                                  struct range rows, double *room)
{
    const size_t outputs = objective->problem.outputs;
    const double *scores = at->scores + rows.first * outputs;

    if (at->moves != NULL) {
        drove_doubles_add(isa_of(objective), rows.count * outputs, scores, at->step,
                          at->moves + rows.first * outputs, room);
        scores = room;
    }
    if (at->shifts == NULL) {
        return scores;
    }
    for (size_t k = 0; k < outputs; k++) {
        for (size_t i = k; i < rows.count * outputs; i += outputs) {
            room[i] = scores[i] + at->shifts[k];
        }
    }
    return room;
}

static const double *repeat_weights(const struct objective *objective, struct range rows,
                                    double *room)
{
    const size_t outputs = objective->problem.outputs;
    const double *weights = objective->row_weights + rows.first;

    if (outputs == 1) {
        return weights;
    }
    for (size_t i = 0; i < rows.count; i++) {
        for (size_t k = 0; k < outputs; k++) {
            room[i * outputs + k] = weights[i];
        }
    }
    return room;
}

struct weighing {
    const struct expansion *rows;
    const double *weights;
};

/* A row with no weight counts for nothing, even if its loss has overflowed. */
ELEMENTWISE void weigh(const struct weighing *weighing)
{
    const struct expansion rows = *weighing->rows;
    const double *weights = weighing->weights;

#pragma omp simd
    for (size_t i = 0; i < rows.count * rows.outputs; i++) {
        const double value = rows.values[i];
        const double slope = weights[i] * rows.slopes[i];
        const double curvature = weights[i] * rows.curvatures[i];

        rows.values[i] = weights[i] > 0 ? value : 0;
        rows.slopes[i] = weights[i] > 0 ? slope : 0;
        rows.curvatures[i] = weights[i] > 0 ? curvature : 0;
    }
}

COMPILE_PER_ISA(weigh, const struct weighing *)

struct risk_chunk drove_risk_chunk(const struct objective *objective, const struct score_line *at,
                                   struct range rows)
{
    static void (*const weighers[ISA_COUNT])(const struct weighing *) = PER_ISA(weigh);
    const struct exact_loss *loss = objective->problem.loss;
    const size_t outputs = objective->problem.outputs;
    const size_t most = larger(RISK_CHUNK, outputs);
    double *room = objective->crew.scratch;
    struct risk_chunk chunk = {.rows = {rows.first, smaller(rows.count, most / outputs)}};

    chunk.size = chunk.rows.count * outputs;
    chunk.scores = place_scores(objective, at, chunk.rows, room);
    chunk.weights = repeat_weights(objective, chunk.rows, room + most);

    const struct expansion expansion = {
        .count = chunk.rows.count,
        .outputs = outputs,
        .targets = objective->targets + rows.first,
        .scores = chunk.scores,
        .values = room + 2 * most,
        .slopes = objective->slopes + rows.first * outputs,
        .curvatures = objective->curvatures + rows.first * outputs,
    };

    chunk.exact = chunk.smoothed = chunk.tangents = expansion.values;
    if (loss->expand != NULL) {
        loss->expand(isa_of(objective), &expansion);
    } else {
        drove_smooth_kinks(objective, rows.first, &expansion, room + 3 * most, room + 4 * most);
        chunk.exact = room + 3 * most;
        chunk.tangents = room + 4 * most;
    }
    weighers[isa_of(objective)](&(struct weighing){&expansion, chunk.weights});
    return chunk;
}

enum {
    EXACT,
    SMOOTHED,
    TANGENT,
    SLOPE,
    RISK_SUMS
};

struct risk_job {
    const struct objective *objective;
    const struct score_line *at;
};

static void add_block(const void *context, struct range block, double *sums)
{
    const struct risk_job *job = context;
    const struct objective *objective = job->objective;
    const enum isa isa = isa_of(objective);

    for (size_t row = block.first; row < range_end(block);) {
        const struct risk_chunk chunk =
            drove_risk_chunk(objective, job->at, (struct range){row, range_end(block) - row});
        const size_t first = row * objective->problem.outputs;

        sums[EXACT] += drove_doubles_dot(isa, chunk.size, chunk.weights, chunk.exact);
        sums[SMOOTHED] += drove_doubles_dot(isa, chunk.size, chunk.weights, chunk.smoothed);
        sums[TANGENT] += drove_doubles_dot(isa, chunk.size, chunk.weights, chunk.tangents);
        if (job->at->moves != NULL) {
            sums[SLOPE] += drove_doubles_dot(isa, chunk.size, objective->slopes + first,
                                             job->at->moves + first);
        }
        row += chunk.rows.count;
    }
}

struct risk drove_risk(struct objective *objective, const struct score_line *at)
{
    double sums[RISK_SUMS];

    drove_crew_sum(&objective->crew, &objective->matrix.rows, add_block,
                   &(struct risk_job){objective, at}, RISK_SUMS, sums);
    return (struct risk){sums[EXACT], sums[SMOOTHED], sums[TANGENT], sums[SLOPE]};
}
