/* A scaling study as a figure. A family is the settings that differ only in threads, and has one
 * colour throughout. */
#include "base/memory.h"
#include "base/sizes.h"
#include "cli/commands/scale.h"
#include "cli/output/plot.h"

#include <math.h>
#include <stdio.h>

#define MOST_BARS 16
#define WIDE_SPAN 10 /* of losses, for a logarithmic axis */
#define MOST_MARKS 20
#define MOST_LINEAR_THREADS 8 /* more are drawn on logarithmic axes */

struct drawing {
    const struct sweep *sweep;
    bool sweeps_threads;
    struct pool pool;
    struct series *series; /* for all panels */
    size_t series_count;
    struct point *points;
    size_t point_count;
    struct label *labels;
    size_t label_count;
    const char **bar_names;
    struct label title;
};

static bool ends_family(const struct sweep *sweep, size_t index)
{
    return index + 1 == sweep->count || sweep->settings[index + 1].serial == index + 1;
}

static bool is_timed(const struct setting *setting)
{
    return setting->median != NULL && !setting->options.train.parallel.simulate;
}

static void start_series(struct drawing *drawing, const char *name, enum stroke stroke,
                         size_t colour)
{
    drawing->series[drawing->series_count++] =
        (struct series){name, stroke, colour, 0, drawing->points + drawing->point_count};
}

static void add_point(struct drawing *drawing, double x, double y)
{
    drawing->points[drawing->point_count++] = (struct point){x, y};
    drawing->series[drawing->series_count - 1].count++;
}

static struct panel finish_panel(const struct drawing *drawing, size_t first_series,
                                 struct panel panel)
{
    panel.series = drawing->series + first_series;
    panel.series_count = drawing->series_count - first_series;
    return panel;
}

static const char *name_of(struct drawing *drawing, const struct setting *setting,
                           bool with_threads)
{
    const struct label family = family_label(drawing->sweep, setting);
    struct label *label = &drawing->labels[drawing->label_count++];

    *label = family;
    if (with_threads && drawing->sweeps_threads) {
        snprintf(label->text, sizeof label->text, "%.160s \u00D7%zu", family.text,
                 setting->options.train.parallel.threads);
    }
    return label->text;
}

/* Simulated workers have no speed-up: what they show is the loss that their number costs. */
static struct panel against_threads(struct drawing *drawing, bool simulated, const char *loss_name)
{
    const struct sweep *sweep = drawing->sweep;
    const size_t first = drawing->series_count;
    double most = 1;

    for (size_t i = 0; i < sweep->count; i++) {
        const struct setting *setting = &sweep->settings[i];
        const struct timing *run = setting->median;

        if (setting->serial == i) {
            start_series(drawing, name_of(drawing, setting, false), STROKE_MARKED,
                         drawing->series_count - first);
        }
        if (run != NULL) {
            const double loss = sweep->by_validation ? run->validation_loss : run->objective;

            add_point(drawing, (double)run->threads, simulated ? loss : setting->speedup);
            most = fmax(most, (double)run->threads);
        }
    }

    if (simulated) {
        return finish_panel(
            drawing, first,
            (struct panel){"Cost of more workers", "simulated workers", loss_name, .log_x = true});
    }

    const bool is_wide = most > MOST_LINEAR_THREADS;

    start_series(drawing, "ideal", STROKE_GUIDE, 0);
    add_point(drawing, is_wide, is_wide);
    add_point(drawing, most, most);
    return finish_panel(drawing, first,
                        (struct panel){"Speed-up", "threads", "speed-up over one thread",
                                       .log_x = is_wide, .log_y = is_wide, .from_zero = true});
}

static void add_curve(struct drawing *drawing, const struct timing *run, bool by_epochs)
{
    for (size_t epoch = 0; epoch < run->moment_count; epoch++) {
        add_point(drawing, by_epochs ? (double)epoch + 1 : run->moments[epoch].seconds,
                  run->moments[epoch].loss);
    }
}

/* Each family at its largest thread count, and dotted at one thread. If there is a panel against
 * threads, its key serves this one too. */
static struct panel against_time(struct drawing *drawing, bool simulated, const char *loss_name)
{
    const struct sweep *sweep = drawing->sweep;
    const size_t first = drawing->series_count;
    const size_t first_point = drawing->point_count;
    size_t family = 0;

    for (size_t i = 0; i < sweep->count; family += ends_family(sweep, i), i++) {
        const struct setting *setting = &sweep->settings[i];
        const struct timing *run = setting->median;

        if (run != NULL && ends_family(sweep, i)) {
            start_series(drawing, drawing->sweeps_threads ? NULL : name_of(drawing, setting, false),
                         run->moment_count <= MOST_MARKS ? STROKE_MARKED : STROKE_LINE, family);
            add_curve(drawing, run, simulated);
        } else if (run != NULL && setting->serial == i) {
            start_series(drawing, NULL, STROKE_DASHED, family);
            add_curve(drawing, run, simulated);
        }
    }

    double longest = 0;
    double highest = 0;

    for (size_t i = first_point; i < drawing->point_count; i++) {
        longest = fmax(longest, drawing->points[i].x);
        highest = fmax(highest, drawing->points[i].y);
    }
    start_series(drawing, "target", STROKE_GUIDE, 0);
    add_point(drawing, 0, sweep->target);
    add_point(drawing, longest, sweep->target);

    snprintf(drawing->title.text, sizeof drawing->title.text,
             "Convergence: %zu workers, and one (dotted)",
             sweep->settings[sweep->count - 1].options.train.parallel.threads);
    return finish_panel(
        drawing, first,
        (struct panel){drawing->sweeps_threads ? drawing->title.text : "Convergence",
                       simulated ? "epochs" : "seconds of training", loss_name,
                       .log_y = sweep->target > 0 && highest > WIDE_SPAN * sweep->target});
}

/* A large study shows each family only at its largest thread count. */
static bool has_bar(const struct sweep *sweep, size_t index)
{
    const struct setting *setting = &sweep->settings[index];

    return setting->listed && is_timed(setting) &&
           (sweep->count <= MOST_BARS || ends_family(sweep, index));
}

static struct panel time_shares(struct drawing *drawing)
{
    static const size_t colours[PHASE_COUNT] = {5, 4, 2, 6, 3};
    const struct sweep *sweep = drawing->sweep;
    const bool alone = rank_count(sweep->settings[0].options.ranks) == 1;
    const size_t first = drawing->series_count;
    size_t bars = 0;

    for (size_t phase = 0; phase < (alone ? PHASE_COMMUNICATION : PHASE_COUNT); phase++) {
        start_series(drawing, phase_names[phase], STROKE_LINE, colours[phase]);
        for (size_t i = 0; i < sweep->count; i++) {
            if (has_bar(sweep, i)) {
                add_point(drawing, 100 * sweep->settings[i].median->shares[phase], 0);
            }
        }
    }
    for (size_t i = 0; i < sweep->count; i++) {
        if (has_bar(sweep, i)) {
            drawing->bar_names[bars++] = name_of(drawing, &sweep->settings[i], true);
        }
    }
    return finish_panel(drawing, first,
                        (struct panel){"Where the time goes", "per cent of the workers' time",
                                       .bar_names = drawing->bar_names});
}

bool draw_sweep(const struct sweep *sweep, const char *path, drove_error *error)
{
    const char *loss_name = sweep->by_validation ? "validation loss" : "objective";
    struct drawing drawing = {.sweep = sweep, .pool = {.error = error}};
    size_t points = 4;
    bool simulated = false;

    for (size_t i = 0; i < sweep->count; i++) {
        const struct setting *setting = &sweep->settings[i];

        points += setting->median != NULL ? 1 + PHASE_COUNT + setting->median->moment_count : 0;
        simulated = simulated || setting->options.train.parallel.simulate;
        drawing.sweeps_threads = drawing.sweeps_threads || setting->serial != i;
    }
    drawing.points = drove_pool_take(&drawing.pool, points, sizeof *drawing.points);
    drawing.series =
        drove_pool_take(&drawing.pool, 2 * sweep->count + 2 + PHASE_COUNT, sizeof *drawing.series);
    drawing.labels = drove_pool_take(&drawing.pool, 3 * sweep->count, sizeof *drawing.labels);
    drawing.bar_names = drove_pool_take(&drawing.pool, sweep->count, sizeof *drawing.bar_names);

    struct panel panels[3];
    size_t count = 0;

    if (!drawing.pool.failed) {
        if (drawing.sweeps_threads) {
            panels[count++] = against_threads(&drawing, simulated, loss_name);
        }
        panels[count++] = against_time(&drawing, simulated, loss_name);
        if (!simulated) {
            panels[count++] = time_shares(&drawing);
        }
    }

    const bool drawn = count > 0 && draw_plot(path, panels, count, error);

    drove_pool_free(&drawing.pool);
    return drawn;
}
