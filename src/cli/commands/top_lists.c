#include "cli/commands/top_lists.h"

#include "api/handles.h"
#include "cli/output/json.h"
#include "cli/output/print.h"
#include "recommend/catalogue.h"

#define DEFAULT_TOP 10

bool list_length(const struct arguments *arguments, const drove_model *model, size_t *top,
                 drove_error *error)
{
    *top = DEFAULT_TOP;
    return flag_count(arguments, "top", 1, MAX_WIDTH, top, error) &&
           drove_require_items(&model->predictor, error);
}

bool read_pairs(drove_data **data, const char *path, bool has_counts,
                const struct arguments *arguments, drove_error *error)
{
    struct drove_options options = *arguments->options;

    options.read.ratings = true;
    options.read.task = TASK_NONE;
    options.read.only_pairs = !has_counts;
    return path == NULL || drove_data_read(data, path, NULL, &options, error) == DROVE_OK;
}

bool asks_for_lists(const drove_model *model, const struct arguments *arguments)
{
    return is_implicit_feedback(&model->predictor.schema) || flag_text(arguments, "seen") != NULL ||
           flag_text(arguments, "top") != NULL;
}

static void print_list_metrics(const drove_report *report)
{
    static const char *const metrics[] = {"precision", "recall", "ndcg"};
    char name[64];

    printf("%-18s %12.0f\n", "users", drove_report_number(report, "users"));
    printf("%-18s %12s %15s\n", "", "model", "popularity");
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        snprintf(name, sizeof name, "%s at %.0f", metrics[i], drove_report_number(report, "top"));
        printf("%-18s", name);
        snprintf(name, sizeof name, "%s_at_n", metrics[i]);
        printf(" %12.6g", drove_report_number(report, name));
        snprintf(name, sizeof name, "baseline_%s_at_n", metrics[i]);
        printf(" %15.6g\n", drove_report_number(report, name));
    }
}

bool evaluate_lists(const drove_model *model, const struct arguments *arguments, drove_error *error)
{
    drove_data *seen = NULL;
    drove_data *data = NULL;
    drove_report *report = NULL;
    size_t top = 0;

    if (flag_text(arguments, "plot") != NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "--plot: lists of items have no curves");
    }

    bool done = list_length(arguments, model, &top, error) &&
                read_pairs(&seen, flag_text(arguments, "seen"), false, arguments, error) &&
                read_pairs(&data, arguments->operands[1],
                           is_implicit_feedback(&model->predictor.schema), arguments, error) &&
                drove_model_evaluate_top(&report, model, data, seen, arguments->options, top,
                                         error) == DROVE_OK;

    if (done && seen == NULL) {
        print_note("the lists hold items that users had in training; --seen FILE leaves those out");
    }
    if (done && arguments->json) {
        done = print_json(json_report(report), error);
    } else if (done) {
        print_list_metrics(report);
    }
    drove_report_destroy(report);
    drove_data_destroy(data);
    drove_data_destroy(seen);
    return done;
}
