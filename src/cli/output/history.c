#include "cli/output/history.h"

#include "base/sizes.h"
#include "cli/output/print.h"

#include <math.h>

static bool write_record(struct run_log *log, const drove_report *report)
{
    static const char *const keys[] = {
        "seconds",
        "rate",
        "momentum",
        "loss",
        "objective",
        "gradient_norm",
        "validation_loss",
        "validation_accuracy",
        "validation_rmse",
        "examples_per_second",
        "pass",
        "gap",
    };

    if (log->file == NULL) {
        log->file = fopen(log->path, log->appends ? "ae" : "we");
    }
    if (log->file == NULL) {
        return false;
    }

    fprintf(log->file, "{\"epoch\": %.0f", drove_report_number(report, "epoch"));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (isfinite(drove_report_number(report, keys[i]))) {
            fprintf(log->file, ", \"%s\": %.9g", keys[i], drove_report_number(report, keys[i]));
        }
    }
    fputs("}\n", log->file);
    return fflush(log->file) == 0;
}

void log_epoch(struct run_log *log, const drove_report *report)
{
    if (log->path != NULL && log->failure.status == DROVE_OK && !write_record(log, report)) {
        drove_fail_system(&log->failure, log->path, "write");
        print_warning("%s; training goes on without the log", log->failure.message);
    }
}

bool close_log(struct run_log *log, drove_error *error)
{
    if (log->file != NULL && fclose(log->file) != 0 && log->failure.status == DROVE_OK) {
        drove_fail_system(&log->failure, log->path, "write");
    }
    log->file = NULL;
    *error = log->failure;
    return log->failure.status == DROVE_OK;
}

/* The last point is always the latest epoch's, and stays only if that epoch's turn has come. */
void extend_curves(struct curves *curves, const drove_report *report)
{
    static const char *const keys[] = {
        [CURVE_LOSS] = "loss",
        [CURVE_VALIDATION_LOSS] = "validation_loss",
        [CURVE_ACCURACY] = "validation_accuracy",
        [CURVE_RMSE] = "validation_rmse",
    };

    if (divide_up(curves->epochs, (size_t)1 << curves->halvings) == MAX_CURVE_POINTS) {
        for (size_t curve = 0; curve < CURVE_COUNT; curve++) {
            for (size_t i = 0; i < MAX_CURVE_POINTS / 2; i++) {
                curves->points[curve][i] = curves->points[curve][2 * i];
            }
        }
        curves->halvings++;
    }

    const size_t place = divide_up(curves->epochs++, (size_t)1 << curves->halvings);

    for (size_t curve = 0; curve < CURVE_COUNT; curve++) {
        curves->points[curve][place] = (struct point){drove_report_number(report, "seconds"),
                                                      drove_report_number(report, keys[curve])};
    }
    curves->count = place + 1;
}

static bool was_measured(const struct curves *curves, enum curve curve)
{
    return curves->count > 0 && !isnan(curves->points[curve][0].y);
}

static bool spans_decades(const struct curves *curves)
{
    const struct point *loss = curves->points[CURVE_LOSS];

    return curves->count > 0 && loss[curves->count - 1].y > 0 &&
           loss[0].y > 30 * loss[curves->count - 1].y;
}

bool draw_curves(const struct curves *curves, const char *title, const char *path,
                 drove_error *error)
{
    const enum stroke stroke = curves->count <= 40 ? STROKE_MARKED : STROKE_LINE;
    const enum curve score = was_measured(curves, CURVE_RMSE) ? CURVE_RMSE : CURVE_ACCURACY;
    const struct series series[] = {
        {"training", stroke, 0, curves->count, curves->points[CURVE_LOSS]},
        {"validation", stroke, 1, curves->count, curves->points[CURVE_VALIDATION_LOSS]},
        {"validation", stroke, 1, curves->count, curves->points[score]},
    };
    const struct panel panels[] = {
        {
            .title = title,
            .x_label = "seconds of training",
            .y_label = "loss",
            .log_y = spans_decades(curves),
            .series = series,
            .series_count = was_measured(curves, CURVE_VALIDATION_LOSS) ? 2 : 1,
        },
        {
            .title = title,
            .x_label = "seconds of training",
            .y_label = score == CURVE_RMSE ? "RMSE" : "accuracy",
            .series = &series[2],
            .series_count = 1,
        },
    };

    return draw_plot(path, panels, was_measured(curves, score) ? 2 : 1, error);
}
