#include "api/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add(drove_report *report, struct report_item item)
{
    if (report->count < MAX_REPORT_ITEMS) {
        report->items[report->count++] = item;
    }
}

void drove_report_add_number(drove_report *report, const char *name, double number)
{
    add(report, (struct report_item){.name = name, .number = number});
}

void drove_report_add_text(drove_report *report, const char *name, const char *text)
{
    add(report, (struct report_item){.name = name, .text = text, .number = NAN});
}

void drove_report_add_measured(drove_report *report, const char *name, double number)
{
    if (!isnan(number)) {
        drove_report_add_number(report, name, number);
    }
}

static struct report_item find(const drove_report *report, const char *name)
{
    for (size_t i = 0; report != NULL && name != NULL && i < report->count; i++) {
        if (strcmp(report->items[i].name, name) == 0) {
            return report->items[i];
        }
    }
    return (struct report_item){.number = NAN};
}

double drove_report_number(const drove_report *report, const char *name)
{
    return find(report, name).number;
}

const char *drove_report_text(const drove_report *report, const char *name)
{
    return find(report, name).text;
}

const char *drove_report_name(const drove_report *report, size_t index)
{
    return report != NULL && index < report->count ? report->items[index].name : NULL;
}

void drove_report_destroy(drove_report *report)
{
    free(report);
}
