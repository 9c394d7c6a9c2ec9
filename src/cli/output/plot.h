/* Figures, drawn by gnuplot. The path's suffix gives the format: .png, .svg or .pdf.
 * All text is shown as it is, so it may come from the user. */
#ifndef DROVE_CLI_OUTPUT_PLOT_H
#define DROVE_CLI_OUTPUT_PLOT_H

#include "base/error.h"

/* One that is not finite is left out. */
struct point {
    double x;
    double y;
};

enum stroke {
    STROKE_LINE,
    STROKE_MARKED, /* a line with a mark at each point */
    STROKE_DASHED,
    STROKE_GUIDE, /* thin and grey: an ideal or a target */
};

struct series {
    const char *name; /* NULL keeps it out of the key */
    enum stroke stroke;
    size_t colour; /* the same number is the same colour in every panel */
    size_t count;
    const struct point *points;
};

/* Curves, or, with `bar_names`, horizontal bars. Then the x of each series' point i is the length
 * of one piece of bar i, and the pieces of a bar add up to at most 100. */
struct panel {
    const char *title; /* any of the three may be NULL */
    const char *x_label;
    const char *y_label;
    bool log_x;     /* in powers of two */
    bool log_y;     /* in powers of two if x is too, else of ten */
    bool from_zero; /* y; x always is, unless logarithmic */
    size_t series_count;
    const struct series *series;
    const char *const *bar_names;
};

/* Finds a wrong suffix, a path that cannot be written or a missing gnuplot: call before long work.
 */
bool probe_plot(const char *path, drove_error *error);

/* Draws the panels side by side. A failure leaves an old file whole. */
bool draw_plot(const char *path, const struct panel *panels, size_t count, drove_error *error);

#endif
