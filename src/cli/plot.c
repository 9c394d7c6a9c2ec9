#include "cli/plot.h"

#include "base/output.h"
#include "base/sizes.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <spawn.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#define PANEL_WIDTH 4.6 /* inches */
#define PANEL_HEIGHT 4.2

struct terminal {
    const char *suffix;
    const char *command;
    double units_per_inch;
};

static const struct terminal terminals[] = {
    {".png", "pngcairo font 'sans,10' fontscale 1.6 linewidth 1.6 pointscale 1.6", 160},
    {".svg", "svg font 'sans-serif,12' background 'white'", 90},
    {".pdf", "pdfcairo font 'sans,14'", 1},
};

/* Okabe and Ito's, which readers with any common colour blindness can tell apart. */
static const char *const colours[] = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                      "#E69F00", "#56B4E9", "#000000"};
static const int marks[] = {7, 5, 9, 13, 11, 6, 4, 8};

static const struct terminal *terminal_for(const char *path, drove_error *error)
{
    const char *suffix = strrchr(path, '.');

    for (size_t i = 0; suffix != NULL && i < COUNT_OF(terminals); i++) {
        if (strcasecmp(suffix, terminals[i].suffix) == 0) {
            return &terminals[i];
        }
    }
    drove_fail(error, DROVE_BAD_OPTION, "--plot %s: the name must end in .png, .svg or .pdf", path);
    return NULL;
}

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

static void write_curve_axes(FILE *script, const struct panel *panel)
{
    fputs("set grid back linetype 1 linewidth 0.5 linecolor rgb '#e0e0e0'\n", script);
    fputs(panel->log_x ? "set logscale x 2\n" : "set xrange [0:*]\n", script);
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

static bool can_be_drawn(const struct panel *panel, struct point point)
{
    return isfinite(point.x) && isfinite(point.y) && (!panel->log_x || point.x > 0) &&
           (!panel->log_y || point.y > 0);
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

    fputs("unset logscale\nunset grid\nset autoscale\nset ytics autofreq scale default\n", script);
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

static void write_script(FILE *script, const struct terminal *terminal, const struct panel *panels,
                         size_t count)
{
    const double width = count > 1 ? PANEL_WIDTH * (double)count : 1.4 * PANEL_WIDTH;

    fprintf(script, "set encoding utf8\nset terminal %s noenhanced size %g,%g\n", terminal->command,
            width * terminal->units_per_inch, PANEL_HEIGHT * terminal->units_per_inch);
    if (count == 0) {
        return;
    }

    fputs("set border 3\nset tics nomirror out\n"
          "set key below Left reverse samplen 2 height 1\n",
          script);
    fprintf(script, "set multiplot layout 1,%zu\n", count);
    for (size_t i = 0; i < count; i++) {
        write_panel(script, &panels[i]);
    }
    fputs("unset multiplot\n", script);
}

/* gnuplot's last line names the fault. */
static bool fail_with_complaint(FILE *complaints, drove_error *error)
{
    char line[400];
    char last[sizeof line] = "it gave no reason";

    rewind(complaints);
    while (fgets(line, sizeof line, complaints) != NULL) {
        line[strcspn(line, "\n")] = '\0';
        if (line[strspn(line, " ")] != '\0') {
            memcpy(last, line, sizeof last);
        }
    }
    return FAIL(error, DROVE_SYSTEM, "--plot: gnuplot failed: %s", last + strspn(last, " "));
}

/* No shell is involved, and gnuplot never sees a path. */
static bool run_gnuplot(FILE *script, FILE *picture, FILE *complaints, drove_error *error)
{
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;

    if (fflush(script) != 0 || ferror(script) || fseek(script, 0, SEEK_SET) != 0) {
        return FAIL_SYSTEM(error, "--plot", "write a temporary file");
    }

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(picture), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(complaints), STDERR_FILENO);
    status = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0) {
        return FAIL(error, DROVE_SYSTEM,
                    "--plot needs gnuplot (Debian's gnuplot-nox), which cannot be run: %s",
                    strerror(status));
    }

    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
        return FAIL_SYSTEM(error, "--plot", "wait for gnuplot");
    }
    return status == 0 || fail_with_complaint(complaints, error);
}

/* gnuplot ignores a failed write, so the picture passes through here, where one is noticed. */
static bool save_picture(FILE *picture, const char *path, drove_error *error)
{
    struct output output = {0};
    char bytes[8192];
    size_t count = 0;

    if (!drove_output_open(&output, path, error)) {
        return false;
    }
    rewind(picture);
    while ((count = fread(bytes, 1, sizeof bytes, picture)) > 0) {
        fwrite(bytes, 1, count, output.file);
    }
    return drove_output_commit(&output, error);
}

/* With no panels, only tries the terminal. */
bool draw_plot(const char *path, const struct panel *panels, size_t count, drove_error *error)
{
    const struct terminal *terminal = terminal_for(path, error);

    if (terminal == NULL) {
        return false;
    }

    FILE *files[] = {tmpfile(), tmpfile(), tmpfile()};
    FILE *script = files[0];
    FILE *picture = files[1];
    FILE *complaints = files[2];
    bool drawn = (script != NULL && picture != NULL && complaints != NULL) ||
                 FAIL_SYSTEM(error, "--plot", "make a temporary file");

    if (drawn) {
        write_script(script, terminal, panels, count);
        drawn = run_gnuplot(script, picture, complaints, error) &&
                (count == 0 || save_picture(picture, path, error));
    }

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] != NULL) {
            fclose(files[i]);
        }
    }
    return drawn;
}

bool probe_plot(const char *path, drove_error *error)
{
    return draw_plot(path, NULL, 0, error) && drove_output_probe(path, error);
}
