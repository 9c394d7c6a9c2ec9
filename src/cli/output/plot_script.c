/* The panels are placed by hand, so that their axes line up however long their keys and names are.
 */
#include "cli/output/plot_script.h"

#include "base/sizes.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

/* In inches. */
#define AREA_WIDTH 3.3
#define LONE_AREA_WIDTH 5.0
#define BARS_WIDTH 2.6
#define AREA_HEIGHT 2.7
#define LEFT_MARGIN 1.1
#define WIDE_LEFT_MARGIN 1.5 /* for ticks like 2.45e+09 */
#define RIGHT_MARGIN 0.3
#define TOP_MARGIN 0.45
#define BOTTOM_MARGIN 0.78 /* the key comes below it */
#define CHARACTER_WIDTH 0.082
#define LINE_HEIGHT 0.19
#define KEY_SAMPLE_WIDTH 0.6

#define MOST_X_INTERVALS 6

struct canvas {
    double width;
    double height;
    double area_width;
    double area_height;
};

/* Okabe and Ito's with grey for black, which readers with any common colour blindness can tell
 * apart. */
static const char *const colours[] = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                      "#E69F00", "#56B4E9", "#444444"};
static const int marks[] = {7, 5, 9, 13, 11, 6, 4, 8};

/* gnuplot runs what stands in backticks and expands @names before it reads escapes, so those
 * characters go in as escapes. Its terminals take only UTF-8, and a tick's label is a format. */
static void write_text(FILE *script, const char *text, bool is_format)
{
    json_t *as_utf8 = json_string(text);

    fputc('"', script);
    for (const char *at = text; at != NULL && *at != '\0'; at++) {
        const unsigned char byte = (unsigned char)*at;

        if (byte < ' ' || (byte > '~' && as_utf8 == NULL)) {
            fputc('?', script);
        } else if (byte == '%' && is_format) {
            fputs("%%", script);
        } else if (byte == '"') {
            fputs("\\\"", script);
        } else if (strchr("`@\\", byte) != NULL) {
            fprintf(script, "\\%o", byte);
        } else {
            fputc(byte, script);
        }
    }
    fputc('"', script);
    json_decref(as_utf8);
}

static void write_setting(FILE *script, const char *name, const char *text)
{
    fprintf(script, "set %s ", name);
    write_text(script, text, false);
    fputc('\n', script);
}

static bool can_be_drawn(const struct panel *panel, struct point point)
{
    return isfinite(point.x) && isfinite(point.y) && (!panel->log_x || point.x > 0) &&
           (!panel->log_y || point.y > 0);
}

/* gnuplot's own ticks can be too many for their labels, and fall between whole numbers. */
static void write_linear_x(FILE *script, const struct panel *panel)
{
    double most = 0;
    bool is_whole = true;

    for (size_t s = 0; s < panel->series_count; s++) {
        for (size_t i = 0; i < panel->series[s].count; i++) {
            const struct point point = panel->series[s].points[i];

            if (can_be_drawn(panel, point)) {
                most = fmax(most, point.x);
                is_whole = is_whole && point.x == floor(point.x);
            }
        }
    }
    most = most > 0 ? most : 1;

    const double least_step = fmax(most / MOST_X_INTERVALS, is_whole ? 1 : 0);
    const double power = pow(10, floor(log10(least_step)));
    const double times = least_step / power;
    const double step = power * (times > 2 ? 5 * ceil(times / 5) : ceil(times));

    fprintf(script, "set xrange [0:%.9g]\nset xtics %g\n", 1.04 * most, step);
}

static void write_curve_axes(FILE *script, const struct panel *panel)
{
    fputs("set grid back linetype 1 linewidth 0.5 linecolor rgb '#e0e0e0'\n", script);
    if (panel->log_x) {
        fputs("set logscale x 2\n", script);
    } else {
        write_linear_x(script, panel);
    }
    if (panel->log_y) {
        fprintf(script, "set logscale y %d\n", panel->log_x ? 2 : 10);
    } else if (panel->from_zero) {
        fputs("set yrange [0:*]\n", script);
    }
}

static void write_bar_axes(FILE *script, const struct panel *panel)
{
    const size_t bars = panel->series[0].count;

    fprintf(script, "set xrange [0:100]\nset yrange [%zu-0.4:-0.6]\nset ytics scale 0 (", bars);
    for (size_t i = 0; i < bars; i++) {
        fputs(i > 0 ? ", " : "", script);
        write_text(script, panel->bar_names[i], true);
        fprintf(script, " %zu", i);
    }
    fputs(")\n", script);
}

static void write_style(FILE *script, const struct panel *panel, const struct series *series)
{
    const char *colour = colours[series->colour % COUNT_OF(colours)];

    if (panel->bar_names != NULL) {
        fputs("using 1:2:3:(0.36) with boxxyerror fillstyle solid noborder", script);
    } else if (series->stroke == STROKE_GUIDE) {
        fputs("with lines dashtype 2", script);
        colour = "#707070";
    } else if (series->stroke == STROKE_MARKED || series->count == 1) {
        fprintf(script, "with linespoints linewidth 1.8 pointsize 0.7 pointtype %d",
                marks[series->colour % COUNT_OF(marks)]);
    } else {
        fprintf(script, "with lines linewidth 1.8 dashtype %d",
                series->stroke == STROKE_DASHED ? 3 : 1);
    }
    fprintf(script, " linecolor rgb '%s' title ", colour);
    write_text(script, series->name, false);
}

/* Returns how many points were written. A piece of a bar is its middle and half its length. */
static size_t write_points(FILE *script, const struct panel *panel, size_t index)
{
    const struct series *series = &panel->series[index];
    size_t written = 0;

    for (size_t i = 0; i < series->count; i++) {
        const struct point point = series->points[i];
        double start = 0;

        if (!can_be_drawn(panel, point)) {
            continue;
        }
        written++;
        if (panel->bar_names == NULL) {
            fprintf(script, "%.9g %.9g\n", point.x, point.y);
            continue;
        }
        for (size_t earlier = 0; earlier < index; earlier++) {
            start += panel->series[earlier].points[i].x;
        }
        fprintf(script, "%.6g %zu %.6g\n", start + point.x / 2, i, point.x / 2);
    }
    return written;
}

static void write_panel(FILE *script, const struct panel *panel)
{
    size_t points = 0;

    fputs("unset logscale\nunset grid\nset autoscale\nset xtics autofreq\n"
          "set ytics autofreq scale default\n",
          script);
    write_setting(script, "title", panel->title);
    write_setting(script, "xlabel", panel->x_label);
    write_setting(script, "ylabel", panel->y_label);

    for (size_t i = 0; i < panel->series_count; i++) {
        fprintf(script, "$series%zu << END\n", i);
        points += write_points(script, panel, i);
        fputs("END\n", script);
    }
    if (points == 0) {
        fputs("plot [0:1] [0:1] -1 with dots linecolor rgb 'white' title 'no data'\n", script);
        return;
    }

    if (panel->bar_names != NULL) {
        write_bar_axes(script, panel);
    } else {
        write_curve_axes(script, panel);
    }
    for (size_t i = 0; i < panel->series_count; i++) {
        fprintf(script, "%s $series%zu ", i == 0 ? "plot" : ",", i);
        write_style(script, panel, &panel->series[i]);
    }
    fputc('\n', script);
}

static bool has_long_ticks(const struct panel *panel)
{
    double most = 0;

    for (size_t s = 0; s < panel->series_count; s++) {
        for (size_t i = 0; i < panel->series[s].count; i++) {
            most = fmax(most, fabs(panel->series[s].points[i].y));
        }
    }
    return panel->log_y || most < 0.1 || most >= 1e5;
}

static double left_margin(const struct panel *panel)
{
    size_t longest = 0;

    if (panel->bar_names == NULL) {
        return has_long_ticks(panel) ? WIDE_LEFT_MARGIN : LEFT_MARGIN;
    }
    for (size_t i = 0; i < panel->series[0].count; i++) {
        longest = larger(longest, strlen(panel->bar_names[i]));
    }
    return fmax(LEFT_MARGIN, RIGHT_MARGIN + CHARACTER_WIDTH * (double)longest);
}

static double area_width(const struct canvas *canvas, const struct panel *panel)
{
    return panel->bar_names != NULL ? BARS_WIDTH : canvas->area_width;
}

static size_t key_rows(const struct canvas *canvas, const struct panel *panel)
{
    size_t entries = 0;
    size_t longest = 0;

    for (size_t i = 0; i < panel->series_count; i++) {
        const char *name = panel->series[i].name;

        entries += name != NULL;
        longest = larger(longest, name != NULL ? strlen(name) : 0);
    }

    const double room = area_width(canvas, panel) + 3 * RIGHT_MARGIN;
    const double columns = room / (KEY_SAMPLE_WIDTH + CHARACTER_WIDTH * (double)longest);

    return larger(divide_up(entries, larger((size_t)columns, 1)), 1);
}

static struct canvas measure(const struct panel *panels, size_t count)
{
    struct canvas canvas = {
        .area_width = count > 1 ? AREA_WIDTH : LONE_AREA_WIDTH,
        .area_height = AREA_HEIGHT,
    };
    size_t rows = 0;

    for (const struct panel *panel = panels; panel < panels + count; panel++) {
        const size_t bars = panel->bar_names != NULL ? panel->series[0].count : 0;

        canvas.width += left_margin(panel) + area_width(&canvas, panel) + RIGHT_MARGIN;
        canvas.area_height = fmax(canvas.area_height, LINE_HEIGHT * (double)bars);
        rows = larger(rows, key_rows(&canvas, panel));
    }
    canvas.height =
        TOP_MARGIN + canvas.area_height + BOTTOM_MARGIN + LINE_HEIGHT * ((double)rows + 0.5);
    return canvas;
}

static void place_panel(FILE *script, const struct canvas *canvas, const struct panel *panel,
                        double left)
{
    const double right = left + area_width(canvas, panel);
    const double top = canvas->height - TOP_MARGIN;
    const double bottom = top - canvas->area_height;

    fprintf(script, "set margins screen %g, screen %g, screen %g, screen %g\n",
            left / canvas->width, right / canvas->width, bottom / canvas->height,
            top / canvas->height);
    fprintf(script, "set key at screen %g,%g top center vertical maxrows %zu\n",
            (left + right) / 2 / canvas->width, (bottom - BOTTOM_MARGIN) / canvas->height,
            key_rows(canvas, panel));
}

void write_plot_script(FILE *script, const struct terminal *terminal, const struct panel *panels,
                       size_t count)
{
    fprintf(script, "set encoding utf8\nset terminal %s noenhanced", terminal->command);
    if (count == 0) {
        fputc('\n', script);
        return;
    }

    const struct canvas canvas = measure(panels, count);
    double edge = 0;

    fprintf(script, " size %g,%g\n", canvas.width * terminal->units_per_inch,
            canvas.height * terminal->units_per_inch);
    fputs("set border 3\nset tics nomirror out\nset key Left reverse samplen 2\nset multiplot\n",
          script);
    for (const struct panel *panel = panels; panel < panels + count; panel++) {
        place_panel(script, &canvas, panel, edge + left_margin(panel));
        write_panel(script, panel);
        edge += left_margin(panel) + area_width(&canvas, panel) + RIGHT_MARGIN;
    }
    fputs("unset multiplot\n", script);
}
