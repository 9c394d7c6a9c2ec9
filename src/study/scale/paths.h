/* A study of critical paths: each setting loads the file and fits it, with real workers. */
#ifndef DROVE_STUDY_SCALE_PATHS_H
#define DROVE_STUDY_SCALE_PATHS_H

#include "machine/critical_path.h"
#include "study/scale/server.h"
#include "study/scale/sweep.h"

/* Of a setting. Noise only ever adds time, so each figure is the least of its repeats. */
struct setting_paths {
    struct critical_path load;
    struct critical_path fit;
    double measured_seconds; /* of the fit, by the clock; NaN with more workers than cores */
    double objective;
    struct stretch_log load_log; /* these two only while measuring */
    struct stretch_log fit_log;
    struct server_costs costs; /* zero without a server */
};

struct path_request {
    const char *data_path;
    const struct topology *server; /* optional */
};

/* Fills paths[sweep->count], which start as zeros. A setting that is refused or diverges keeps that
 * as its outcome. */
bool drove_measure_paths(const struct sweep_request *request, const struct path_request *subject,
                         struct sweep *sweep, struct setting_paths *paths, drove_error *error);

/* The fit's critical path with the server's costs. */
double drove_predicted_seconds(const struct setting_paths *paths);

#endif
