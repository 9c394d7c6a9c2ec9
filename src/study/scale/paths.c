#include "study/scale/paths.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>

static bool measure_load(const struct setting *setting, const char *data_path,
                         struct setting_paths *paths, drove_error *error)
{
    struct drove_options options = setting->options;
    drove_data *data = NULL;

    options.read.warnings = (struct warnings){0}; /* the first load has given them */
    options.read.oversubscribe = true;
    drove_path_begin(&paths->load_log);

    const bool loaded = drove_data_read(&data, data_path, NULL, &options, error) == DROVE_OK;

    paths->load = drove_path_end();
    drove_data_destroy(data);
    return loaded;
}

static bool fit(const struct job *job, struct setting *setting, struct setting_paths *paths,
                drove_error *error)
{
    struct predictor predictor;
    struct report report;

    if (!drove_train(job, &predictor, &report, &setting->outcome)) {
        *error = setting->outcome;
        return is_a_finding(setting->outcome.status);
    }
    paths->objective = report.objective;
    drove_predictor_free(&predictor);
    return true;
}

/* Measuring the path slows a run, so the clock gets a run of its own. */
static bool measure_fit(struct job job, struct setting *setting, struct setting_paths *paths,
                        drove_error *error)
{
    const bool has_cores = job.settings.parallel.threads <= drove_usable_cores();

    /* A list of CPUs is the server's, and surplus workers have no core to be placed on. */
    if (!has_cores || job.settings.parallel.pinning.policy == PIN_LIST) {
        job.settings.parallel.pinning.policy = PIN_NONE;
    }
    drove_path_begin(&paths->fit_log);

    bool done = fit(&job, setting, paths, error);

    paths->fit = drove_path_end();
    if (done && has_cores) {
        const double started = seconds_now();

        job.warnings = (struct warnings){0};
        done = fit(&job, setting, paths, error);
        paths->measured_seconds = fmin(paths->measured_seconds, seconds_now() - started);
    }
    return done;
}

static bool add_server_costs(const struct topology *server, const struct setting *setting,
                             struct setting_paths *paths, drove_error *error)
{
    const struct parallel_settings *parallel = &setting->options.train.parallel;

    return server == NULL || drove_server_costs(server, &parallel->pinning, parallel->threads,
                                                &paths->fit.traffic, &paths->costs, error);
}

bool drove_measure_paths(const struct sweep_request *request, const struct path_request *subject,
                         struct sweep *sweep, struct setting_paths *paths, drove_error *error)
{
    const size_t runs = sweep->repeats * sweep->count;
    bool done = true;

    /* With no traffic yet, this only finds a team that the server cannot hold. */
    for (size_t i = 0; done && i < sweep->count; i++) {
        paths[i] = (struct setting_paths){.measured_seconds = NAN};
        done = add_server_costs(subject->server, &sweep->settings[i], &paths[i], error);
    }

    for (size_t run = 0; done && run < runs; run++) {
        struct setting *setting = &sweep->settings[run % sweep->count];
        struct setting_paths *own = &paths[run % sweep->count];
        struct job job = *request->job;

        job.settings = setting->options.train;
        if (run > 0) {
            job.warnings = (struct warnings){0};
        }
        if (request->tell != NULL) {
            request->tell(run, runs);
        }
        done = setting->outcome.status != DROVE_OK ||
               (measure_load(setting, subject->data_path, own, error) &&
                measure_fit(job, setting, own, error) &&
                add_server_costs(subject->server, setting, own, error));
    }

    for (size_t i = 0; i < sweep->count; i++) {
        free(paths[i].load_log.seconds);
        free(paths[i].fit_log.seconds);
    }
    return done;
}

double drove_predicted_seconds(const struct setting_paths *paths)
{
    return fmax(path_seconds(&paths->fit) + paths->costs.traffic_seconds,
                paths->fit.serial + paths->costs.memory_seconds);
}
