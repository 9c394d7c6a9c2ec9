/* How far to go along a direction. */
#ifndef DROVE_TRAIN_SOLVE_LINE_SEARCH_H
#define DROVE_TRAIN_SOLVE_LINE_SEARCH_H

struct line_point {
    double step;
    double value;
    double slope;
};

struct line {
    struct line_point (*evaluate)(void *context, double step);
    void *context;
    struct line_point origin; /* whose slope is negative */

    double first_step;
    double longest_step; /* is taken whenever it lowers the value enough; may be infinite */
    double flatness;     /* the share of the origin's slope that may remain */
    double noise;        /* differences of value below this mean nothing */
    int most_tries;
};

/* The point that it returns is the last that it evaluated. Its step is 0 if none was better. */
struct line_point drove_search_line(const struct line *line);

#endif
