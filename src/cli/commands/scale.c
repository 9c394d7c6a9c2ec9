#include "cli/commands/scale.h"

#include "base/memory.h"
#include "base/output.h"
#include "cli/commands/studies.h"
#include "cli/launch.h"
#include "cli/output/plot.h"
#include "cli/output/print.h"
#include "cli/output/table.h"

#include <string.h>

#define DEFAULT_REPEATS 3
#define MAX_ROW_COUNTS 64

static const struct flag flags[] = {
    {"csv", "FILE", "write the table here too, with every column"},
    {"plot", "FILE", "draw speed-up, loss against time and where the time goes (.png, .svg, .pdf)"},
    {"repeats", "N", "timed runs of each setting, after a warm-up (default: 3)"},
    {"rows", "N,N", "train on this many rows; with several, compare validation loss"},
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

static bool save_csv(const struct sweep *sweep, const char *path, drove_error *error)
{
    struct output output = {0};

    if (!drove_output_open(&output, path, error)) {
        return false;
    }

    json_t *rows = json_settings(sweep);

    write_csv(output.file, rows);
    json_decref(rows);
    return drove_output_commit(&output, error);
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
    if (!arguments->json && (csv == NULL || strcmp(csv, "-") != 0)) {
        print_sweep(sweep);
    }
    return (!arguments->json || print_sweep_json(sweep, error)) &&
           (csv == NULL || save_csv(sweep, csv, error)) &&
           (plot == NULL || draw_sweep(sweep, plot, error));
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    const char *rows = flag_text(arguments, "rows");
    size_t row_counts[MAX_ROW_COUNTS];
    struct subject subject = {0};
    struct sweep sweep = {0};
    struct sweep_request request = {
        .options = arguments->options,
        .job = &subject.inputs.job,
        .grid = grid_of_lists(arguments, 1),
        .row_counts = row_counts,
        .weak = flag_text(arguments, "weak") != NULL,
        .repeats = DEFAULT_REPEATS,
        .tell = tell_runs,
    };
    bool done =
        flag_count(arguments, "repeats", 1, MAX_REPEATS, &request.repeats, error) &&
        (rows == NULL || read_row_counts(rows, row_counts, &request.row_count_count, error)) &&
        drove_ranks_agree(launch_ranks(), drove_sweep_plan(&request, &sweep, error), error) &&
        check_files(arguments, error) && load_subject(&subject, arguments, error) &&
        drove_sweep_run(&request, &sweep, error);

    clear_status();
    done = done && (!launch_leads() || report(arguments, &sweep, error));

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
        "drove scale train.svm --threads 1,16,256 --mode hogwild,local --simulate",
    .description = "Times every combination of the options that are given as lists. With no lists "
                   "it compares both of sync's reductions, and Hogwild! with and without hot "
                   "copies, from one thread to all. --target-loss is timed and stops no run; by "
                   "default it is within 1% of the best serial run.",
    .use = IN_SCALE,
    .flags = flags,
    .spans_ranks = true,
    .run = run,
};
