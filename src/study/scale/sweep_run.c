/* The runs of a scaling study. Every setting runs once before any runs again, so that a slow
 * spell of the machine falls on all alike. */
#include "study/scale/sweep.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"
#include "data/split.h"
#include "train/modes/mode.h"

#include <math.h>

#define DEFAULT_HOLDOUT 0.1

struct bench {
    const struct sweep_request *request;
    struct sweep *sweep;
    struct job job;
    struct split split;
    struct view pool;  /* the rows that settings may train on */
    size_t total_rows; /* of the pool, over all ranks */
    uint32_t *subset;  /* [pool.count] */
    size_t most_threads;
};

struct recorder {
    struct timing *timing;
    bool by_validation;
    bool failed;
    drove_error *error;
};

static void record(void *context, const struct progress *progress, struct steering *steering)
{
    struct recorder *recorder = context;
    struct timing *timing = recorder->timing;

    if (!progress->epoch_ended || progress->epoch == 0) {
        return;
    }

    /* After a rate that blew up, the trainer goes over epochs again. */
    timing->moment_count = smaller(timing->moment_count, progress->epoch - 1);
    if (!drove_reserve(&timing->moments, &timing->moment_capacity, timing->moment_count + 1,
                       sizeof *timing->moments, recorder->error)) {
        recorder->failed = true;
        steering->verdict = STOP_AND_KEEP;
        return;
    }
    timing->moments[timing->moment_count++] = (struct moment){
        progress->seconds,
        recorder->by_validation ? progress->validation_loss : progress->objective,
    };
}

/* Validation rows are set aside once, so that every setting is judged on the same ones. */
static bool prepare(struct bench *bench, drove_error *error)
{
    struct job *job = &bench->job;
    const struct dataset *data = job->training.data;
    const struct ranks *sharded_among = data->sharded ? job->ranks : NULL;
    const double given = job->settings.stop.holdout;

    bench->pool = drove_view_of(data, NO_SCALING);
    if (job->validation.data == NULL && (given > 0 || bench->sweep->by_validation)) {
        if (!drove_split_holdout(&bench->split, &bench->pool, given > 0 ? given : DEFAULT_HOLDOUT,
                                 job->settings.steps.seed, 0, sharded_among, error)) {
            return false;
        }
        job->validation =
            (struct selection){data, bench->split.validation, bench->split.validation_count};
        bench->pool.subset = bench->split.training;
        bench->pool.count = bench->split.training_count;
    }

    int64_t total = (int64_t)bench->pool.count;

    sum_over_ranks(sharded_among, &total, 1, SUM_INT64S);
    bench->total_rows = (size_t)total;
    for (size_t i = 0; i < bench->sweep->count; i++) {
        const struct setting *setting = &bench->sweep->settings[i];

        bench->most_threads = larger(bench->most_threads, setting->options.train.parallel.threads);
        if (setting->row_count > bench->total_rows) {
            return FAIL(
                error, DROVE_BAD_OPTION, "--rows %zu: there are only %zu rows to train on%s",
                setting->row_count, bench->total_rows,
                bench->split.validation != NULL ? ", after those held out for validation" : "");
        }
    }

    bench->subset = drove_allocate(bench->pool.count, sizeof *bench->subset, error);
    return drove_ranks_agree(job->ranks, bench->subset != NULL, error);
}

/* A random `count` of all ranks' rows, which holds those of every smaller count. */
static struct selection select_rows(const struct bench *bench, size_t count)
{
    const struct view *pool = &bench->pool;
    const struct ranks *ranks = pool->data->sharded ? bench->job.ranks : NULL;
    const size_t own = share_of(count, rank_index(ranks), rank_count(ranks)).count;
    const struct permutation order =
        drove_permutation(random_key(bench->job.settings.steps.seed, FOR_SAMPLES, 0), pool->count);
    struct selection selection = {pool->data, bench->subset, 0};

    if (count == bench->total_rows) {
        return (struct selection){pool->data, pool->subset, pool->count};
    }
    for (size_t position = 0; position < pool->count; position++) {
        if (drove_permute(&order, position) < own) {
            bench->subset[selection.count++] = view_row(pool, position);
        }
    }
    return selection;
}

static struct job job_for(const struct bench *bench, const struct setting *setting)
{
    const struct timing *serial = &bench->sweep->settings[setting->serial].timings[0];
    const size_t threads = setting->options.train.parallel.threads;
    size_t rows = setting->row_count != 0 ? setting->row_count : bench->total_rows;
    struct job job = bench->job;

    job.settings = setting->options.train;
    job.settings.stop.holdout = 0;
    job.settings.stop.target_loss = NAN;
    job.measures = (struct measures){.time_shares = true,
                                     .objective_each_epoch = !bench->sweep->by_validation};

    /* Each worker gets what the serial setting, which has run already, had for itself. */
    if (bench->request->weak) {
        rows = larger(rows * threads / bench->most_threads, 1);
        if (threads > 1 && !is_asynchronous(job.settings.parallel.mode) &&
            job.settings.steps.batch != BATCH_ALL) {
            job.settings.steps.batch = serial->batch * threads;
        }
    }
    job.training = select_rows(bench, rows);
    return job;
}

static void copy_report(const struct report *report, struct timing *timing)
{
    timing->threads = report->settings.parallel.threads;
    timing->batch = smaller(report->settings.steps.batch, report->rows);
    timing->isa = report->settings.parallel.kernels->name;
    timing->period = report->settings.parallel.period;
    timing->fetch = report->settings.parallel.fetch;
    timing->push = report->settings.parallel.push;
    timing->rows = report->rows;
    timing->epochs = report->epochs;
    timing->objective = report->objective;
    timing->validation_loss = report->validation_loss;
    timing->staleness = report->staleness;
    timing->bytes_per_epoch = report->bytes_sent / (double)larger(report->epochs, 1);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        timing->shares[phase] = report->shares[phase];
    }

    /* --max-seconds can end a run inside an epoch, whose time must not count. */
    timing->seconds_per_epoch =
        timing->moment_count > 0
            ? timing->moments[timing->moment_count - 1].seconds / (double)timing->moment_count
            : NAN;
}

/* A warm-up is one epoch, whose timing the first repeat replaces. Only that repeat may warn. */
static bool run_once(const struct bench *bench, struct setting *setting, size_t repeat,
                     bool warms_up, drove_error *error)
{
    struct job job = job_for(bench, setting);
    struct recorder recorder = {&setting->timings[repeat], bench->sweep->by_validation, false,
                                error};
    struct predictor predictor = {0};
    struct report report;
    drove_error outcome = {0};

    recorder.timing->moment_count = 0;
    job.observer = (struct observer){record, &recorder};
    if (warms_up) {
        job.settings.stop.epochs = 1;
        job.settings.steps.warmup = 0;
    }
    if (warms_up || repeat > 0) {
        job.warnings = (struct warnings){0};
    }

    if (drove_train(&job, &predictor, &report, &outcome)) {
        copy_report(&report, recorder.timing);
    } else if (!is_a_finding(outcome.status)) {
        *error = outcome;
        return false;
    } else if (!warms_up) {
        setting->outcome = outcome;
    }
    drove_predictor_free(&predictor);
    return drove_ranks_agree(job.ranks, !recorder.failed, error);
}

static bool run_all(const struct bench *bench, drove_error *error)
{
    struct sweep *sweep = bench->sweep;
    const size_t runs = (1 + sweep->repeats) * sweep->count;

    for (size_t run = 0; run < runs; run++) {
        struct setting *setting = &sweep->settings[run % sweep->count];
        const size_t round = run / sweep->count;

        if (bench->request->tell != NULL) {
            bench->request->tell(run, runs);
        }
        if (setting->outcome.status == DROVE_OK &&
            !run_once(bench, setting, round > 0 ? round - 1 : 0, round == 0, error)) {
            return false;
        }
    }
    return true;
}

bool drove_sweep_run(const struct sweep_request *request, struct sweep *sweep, drove_error *error)
{
    const struct ranks *ranks = request->job->ranks;
    struct bench bench = {.request = request, .sweep = sweep, .job = *request->job};
    const bool ran = prepare(&bench, error) && run_all(&bench, error);

    drove_split_free(&bench.split);
    free(bench.subset);
    if (!ran) {
        return false;
    }

    drove_sweep_summarise(sweep, request->job->settings.stop.target_loss,
                          drove_usable_cores() /
                              (ranks != NULL ? larger(ranks->count_on_host, 1) : 1));

    const drove_error *outcome = &sweep->settings[sweep->best].outcome;

    return outcome->status == DROVE_OK ||
           FAIL(error, outcome->status, "no setting could be run: %s", outcome->message);
}
