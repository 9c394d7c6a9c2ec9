#include "cli/commands/scale.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/sizes.h"
#include "cli/commands/studies.h"
#include "cli/launch.h"
#include "cli/output/json.h"
#include "cli/output/plot.h"
#include "cli/output/print.h"
#include "cli/output/table.h"

#include <string.h>

#define DEFAULT_REPEATS 3
#define MAX_ROW_COUNTS 64
#define PREDICTED_CORES 64

static const struct flag flags[] = {
    {"critical-path", NULL, "predict train's speed-up on more cores than are here"},
    {"machine", "FILE.xml", "with it, add the traffic on this server (from lstopo)"},
    {"csv", "FILE", "write the table here too, with every column"},
    {"plot", "FILE", "draw speed-up, loss and time spent: .png, .svg or .pdf"},
    {"repeats", "N", "timed runs of each setting, after a warm-up (default: 3)"},
    {"rows", "N,N", "train on so many rows; a list compares validation loss"},
    {"weak", NULL, "give each thread the same work: rows and sync's batch grow with the threads"},
    {NULL, NULL, NULL},
};

static bool read_row_counts(const char *list, size_t *counts, size_t *count, drove_error *error)
{
    const struct value_spec spec = {.kind = VALUE_COUNT, .bounds = {.least = 1, .most = MAX_ROWS}};
    char *copy = drove_copy_text(list, strlen(list), error);
    bool read = copy != NULL;

    for (char *rest = copy; read && rest != NULL;) {
        read = (*count < MAX_ROW_COUNTS ||
                FAIL(error, DROVE_BAD_OPTION, "--rows takes at most %d values", MAX_ROW_COUNTS)) &&
               drove_parse_value("rows", &spec, strsep(&rest, ","), &counts[(*count)++], error);
    }
    free(copy);
    return read;
}

static bool check_files(const struct arguments *arguments, drove_error *error)
{
    const char *csv = flag_text(arguments, "csv");
    const char *plot = flag_text(arguments, "plot");

    if (csv != NULL && strcmp(csv, "-") == 0 && arguments->json) {
        return FAIL(error, DROVE_BAD_OPTION, "standard output can take --json or --csv, not both");
    }
    return check_outputs(arguments, (const char *const[]){"csv", "plot", NULL}, error) &&
           drove_ranks_agree(launch_ranks(),
                             plot == NULL || !launch_leads() || probe_plot(plot, error), error);
}

/* Takes over the rows. */
static bool save_csv(json_t *rows, const char *path, drove_error *error)
{
    struct output output = {0};
    const bool opened = drove_output_open(&output, path, error);

    if (opened) {
        write_csv(output.file, rows);
    }
    json_decref(rows);
    return opened && drove_output_commit(&output, error);
}

static bool prints_table(const struct arguments *arguments)
{
    const char *csv = flag_text(arguments, "csv");

    return !arguments->json && (csv == NULL || strcmp(csv, "-") != 0);
}

static void explain_failures(const struct sweep *sweep)
{
    const char *last = "";

    for (size_t i = 0; i < sweep->count; i++) {
        const struct setting *setting = &sweep->settings[i];

        if (setting->outcome.status != DROVE_OK && strcmp(setting->outcome.message, last) != 0) {
            last = setting->outcome.message;
            print_warning("%s at --threads %zu: %s", family_label(sweep, setting).text,
                          setting->options.train.parallel.threads, last);
        }
    }
}

/* The files come last, so that a failure to write one does not lose the results. */
static bool report(const struct arguments *arguments, const struct sweep *sweep, drove_error *error)
{
    const char *csv = flag_text(arguments, "csv");
    const char *plot = flag_text(arguments, "plot");

    explain_failures(sweep);
    if (prints_table(arguments)) {
        print_sweep(sweep);
    }
    return (!arguments->json || print_sweep_json(sweep, error)) &&
           (csv == NULL || save_csv(json_settings(sweep), csv, error)) &&
           (plot == NULL || draw_sweep(sweep, plot, error));
}

static bool run_timed(const struct arguments *arguments, const struct sweep_request *request,
                      struct sweep *sweep, drove_error *error)
{
    const bool ran = drove_sweep_run(request, sweep, error);

    clear_status();
    return ran && (!launch_leads() || report(arguments, sweep, error));
}

static bool run_paths(const struct arguments *arguments, const struct sweep_request *request,
                      const struct topology *server, struct sweep *sweep, drove_error *error)
{
    const char *csv = flag_text(arguments, "csv");
    const struct path_request subject = {arguments->operands[0],
                                         server->allowed != NULL ? server : NULL};
    struct setting_paths *paths = drove_allocate(sweep->count, sizeof *paths, error);
    bool done = paths != NULL && drove_measure_paths(request, &subject, sweep, paths, error);

    clear_status();
    if (done) {
        json_t *rows = json_paths(sweep, paths, subject.server != NULL);

        explain_failures(sweep);
        if (prints_table(arguments)) {
            print_paths(rows);
        }
        done = (!arguments->json || print_json(json_pack("{sO}", "settings", rows), error)) &&
               (csv == NULL || save_csv(json_incref(rows), csv, error));
        json_decref(rows);
    }
    free(paths);
    return done;
}

/* --machine implies --critical-path. */
static bool prepare_paths(const struct arguments *arguments, struct sweep_request *request,
                          struct topology *server, drove_error *error)
{
    static const char *const timed_only[] = {"plot", "rows", "weak", "simulate"};
    const char *machine = flag_text(arguments, "machine");

    if (machine == NULL && flag_text(arguments, "critical-path") == NULL) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(timed_only); i++) {
        if (given_text(arguments, timed_only[i]) != NULL) {
            return FAIL(error, DROVE_BAD_OPTION, "--critical-path does not take --%s",
                        timed_only[i]);
        }
    }
    if (rank_count(launch_ranks()) > 1 || strcmp(arguments->operands[0], "-") == 0) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "--critical-path needs one process, and a file that it can read again");
    }
    if (machine != NULL && !drove_topology_read(server, machine, error)) {
        return false;
    }
    request->predicted_cores = machine != NULL ? server->summary.cores : PREDICTED_CORES;
    return true;
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    const char *rows = flag_text(arguments, "rows");
    size_t row_counts[MAX_ROW_COUNTS];
    struct subject subject = {0};
    struct sweep sweep = {0};
    struct topology server = {0};
    struct sweep_request request = {
        .options = arguments->options,
        .job = &subject.inputs.job,
        .grid = grid_of_lists(arguments, 1),
        .row_counts = row_counts,
        .weak = flag_text(arguments, "weak") != NULL,
        .repeats = DEFAULT_REPEATS,
        .tell = tell_runs,
    };
    const bool done =
        prepare_paths(arguments, &request, &server, error) &&
        flag_count(arguments, "repeats", 1, MAX_REPEATS, &request.repeats, error) &&
        (rows == NULL || read_row_counts(rows, row_counts, &request.row_count_count, error)) &&
        drove_ranks_agree(launch_ranks(), drove_sweep_plan(&request, &sweep, error), error) &&
        check_files(arguments, error) && load_subject(&subject, arguments, error) &&
        (request.predicted_cores > 0 ? run_paths(arguments, &request, &server, &sweep, error)
                                     : run_timed(arguments, &request, &sweep, error));

    drove_topology_free(&server);
    drove_sweep_free(&sweep);
    free_subject(&subject);
    return done;
}

const struct command scale_command = {
    .name = "scale",
    .operands = {"DATA"},
    .summary = "find the fastest mode, batch and thread count, and say why",
    .example =
        "drove scale train.svm --plot scaling.png\n"
        "drove scale train.svm --threads 1,2,4 --mode sync,hogwild --batch 32,256 --csv study.csv\n"
        "drove scale train.svm --critical-path --threads 2,16,64",
    .description = "Times every combination of the options that are given as lists. With no lists "
                   "it compares both of sync's reductions, and Hogwild! with and without hot "
                   "copies, from one thread to all. --target-loss is timed and stops no run; by "
                   "default it is within 1% of the best serial run.",
    .use = IN_SCALE,
    .flags = flags,
    .spans_ranks = true,
    .run = run,
};
