/* A study of critical paths as a table and as JSON. */
#include "base/sizes.h"
#include "cli/commands/scale.h"
#include "cli/commands/studies.h"
#include "cli/output/json.h"
#include "cli/output/table.h"

#include <math.h>

static void set_figure(json_t *row, const char *key, double value)
{
    json_object_set_new(row, key, json_figure(value));
}

static void set_figures(json_t *row, const struct setting_paths *own,
                        const struct setting_paths *serial, bool has_server)
{
    const double load = path_seconds(&own->load);
    const double fit = path_seconds(&own->fit);
    const double serial_load = path_seconds(&serial->load);
    const double serial_fit = path_seconds(&serial->fit);

    set_figure(row, "critical_path_seconds", fit);
    set_figure(row, "critical_path_speedup", serial_fit / fit);
    set_figure(row, "measured_speedup", serial->measured_seconds / own->measured_seconds);
    set_figure(row, "machine_speedup",
               has_server ? serial_fit / drove_predicted_seconds(own) : NAN);
    set_figure(row, "load_speedup", serial_load / load);
    set_figure(row, "file_to_model_speedup", (serial_load + serial_fit) / (load + fit));
    set_figure(row, "serial_share", own->fit.serial / fit);
    set_figure(row, "imbalance_share", own->fit.imbalance / fit);
    set_figure(row, "barrier_share", (double)own->fit.barriers * BARRIER_SECONDS / fit);
    set_figure(row, "barriers", (double)own->fit.barriers);
    set_figure(row, "shared_bytes_per_step",
               round(own->fit.traffic.fetched_bytes / own->fit.traffic.steps));
    set_figure(row, "objective", own->objective);
}

json_t *json_paths(const struct sweep *sweep, const struct setting_paths *paths, bool has_server)
{
    static const struct setting_paths no_run = {
        .load.serial = NAN, .fit.serial = NAN, .measured_seconds = NAN, .objective = NAN};
    json_t *rows = json_array();

    for (size_t i = 0; i < sweep->count; i++) {
        const struct setting *setting = &sweep->settings[i];
        const size_t threads = setting->options.train.parallel.threads;

        if (setting->listed) {
            json_t *row =
                json_pack("{so so}", "setting", json_text(family_label(sweep, setting).text),
                          "threads", json_figure((double)threads));

            set_figures(row, setting->outcome.status == DROVE_OK ? &paths[i] : &no_run,
                        &paths[setting->serial], has_server);
            json_object_set_new(row, "predicted", json_boolean(threads > drove_usable_cores()));
            json_object_set_new(row, "status", json_text(outcome_name(&setting->outcome)));
            json_array_append_new(rows, row);
        }
    }
    return rows;
}

void print_paths(json_t *rows)
{
    static const struct table_column columns[] = {
        {"setting", "setting", AS_TEXT},
        {"threads", "threads", AS_COUNT},
        {"critical_path_seconds", "fit: s", AS_FIGURE},
        {"critical_path_speedup", "speed-up", AS_RATIO},
        {"measured_speedup", "measured", AS_RATIO},
        {"machine_speedup", "on --machine", AS_RATIO},
        {"load_speedup", "loading", AS_RATIO},
        {"file_to_model_speedup", "file to model", AS_RATIO},
        {"serial_share", "serial", AS_PERCENT},
        {"imbalance_share", "imbalance", AS_PERCENT},
        {"barrier_share", "barriers", AS_PERCENT},
        {"shared_bytes_per_step", "bytes fetched", AS_COUNT},
    };

    print_table(columns, COUNT_OF(columns), rows);
    printf("\nSpeed-ups are on the critical path. Past the %zu cores here they are predictions.\n",
           drove_usable_cores());
}
