/* A scaling study as a table and as JSON. */
#include "base/sizes.h"
#include "cli/commands/scale.h"
#include "cli/commands/studies.h"
#include "cli/output/json.h"
#include "cli/output/table.h"
#include "machine/topology.h"
#include "train/modes/mode.h"

#include <math.h>
#include <string.h>

const char *const phase_names[PHASE_COUNT] = {
    [PHASE_GRADIENT] = "gradient",
    [PHASE_REDUCTION] = "reduction",
    [PHASE_UPDATE] = "update",
    [PHASE_WAITING] = "waiting",
    [PHASE_COMMUNICATION] = "communication",
};

/* Beside the mode and the threads, and what each is when it is not given. */
static const struct {
    const char *name;
    const char *fallback;
} swept[] = {
    {"reduce", "ordered"}, {"hot", "auto"}, {"period", NULL}, {"elastic", NULL},
    {"batch", NULL},       {"pin", NULL},   {"fetch", NULL},  {"push", NULL},
};

/* NULL where the option was not given, or means nothing in the setting's mode. */
static const char *given(const struct setting *setting, const char *name)
{
    return drove_applies_to_mode(name, setting->options.train.parallel.mode)
               ? drove_options_given(&setting->options, name)
               : NULL;
}

static bool varies(const struct sweep *sweep, const struct setting *setting, const char *name)
{
    const char *own = given(setting, name);

    for (size_t i = 0; own != NULL && i < sweep->count; i++) {
        const char *other = given(&sweep->settings[i], name);

        if (other != NULL && strcmp(other, own) != 0) {
            return true;
        }
    }
    return false;
}

struct label family_label(const struct sweep *sweep, const struct setting *setting)
{
    struct label label;

    snprintf(label.text, sizeof label.text, "%s", setting->options.train.parallel.mode->name);
    for (size_t i = 0; i < COUNT_OF(swept); i++) {
        const size_t used = strlen(label.text);

        if (!varies(sweep, setting, swept[i].name)) {
            continue;
        }
        if (strcmp(swept[i].name, "reduce") == 0) {
            snprintf(label.text + used, sizeof label.text - used, " %s", given(setting, "reduce"));
        } else {
            snprintf(label.text + used, sizeof label.text - used, ", %s %s", swept[i].name,
                     given(setting, swept[i].name));
        }
    }
    if (sweep->by_validation && setting->row_count != 0) {
        const size_t used = strlen(label.text);

        snprintf(label.text + used, sizeof label.text - used, ", %zu rows", setting->row_count);
    }
    return label;
}

static void set_figure(json_t *row, const char *key, double value)
{
    json_object_set_new(row, key, json_figure(value));
}

static void set_identity(json_t *row, const struct setting *setting)
{
    const struct parallel_settings *asked = &setting->options.train.parallel;
    const struct timing *run = setting->median;

    json_object_set_new(row, "mode", json_text(asked->mode->name));
    for (size_t i = 0; i < COUNT_OF(swept); i++) {
        const char *value = given(setting, swept[i].name);
        const bool falls_back = value == NULL && drove_applies_to_mode(swept[i].name, asked->mode);

        json_object_set_new(row, swept[i].name,
                            json_option(falls_back ? swept[i].fallback : value));
    }

    set_figure(row, "threads", (double)(run != NULL ? run->threads : asked->threads));
    set_figure(row, "ranks", (double)rank_count(setting->options.ranks));
    set_figure(row, "rows", run != NULL ? (double)run->rows : NAN);
    if (run != NULL) {
        set_figure(row, "batch", (double)run->batch);
    }
    if (run != NULL && run->period > 0) {
        set_figure(row, "period", (double)run->period);
    }
    if (run != NULL && run->fetch > 0) {
        set_figure(row, "fetch", (double)run->fetch);
        set_figure(row, "push", (double)run->push);
    }
}

static json_t *json_curve(const struct timing *run)
{
    json_t *curve = json_array();

    for (size_t i = 0; i < run->moment_count; i++) {
        json_array_append_new(curve, json_pack("[oo]", json_figure(run->moments[i].seconds),
                                               json_figure(run->moments[i].loss)));
    }
    return curve;
}

static json_t *json_setting(const struct setting *setting)
{
    static const struct timing no_run = {
        .seconds_per_epoch = NAN, .objective = NAN, .validation_loss = NAN};
    const struct parallel_settings *asked = &setting->options.train.parallel;
    const bool ran = setting->median != NULL;
    const struct timing *run = ran ? setting->median : &no_run;
    json_t *row = json_object();

    set_identity(row, setting);
    set_figure(row, "seconds_per_epoch", run->seconds_per_epoch);
    set_figure(row, "spread", setting->spread);
    set_figure(row, "examples_per_second", setting->examples_per_second);
    set_figure(row, "speedup", setting->speedup);
    set_figure(row, "efficiency", setting->efficiency);
    set_figure(row, "objective", run->objective);
    set_figure(row, "validation_loss", run->validation_loss);
    set_figure(row, "epochs", ran ? (double)run->epochs : NAN);
    set_figure(row, "epochs_to_target", setting->epochs_to_target);
    set_figure(row, "seconds_to_target", setting->seconds_to_target);

    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        char key[32];

        snprintf(key, sizeof key, "%s_share", phase_names[phase]);
        set_figure(row, key, ran && !asked->simulate ? run->shares[phase] : NAN);
    }
    set_figure(row, "staleness", ran && is_asynchronous(asked->mode) ? run->staleness : NAN);
    set_figure(row, "bytes_per_epoch", run->bytes_per_epoch > 0 ? run->bytes_per_epoch : NAN);

    json_object_set_new(row, "oversubscribed", json_boolean(setting->oversubscribed));
    json_object_set_new(row, "simulated", json_boolean(asked->simulate));
    json_object_set_new(row, "status", json_text(outcome_name(&setting->outcome)));
    json_object_set_new(row, "curve", json_curve(run));
    return row;
}

json_t *json_settings(const struct sweep *sweep)
{
    json_t *rows = json_array();

    for (size_t i = 0; i < sweep->count; i++) {
        if (sweep->settings[i].listed) {
            json_array_append_new(rows, json_setting(&sweep->settings[i]));
        }
    }
    return rows;
}

static const char *note_on(const struct setting *setting)
{
    if (setting->outcome.status != DROVE_OK) {
        return outcome_name(&setting->outcome);
    }
    if (setting->options.train.parallel.simulate) {
        return "simulated";
    }
    return setting->oversubscribed ? "oversubscribed" : NULL;
}

/* Without what is the same in every row. */
static json_t *table_row_of(const struct sweep *sweep, const struct setting *setting)
{
    json_t *row = json_setting(setting);

    json_object_set_new(row, "setting", json_text(family_label(sweep, setting).text));
    json_object_set_new(row, "note", json_text(note_on(setting)));
    if (!sweep->by_validation) {
        json_object_del(row, "rows");
    }
    if (rank_count(setting->options.ranks) == 1) {
        json_object_del(row, "ranks");
        json_object_del(row, "communication_share");
    }
    return row;
}

static void print_best(const struct sweep *sweep)
{
    const struct setting *best = &sweep->settings[sweep->best];
    const struct parallel_settings *parallel = &best->options.train.parallel;

    printf("\ntarget: %s %.6g\n", sweep->by_validation ? "validation loss" : "objective",
           sweep->target);
    printf("best: --mode %s --threads %zu", parallel->mode->name, best->median->threads);
    for (size_t i = 0; i < COUNT_OF(swept); i++) {
        if (strcmp(swept[i].name, "batch") == 0) {
            printf(" --batch %zu", best->median->batch);
        } else if (given(best, swept[i].name) != NULL) {
            printf(" --%s %s", swept[i].name, given(best, swept[i].name));
        }
    }
    if (sweep->by_validation) {
        printf(" on %zu rows", best->median->rows);
    }

    if (isnan(best->epochs_to_target)) {
        puts(", which comes closest: no setting reaches the target");
    } else if (parallel->simulate) {
        printf(", which reaches the target in epoch %.0f\n", best->epochs_to_target);
    } else {
        printf(", which reaches the target in %.3g s\n", best->seconds_to_target);
    }
}

void print_sweep(const struct sweep *sweep)
{
    static const struct table_column columns[] = {
        {"setting", "setting", AS_TEXT},
        {"ranks", "ranks", AS_COUNT},
        {"threads", "threads", AS_COUNT},
        {"batch", "batch", AS_COUNT},
        {"rows", "rows", AS_COUNT},
        {"seconds_per_epoch", "s/epoch", AS_FIGURE},
        {"spread", "spread", AS_PERCENT},
        {"examples_per_second", "rows/s", AS_COUNT},
        {"speedup", "speed-up", AS_RATIO},
        {"efficiency", "effic.", AS_PERCENT},
        {"objective", "objective", AS_LOSS},
        {"validation_loss", "validation", AS_LOSS},
        {"epochs_to_target", "target: epoch", AS_COUNT},
        {"seconds_to_target", "s", AS_FIGURE},
        {"gradient_share", "grad.", AS_PERCENT},
        {"reduction_share", "reduce", AS_PERCENT},
        {"update_share", "update", AS_PERCENT},
        {"waiting_share", "wait", AS_PERCENT},
        {"communication_share", "comm.", AS_PERCENT},
        {"staleness", "stale", AS_RATIO},
        {"bytes_per_epoch", "bytes/epoch", AS_COUNT},
        {"note", "", AS_TEXT},
    };
    json_t *rows = json_array();

    for (size_t i = 0; i < sweep->count; i++) {
        if (sweep->settings[i].listed) {
            json_array_append_new(rows, table_row_of(sweep, &sweep->settings[i]));
        }
    }
    print_table(columns, COUNT_OF(columns), rows);
    json_decref(rows);
    print_best(sweep);
}

static json_t *json_machine(const struct topology *topology)
{
    const struct machine_summary *machine = &topology->summary;

    return json_pack("{so sI sI sI sI sI}", "cpu_model", json_text(machine->cpu_model), "packages",
                     (json_int_t)machine->packages, "numa_nodes", (json_int_t)machine->numa_nodes,
                     "cores", (json_int_t)machine->cores, "cpus", (json_int_t)machine->cpus,
                     "usable_cores", (json_int_t)drove_usable_cores());
}

bool print_sweep_json(const struct sweep *sweep, drove_error *error)
{
    const struct setting *best = &sweep->settings[sweep->best];
    struct topology topology = {0};

    if (!drove_topology_load(&topology, error)) {
        return false;
    }

    json_t *build = json_pack("{ss ss ss si}", "version", drove_version(), "compiler", __VERSION__,
                              "isa", best->median->isa, "openmp", _OPENMP);
    json_t *result = json_pack("{so so ss so sI so so}", "settings", json_settings(sweep), "best",
                               json_setting(best), "yardstick",
                               sweep->by_validation ? "validation_loss" : "objective", "target",
                               json_figure(sweep->target), "repeats", (json_int_t)sweep->repeats,
                               "topology", json_machine(&topology), "build", build);

    drove_topology_free(&topology);
    return print_json(result, error);
}
