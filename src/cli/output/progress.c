#include "cli/output/progress.h"

#include "base/clock.h"
#include "base/sizes.h"
#include "cli/output/print.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A run of more epochs than this gets some twenty lines, and at least one a second. */
#define EPOCHS_ALL_SHOWN 50
#define LINES_OF_LONG_RUN 20

#define BAR_SECONDS 0.05
#define LONGEST_BAR 40
#define BESIDE_BAR 44

/* Returned by value, so that one call can print several. */
struct phrase {
    char text[96];
};

static double number(const drove_report *report, const char *name)
{
    return drove_report_number(report, name);
}

static struct phrase counted(double count, const char *one, const char *several)
{
    struct phrase phrase;

    snprintf(phrase.text, sizeof phrase.text, "%.0f %s", count, count == 1 ? one : several);
    return phrase;
}

static struct phrase abbreviated(double count)
{
    const bool millions = count >= 1e6;
    struct phrase phrase;

    if (count < 1e4) {
        snprintf(phrase.text, sizeof phrase.text, "%.0f", count);
    } else {
        snprintf(phrase.text, sizeof phrase.text, "%.*f%s", millions ? 2 : 1,
                 count / (millions ? 1e6 : 1e3), millions ? "M" : "k");
    }
    return phrase;
}

static struct phrase time_left(double seconds)
{
    struct phrase phrase = {""};

    if (seconds < 100) {
        snprintf(phrase.text, sizeof phrase.text, "%.0f s left", ceil(seconds));
    } else if (seconds < 6000) {
        snprintf(phrase.text, sizeof phrase.text, "%.0f min left", seconds / 60);
    } else if (isfinite(seconds)) {
        snprintf(phrase.text, sizeof phrase.text, "%.1f h left", seconds / 3600);
    }
    return phrase;
}

static struct phrase validation(const drove_report *report)
{
    const double loss = number(report, "validation_loss");
    const double accuracy = number(report, "validation_accuracy");
    const double rmse = number(report, "validation_rmse");
    struct phrase phrase = {""};

    if (!isnan(accuracy)) {
        snprintf(phrase.text, sizeof phrase.text, "  validation %#.5g, %.2f%% right", loss,
                 100 * accuracy);
    } else if (!isnan(rmse)) {
        snprintf(phrase.text, sizeof phrase.text, "  validation RMSE %#.5g", rmse);
    } else if (!isnan(loss)) {
        snprintf(phrase.text, sizeof phrase.text, "  validation %#.5g", loss);
    }
    return phrase;
}

static void show_input(const drove_report *report)
{
    const double classes = number(report, "classes");

    print_note("read %s, %s%s%s in %.2f s", counted(number(report, "rows"), "row", "rows").text,
               counted(number(report, "features"), "feature", "features").text,
               isnan(classes) ? "" : ", ",
               isnan(classes) ? "" : counted(classes, "class", "classes").text,
               number(report, "load_seconds"));
}

static struct phrase shape(const drove_report *report)
{
    const char *hidden = drove_report_text(report, "hidden");
    const char *loss = drove_report_text(report, "loss_function");
    struct phrase phrase = {""};

    if (hidden != NULL) {
        snprintf(phrase.text, sizeof phrase.text, ", hidden %s", hidden);
    } else if (number(report, "rank") > 0) {
        snprintf(phrase.text, sizeof phrase.text, ", rank %.0f", number(report, "rank"));
    }

    const size_t used = strlen(phrase.text);

    if (number(report, "quantile") > 0) {
        snprintf(phrase.text + used, sizeof phrase.text - used, ", quantile %g",
                 number(report, "quantile"));
    } else if (loss != NULL) {
        snprintf(phrase.text + used, sizeof phrase.text - used, ", loss %s", loss);
    }
    return phrase;
}

static bool is_pass(const drove_report *report)
{
    return number(report, "pass") > 0;
}

static struct phrase team(const drove_report *report)
{
    const double ranks = number(report, "ranks");
    struct phrase phrase;

    snprintf(phrase.text, sizeof phrase.text, "%.24s%s%.24s, with %s kernels",
             ranks > 1 ? counted(ranks, "rank", "ranks").text : "", ranks > 1 ? " of " : "",
             counted(number(report, "threads"), "thread", "threads").text,
             drove_report_text(report, "isa"));
    return phrase;
}

static void show_choices(const drove_report *report)
{
    if (is_pass(report)) {
        print_note("model %s%s, l2 %.3g; to the tolerance %g", drove_report_text(report, "model"),
                   shape(report).text, number(report, "l2"), number(report, "tolerance"));
        print_note("full-batch passes on %s", team(report).text);
        return;
    }
    print_note("model %s%s, l2 %.3g; %s from rate %.3g, schedule %s, batch %.0f",
               drove_report_text(report, "model"), shape(report).text, number(report, "l2"),
               drove_report_text(report, "optimizer"), number(report, "lr"),
               drove_report_text(report, "schedule"), number(report, "batch"));
    print_note("%s mode on %s, in %s", drove_report_text(report, "mode"), team(report).text,
               drove_report_text(report, "precision"));
}

static bool deserves_line(const struct display *display, const drove_report *report, double now)
{
    const double epoch = number(report, "epoch");
    const double epochs = number(report, "epochs");

    /* Nobody knows how many passes there will be, so their lines grow rarer. */
    if (is_pass(report)) {
        return fmod(log2(number(report, "pass")), 1) == 0 || number(report, "fraction") == 1 ||
               now - display->line_printed >= 1;
    }
    return epochs <= EPOCHS_ALL_SHOWN || epoch == 1 || epoch == epochs ||
           fmod(epoch, ceil(epochs / LINES_OF_LONG_RUN)) == 0 || now - display->line_printed >= 1;
}

static void show_pass(const drove_report *report)
{
    struct phrase gap = {""};

    if (isfinite(number(report, "gap"))) {
        snprintf(gap.text, sizeof gap.text, "  gap %.2g", number(report, "gap"));
    }
    print_note("pass %3.0f  objective %#-10.7g%s%s", number(report, "pass"),
               number(report, "objective"), validation(report).text, gap.text);
}

static void show_epoch(const drove_report *report)
{
    const double epochs = number(report, "epochs");

    print_note("epoch %*.0f/%.0f  loss %#-8.5g%s  %s examples/s", (int)log10(epochs) + 1,
               number(report, "epoch"), epochs, number(report, "loss"), validation(report).text,
               abbreviated(number(report, "examples_per_second")).text);
}

static struct phrase position(const drove_report *report)
{
    struct phrase phrase;

    if (is_pass(report)) {
        snprintf(phrase.text, sizeof phrase.text, "pass %.0f", number(report, "pass"));
    } else {
        snprintf(phrase.text, sizeof phrase.text, "epoch %.0f/%.0f", number(report, "epoch"),
                 number(report, "epochs"));
    }
    return phrase;
}

static void show_bar(const struct display *display, const drove_report *report, double now)
{
    const double fraction = fmin(number(report, "fraction"), 1);
    const double pace = (fraction - display->first_fraction) / (now - display->started);
    const size_t length = clamp(status_width(), BESIDE_BAR, BESIDE_BAR + LONGEST_BAR) - BESIDE_BAR;
    char bar[LONGEST_BAR + 1] = "";

    memset(bar, '.', length);
    memset(bar, '#', (size_t)(fraction * (double)length));
    print_status("%s  [%s] %3.0f%%  %s", position(report).text, bar, floor(100 * fraction),
                 time_left((1 - fraction) / pace).text);
}

void show_progress(struct display *display, const drove_report *report)
{
    const double now = seconds_now();

    if (number(report, "epoch") == 0) {
        show_input(report);
        return;
    }
    if (!display->introduced) {
        show_choices(report);
        *display = (struct display){.introduced = true,
                                    .started = now,
                                    .first_fraction = number(report, "fraction"),
                                    .line_printed = now};
    }

    if (number(report, "epoch_ended") == 1 && deserves_line(display, report, now)) {
        (is_pass(report) ? show_pass : show_epoch)(report);
        display->line_printed = now;
        display->bar_drawn = 0;
    }
    if (now - display->bar_drawn >= BAR_SECONDS) {
        show_bar(display, report, now);
        display->bar_drawn = now;
    }
}

static struct phrase work_done(const drove_report *report)
{
    const struct phrase epochs = counted(number(report, "epochs"), "epoch", "epochs");
    const struct phrase passes = counted(number(report, "passes"), "pass", "passes");
    struct phrase both;

    if (isnan(number(report, "tolerance"))) {
        return epochs;
    }
    snprintf(both.text, sizeof both.text, "%.40s and %.40s", epochs.text, passes.text);
    return number(report, "epochs") > 0 ? both : passes;
}

static struct phrase ending(const drove_report *report)
{
    const char *cause = drove_report_text(report, "stopped_by");
    const double gap = number(report, "gap");
    struct phrase phrase = {""};

    if (strcmp(cause, "tolerance") == 0 && !isnan(gap)) {
        snprintf(phrase.text, sizeof phrase.text, ", to within %g%% of the optimum",
                 100 * number(report, "tolerance"));
    } else if (strcmp(cause, "tolerance") == 0) {
        snprintf(phrase.text, sizeof phrase.text, ", until it had settled");
    } else if (strcmp(cause, "passes") == 0 || strcmp(cause, "rounding") == 0) {
        snprintf(phrase.text, sizeof phrase.text, ", and stopped short of the tolerance");
    } else if (strcmp(cause, "epochs") != 0) {
        snprintf(phrase.text, sizeof phrase.text, ", stopped by --%s",
                 strcmp(cause, "callback") == 0 ? "control" : cause);
    }
    return phrase;
}

void show_result(const drove_report *report)
{
    static const char *const figures[] = {"objective",       "gap",
                                          "validation_loss", "validation_accuracy",
                                          "validation_rmse", "best_epoch"};

    printf("trained %s for %s in %.2f s%s\n", drove_report_text(report, "model"),
           work_done(report).text, number(report, "train_seconds"), ending(report).text);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (!isnan(number(report, figures[i]))) {
            printf("%s %.7g\n", figures[i], number(report, figures[i]));
        }
    }
}
