/* What `eval` shows beyond its list of metrics. The metrics are finished. */
#ifndef DROVE_CLI_OUTPUT_JUDGEMENT_H
#define DROVE_CLI_OUTPUT_JUDGEMENT_H

#include "models/metrics/metrics.h"

#include <jansson.h>

#define MAX_SHOWN_CLASSES 40
#define SHOWN_LABEL_SIZE 32

/* All classes in order or, of too many, those with the lowest F1 among the ones that have rows. */
struct shown_classes {
    size_t count;
    size_t classes[MAX_SHOWN_CLASSES];
    char labels[MAX_SHOWN_CLASSES][SHOWN_LABEL_SIZE]; /* cut short, with no control characters */
};

void choose_shown_classes(struct shown_classes *shown, const struct metrics *metrics);

/* Adds "per_class" and "confusion" to the result of --json. */
void add_classes_to_json(json_t *result, const struct metrics *metrics);

/* The same as tables. */
void print_classes(const struct metrics *metrics);

#endif
