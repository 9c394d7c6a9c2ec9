#include "train/update/evidence.h"

#include "data/row_sums.h"
#include "machine/team.h"

#include <float.h>
#include <math.h>

/* Where nothing tells how many rows a model has seen: so many for each new one. */
#define ASSUMED_OLD_PER_NEW 3

/* Of adding up its curvature, with the first touch of its pages. */
#define OPERATIONS_PER_WEIGHT 10

/* Such a model pays its penalty with each row, so its default l2 does not fall as rows are added.
 */
static bool counts_uses(const struct model *model)
{
    return model->settings.kind->penalize_by_use != NULL;
}

/* Class weights add up to a constant, and say nothing of how much these rows count. */
static double mean_weight(const struct view *view)
{
    return view->class_weights != NULL ? 1 : 1 / (double)view->weight_factor;
}

/* Where the default l2 is one over the rows, it is all that a model without evidence tells of them.
 */
static double assume_rows(const struct predictor *old, double new_rows,
                          const struct warnings *warnings)
{
    const double factor = old->model.layers == 1 ? old->scaling.factor : 1;
    const double l2 = drove_recorded_number(old, "l2") * factor * factor;
    const bool l2_tells = l2 > 0 && !counts_uses(&old->model);
    const double rows = l2_tells ? fmin(1 / l2, (double)MAX_ROWS) : ASSUMED_OLD_PER_NEW * new_rows;

    drove_warn(
        warnings,
        "the model does not say how many rows it has seen, and is taken to have seen %.0f (%s)",
        rows, l2_tells ? "1 / l2" : "three for each new one");
    return rows;
}

struct row_counts drove_count_rows(const struct predictor *old, const struct view *view,
                                   size_t rows, bool is_l2_given, const struct warnings *warnings)
{
    struct row_counts counts = {
        .new_rows = (double)rows,
        .row_weight = mean_weight(view),
        .has_default_l2 = !is_l2_given,
    };

    if (old != NULL && old->evidence.rows > 0) {
        counts.old_rows = old->evidence.rows;
        counts.new_rows *= counts.row_weight / old->evidence.row_weight;
        counts.row_weight = old->evidence.row_weight;
        counts.has_default_l2 &= old->evidence.has_default_l2;
    } else if (old != NULL) {
        counts.old_rows = assume_rows(old, counts.new_rows, warnings);
    }
    return counts;
}

/* A penalty that was given stays as it is for each row, and the default stays as it is in sum. */
double drove_l2_of_all_rows(const struct predictor *old, const struct row_counts *counts)
{
    const double old_share = counts->old_rows / (counts->old_rows + counts->new_rows);
    const bool falls = counts->has_default_l2 && !counts_uses(&old->model);

    return drove_recorded_number(old, "l2") * (falls ? old_share : 1);
}

/* `old` may be NULL. */
static void add_rows(const float *old, const float *mean, double rows, struct range own,
                     float *sums)
{
    for (size_t i = own.first; i < own.first + own.count; i++) {
        const double sum = rows * mean[i] + (old != NULL ? old[i] : 0);

        sums[i] = (float)(fabs(sum) < FLT_MAX ? sum : copysign(FLT_MAX, sum));
    }
}

struct curvature_sum {
    const struct evidence_sources *sources;
    const struct weight_curvature *sums;
};

static void add_own_curvature(const struct member *member, void *context)
{
    const struct curvature_sum *job = context;
    const struct weight_curvature *old = &job->sources->inheritance->curvature;
    const struct weight_curvature *mean = &job->sources->curvature;
    const struct range own = share_of(job->sources->model->size, member->index, member->count);
    const double rows = job->sources->counts->new_rows;

    add_rows(old->diagonal, mean->diagonal, rows, own, job->sums->diagonal);
    add_rows(old->couplings, mean->couplings, rows, own, job->sums->couplings);
}

static bool add_curvature(struct weight_curvature *sums, const struct evidence_sources *sources,
                          drove_error *error)
{
    const size_t size = sources->model->size;
    const struct team_job team = {
        .workers = drove_workers_for((double)size * OPERATIONS_PER_WEIGHT, sources->threads),
        .work = add_own_curvature,
        .context = &(struct curvature_sum){sources, sums},
    };

    sums->diagonal = drove_allocate(size, sizeof(float), error);
    sums->couplings = drove_allocate(size, sizeof(float), error);
    return sums->diagonal != NULL && sums->couplings != NULL && drove_team_run(&team, error);
}

static bool add_uses(struct evidence *evidence, const struct evidence_sources *sources,
                     drove_error *error)
{
    const float *old = sources->inheritance->uses;
    const size_t features = feature_tensor(sources->model)->rows;

    evidence->uses = drove_allocate(features, sizeof *evidence->uses, error);
    for (size_t j = 0; evidence->uses != NULL && j < features; j++) {
        evidence->uses[j] = (float)sources->frequencies[j] + (old != NULL ? old[j] : 0);
    }
    return evidence->uses != NULL;
}

bool drove_gather_evidence(struct evidence *evidence, const struct evidence_sources *sources,
                           drove_error *error)
{
    const struct row_counts *counts = sources->counts;
    const struct inheritance *inheritance = sources->inheritance;
    const bool knows_uses =
        counts_uses(sources->model) && (inheritance->old == NULL || inheritance->uses != NULL);

    *evidence = (struct evidence){
        .rows = counts->old_rows + counts->new_rows,
        .row_weight = counts->row_weight,
        .has_default_l2 = counts->has_default_l2,
    };
    return (sources->curvature.diagonal == NULL ||
            add_curvature(&evidence->curvature, sources, error)) &&
           (!knows_uses || add_uses(evidence, sources, error));
}
