#include "api/evaluate.h"
#include "api/handles.h"
#include "cli/command.h"
#include "cli/commands/model_operand.h"
#include "cli/commands/top_lists.h"
#include "cli/output/json.h"
#include "cli/output/judgement.h"
#include "cli/output/judgement_figure.h"
#include "cli/output/plot.h"

#include <math.h>
#include <string.h>

#define BASELINE "baseline_"

static const struct flag flags[] = {
    {"plot", "FILE", "draw the ROC, precision-recall and calibration curves, or the errors"},
    {"seen", "FILE", "measure a factorisation's lists, which leave out these users' items"},
    {"top", "N", "items in each of those lists (default: 10)"},
    {NULL, NULL, NULL},
};

static void print_figure(double figure, int width)
{
    if (isnan(figure)) {
        printf("%*s", width, "undefined");
    } else {
        printf("%*.6g", width, figure);
    }
}

static void print_metrics(const drove_report *report)
{
    printf("%-18s %12.0f\n", "rows", drove_report_number(report, "rows"));
    printf("%-18s %12s %15s\n", "", "model", "constant guess");
    for (size_t i = 0; drove_report_name(report, i) != NULL; i++) {
        const char *baseline = drove_report_name(report, i);

        if (strncmp(baseline, BASELINE, strlen(BASELINE)) == 0) {
            printf("%-18s", baseline + strlen(BASELINE));
            print_figure(drove_report_number(report, baseline + strlen(BASELINE)), 13);
            print_figure(drove_report_number(report, baseline), 16);
            putchar('\n');
        }
    }
}

static bool print_results(struct metrics *metrics, bool as_json, drove_error *error)
{
    const bool has_classes = metrics->predictor->schema.task == TASK_CLASSIFY;
    drove_report *report = NULL;
    bool done = drove_report_metrics(&report, metrics, error);

    if (done && as_json) {
        json_t *result = json_report(report);

        if (has_classes) {
            add_classes_to_json(result, metrics);
        }
        done = print_json(result, error);
    } else if (done) {
        print_metrics(report);
        if (has_classes) {
            print_classes(metrics);
        }
    }
    drove_report_destroy(report);
    return done;
}

static bool check_plot(const struct arguments *arguments, const drove_model *model,
                       drove_error *error)
{
    if (model->predictor.schema.task == TASK_NONE) {
        return FAIL(error, DROVE_BAD_OPTION, "--plot: a model without targets has no curves");
    }
    return check_outputs(arguments, (const char *const[]){"plot", NULL}, error) &&
           probe_plot(flag_text(arguments, "plot"), error);
}

static bool judge(const struct arguments *arguments, const drove_model *model, drove_error *error)
{
    const char *plot = flag_text(arguments, "plot");
    struct metrics metrics = {0};
    bool done = (plot == NULL || check_plot(arguments, model, error)) &&
                drove_metrics_start(&metrics, &model->predictor, error);

    metrics.ranks_errors = plot != NULL;
    done = done &&
           drove_measure_file(&metrics, model, arguments->operands[1], arguments->options, error) &&
           print_results(&metrics, arguments->json, error) &&
           (plot == NULL || draw_judgement(&metrics, plot, error));
    drove_metrics_free(&metrics);
    return done;
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    drove_model *model = NULL;
    const bool done = load_model_operand(&model, arguments, error) &&
                      (asks_for_lists(model, arguments) ? evaluate_lists(model, arguments, error)
                                                        : judge(arguments, model, error));

    drove_model_destroy(model);
    return done;
}

const struct command eval_command = {
    .name = "eval",
    .operands = {"MODEL", "DATA"},
    .summary = "measure a model on labelled data, beside a constant guess",
    .example = "drove eval model.drove test.csv\n"
               "drove eval model.drove test.csv --plot curves.png\n"
               "drove eval model.drove test.txt --seen train.txt --top 10",
    .description =
        "Prints the mean loss and the metrics that fit the model: accuracy, AUC, average "
        "precision and calibration, with each class's precision, recall and F1 and the "
        "confusion matrix; RMSE, R2 and MAE; or the variance explained. Beside each is "
        "what the best constant guess would get on the same rows. Text of any size is "
        "read in bounded memory. With --seen or --top, it prints the precision, recall and NDCG of "
        "a factorisation's lists, beside those of the most popular items.",
    .use = IN_EVAL,
    .flags = flags,
    .run = run,
};
