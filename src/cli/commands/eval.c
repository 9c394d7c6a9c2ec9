#include "cli/command.h"
#include "cli/commands/model_operand.h"
#include "cli/output/json.h"

#include <math.h>
#include <string.h>

#define BASELINE "baseline_"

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

static bool run(const struct arguments *arguments, drove_error *error)
{
    drove_model *model = NULL;
    drove_report *report = NULL;
    bool done = load_model_operand(&model, arguments, error) &&
                drove_model_evaluate_file(&report, model, arguments->operands[1],
                                          arguments->options, error) == DROVE_OK;

    if (done && arguments->json) {
        done = print_json(json_report(report), error);
    } else if (done) {
        print_metrics(report);
    }
    drove_report_destroy(report);
    drove_model_destroy(model);
    return done;
}

const struct command eval_command = {
    .name = "eval",
    .operands = {"MODEL", "DATA"},
    .summary = "measure a model on labelled data, beside a constant guess",
    .example = "drove eval model.drove test.csv",
    .description = "Prints the mean loss and, as they fit the model, accuracy, AUC, RMSE, R2 and "
                   "the variance explained. Beside each is what the best constant guess would get "
                   "on the same rows. Text of any size is read in bounded memory.",
    .use = IN_EVAL,
    .run = run,
};
