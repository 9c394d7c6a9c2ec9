/* Named results. A report owns nothing: its names and texts must outlive it. Starts as {0}. */
#ifndef DROVE_API_REPORT_H
#define DROVE_API_REPORT_H

#include <drove.h>

#define MAX_REPORT_ITEMS 48

struct report_item {
    const char *name;
    const char *text; /* NULL for a number */
    double number;
};

struct drove_report {
    size_t count;
    struct report_item items[MAX_REPORT_ITEMS];
};

void drove_report_add_number(drove_report *report, const char *name, double number);
void drove_report_add_text(drove_report *report, const char *name, const char *text);

/* Leaves out a NaN, which stands for what was not measured. */
void drove_report_add_measured(drove_report *report, const char *name, double number);

#endif
