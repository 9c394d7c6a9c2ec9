#include "api/scoring.h"

#include "base/memory.h"
#include "models/score.h"

#include <stdatomic.h>

#define BLOCK_SCORES ((size_t)1 << 18)

/* The least work, in multiplications, for which one more worker is started. */
#define WORK_PER_WORKER 2e6

/* What fetching one row of weights is worth in multiplications. */
#define FETCH_WORK 16

struct block_job {
    const struct model *model;
    const struct kernels *kernels;
    struct scored block;
    float *scores;
    float *losses;
    atomic_flag failed;
    bool succeeded;
    drove_error *error;
};

static void score_share(const struct member *member, void *context)
{
    struct block_job *job = context;
    const struct range share = share_of(job->block.positions.count, member->index, member->count);
    const struct range positions = {job->block.positions.first + share.first, share.count};
    float *scores = job->scores + share.first * job->model->outputs;
    float *losses = job->losses != NULL ? job->losses + share.first : NULL;
    drove_error error;

    if (share.count > 0 &&
        !drove_score(job->model, job->block.view, job->kernels, positions, scores, losses,
                     &error) &&
        !atomic_flag_test_and_set(&job->failed)) {
        job->succeeded = false;
        *job->error = error;
    }
}

static double work_of(const struct model *model, const struct dataset *set)
{
    const struct rows *rows = &set->rows;
    const struct tensor *input = feature_tensor(model);
    double entries = (double)rows->count * (double)input->rows;

    if (rows->layout == LAYOUT_PAIRS) {
        entries = 2 * (double)rows->count;
    } else if (rows->layout == LAYOUT_SPARSE && input->storage == STORAGE_EMBEDDING) {
        entries = (double)(rows->starts[rows->count] - rows->starts[0]);
    }
    return entries * (double)(input->width + FETCH_WORK) +
           (double)rows->count * (double)input->offset;
}

static size_t workers_for(const struct scoring *scoring, const struct dataset *set)
{
    const size_t asked = scoring->options->train.parallel.threads;
    const size_t worthwhile = (size_t)(work_of(&scoring->predictor->model, set) / WORK_PER_WORKER);

    if (worthwhile < 2) {
        return 1;
    }
    return smaller(worthwhile, asked > 0 ? asked : drove_usable_cores());
}

static bool score_blocks(const struct scoring *scoring, struct block_job *job, size_t block_rows,
                         drove_error *error)
{
    const struct view *view = job->block.view;
    const struct team_job team = {
        .workers = workers_for(scoring, view->data),
        .warnings = scoring->options->read.warnings,
        .work = score_share,
        .context = job,
    };

    for (size_t first = 0; first < view->count; first += block_rows) {
        job->block.positions = (struct range){first, smaller(block_rows, view->count - first)};
        if (!drove_team_run(&team, error) || !job->succeeded || !drove_view_intact(view, error) ||
            !scoring->take(scoring->context, &job->block, error)) {
            return false;
        }
    }
    return true;
}

static struct view view_for(const struct scoring *scoring, const struct dataset *set)
{
    struct view view = drove_view_of(set, scoring->predictor->scaling);

    if (scoring->only != NULL) {
        view.subset = scoring->only->rows;
        view.count = scoring->only->count;
    }
    return view;
}

bool drove_score_rows(const struct scoring *scoring, const struct dataset *set, drove_error *error)
{
    const struct model *model = &scoring->predictor->model;
    const struct kernels *asked = scoring->options->train.parallel.kernels;
    const struct view view = view_for(scoring, set);
    const size_t block_rows = smaller(divide_up(BLOCK_SCORES, model->outputs), view.count);
    struct pool pool = {.error = error};
    struct block_job job = {
        .model = model,
        .kernels = asked != NULL ? asked : drove_kernels_choose(NULL, error),
        .failed = ATOMIC_FLAG_INIT,
        .succeeded = true,
        .error = error,
    };

    if (view.count == 0) {
        return true;
    }
    job.scores = drove_pool_take(&pool, block_rows * model->outputs, sizeof *job.scores);
    if (scoring->with_losses) {
        job.losses = drove_pool_take(&pool, block_rows, sizeof *job.losses);
    }
    job.block = (struct scored){.view = &view, .scores = job.scores, .losses = job.losses};

    const bool done =
        !pool.failed && job.kernels != NULL && score_blocks(scoring, &job, block_rows, error);

    drove_pool_free(&pool);
    return done;
}
