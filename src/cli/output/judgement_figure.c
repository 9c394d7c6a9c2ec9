#include "cli/output/judgement_figure.h"

#include "cli/output/judgement.h"
#include "cli/output/plot.h"

#include <math.h>

/* A curve has a point wherever it has come this much further, as a share of its length. */
#define CURVE_STEPS 400

/* The largest errors would squeeze the rest of their curve against the axis. */
#define SHOWN_ERRORS 0.99

#define MAX_PANELS 3

struct curve {
    struct point points[CURVE_STEPS + 3];
    struct point guide[2];
    struct series series[2];
};

struct figure {
    struct curve curves[MAX_PANELS];
    struct panel panels[MAX_PANELS];
    size_t count;
    struct shown_classes shown;
    const char *bar_names[MAX_SHOWN_CLASSES];
};

/* Adds a panel with an empty curve. */
static struct curve *add_panel(struct figure *figure, const char *title, const char *x_label,
                               const char *y_label)
{
    struct curve *curve = &figure->curves[figure->count];

    curve->series[0] = (struct series){.name = "model", .points = curve->points};
    figure->panels[figure->count++] = (struct panel){.title = title,
                                                     .x_label = x_label,
                                                     .y_label = y_label,
                                                     .from_zero = true,
                                                     .series_count = 1,
                                                     .series = curve->series};
    return curve;
}

/* To the last panel: a straight line from x = 0 to 1. */
static void add_guide(struct figure *figure, const char *name, double first_y, double last_y)
{
    struct curve *curve = &figure->curves[figure->count - 1];

    curve->guide[0] = (struct point){0, first_y};
    curve->guide[1] = (struct point){1, last_y};
    curve->series[1] =
        (struct series){.name = name, .stroke = STROKE_GUIDE, .count = 2, .points = curve->guide};
    figure->panels[figure->count - 1].series_count = 2;
}

static void add_point(struct curve *curve, double x, double y)
{
    curve->points[curve->series[0].count++] = (struct point){x, y};
}

/* Whether a curve that has come this share of its way is due another point. */
static bool is_due(const struct curve *curve, double progress)
{
    return fmin(progress, 1) * CURVE_STEPS >= (double)curve->series[0].count;
}

/* Lowers the threshold past one bin of scores after another. */
static void add_threshold_curves(struct figure *figure, const struct ranking *ranking)
{
    struct curve *roc = add_panel(figure, "ROC", "false positive rate", "true positive rate");

    add_guide(figure, "constant guess", 0, 1);

    struct curve *precision = add_panel(figure, "precision and recall", "recall", "precision");
    const double prevalence = ranking->positives / (ranking->positives + ranking->negatives);
    double positives = 0;
    double negatives = 0;

    add_guide(figure, "constant guess", prevalence, prevalence);
    add_point(roc, 0, 0);
    for (size_t i = ranking->bin_count; i-- > 0;) {
        positives += ranking->slots[i].positives;
        negatives += ranking->slots[i].negatives;

        const double recall = positives / ranking->positives;
        const double false_rate = negatives / ranking->negatives;

        if (i == 0 || is_due(roc, (recall + false_rate) / 2)) {
            add_point(roc, false_rate, recall);
            add_point(precision, recall, positives / (positives + negatives));
        }
    }
}

static void add_recalls(struct figure *figure, const struct metrics *metrics)
{
    struct curve *bars = add_panel(figure, "recall by class", "percent of its rows", NULL);

    choose_shown_classes(&figure->shown, metrics);
    for (size_t i = 0; i < figure->shown.count; i++) {
        const struct class_tally tally = metrics->confusion.tallies[figure->shown.classes[i]];

        figure->bar_names[i] = figure->shown.labels[i];
        add_point(bars, 100 * drove_class_figures(tally).recall, 0);
    }
    figure->panels[figure->count - 1].bar_names = figure->bar_names;
}

static void add_calibration(struct figure *figure, const struct calibration *calibration)
{
    struct curve *curve =
        add_panel(figure, "calibration", "predicted probability", "share that came true");

    curve->series[0].stroke = STROKE_MARKED;
    add_guide(figure, "ideal", 0, 1);
    for (size_t i = 0; i < CALIBRATION_BINS; i++) {
        const struct calibration_bin *bin = &calibration->bins[i];

        if (bin->weight > 0) {
            add_point(curve, bin->promised / bin->weight, bin->came_true / bin->weight);
        }
    }
}

static void add_errors(struct figure *figure, const struct ranking *errors)
{
    struct curve *curve = add_panel(figure, "errors", "absolute error", "share of rows within it");
    double share = 0;

    for (size_t i = 0; i < errors->bin_count && share < SHOWN_ERRORS; i++) {
        share += errors->slots[i].positives / errors->positives;
        if (is_due(curve, share)) {
            add_point(curve, drove_ranking_score(errors, i), share);
        }
    }
}

bool draw_judgement(const struct metrics *metrics, const char *path, drove_error *error)
{
    struct figure figure = {0};

    if (metrics->confusion.classes == 0) {
        add_errors(&figure, &metrics->errors);
    } else if (metrics->confusion.classes == 2) {
        add_threshold_curves(&figure, &metrics->ranking);
    } else {
        add_recalls(&figure, metrics);
    }
    if (!isnan(drove_calibration_error(&metrics->calibration))) {
        add_calibration(&figure, &metrics->calibration);
    }
    return draw_plot(path, figure.panels, figure.count, error);
}
