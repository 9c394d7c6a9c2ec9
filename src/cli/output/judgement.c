#include "cli/output/judgement.h"

#include "cli/output/json.h"
#include "cli/output/table.h"

#include <ctype.h>
#include <string.h>

/* A wider matrix would wrap. */
#define MAX_PRINTED_MATRIX 20

static double f1_of(const struct confusion *confusion, size_t class)
{
    return drove_class_figures(confusion->tallies[class]).f1;
}

/* Keeps the list in ascending order of F1, and drops what falls off its end. */
static void insert_by_f1(struct shown_classes *shown, const struct confusion *confusion,
                         size_t class)
{
    size_t place = shown->count;

    for (; place > 0 && f1_of(confusion, shown->classes[place - 1]) > f1_of(confusion, class);
         place--) {
        if (place < MAX_SHOWN_CLASSES) {
            shown->classes[place] = shown->classes[place - 1];
        }
    }
    if (place < MAX_SHOWN_CLASSES) {
        shown->classes[place] = class;
        shown->count = smaller(shown->count + 1, MAX_SHOWN_CLASSES);
    }
}

static void shorten_label(const char *label, char shown[SHOWN_LABEL_SIZE])
{
    const bool fits = strlen(label) < SHOWN_LABEL_SIZE;
    size_t length = fits ? strlen(label) : SHOWN_LABEL_SIZE - sizeof "...";

    while (length > 0 && ((unsigned char)label[length] & 0xC0) == 0x80) {
        length--; /* to the start of a character of UTF-8 */
    }
    snprintf(shown, SHOWN_LABEL_SIZE, "%.*s%s", (int)length, label, fits ? "" : "...");
    for (size_t i = 0; i < length; i++) {
        if (iscntrl((unsigned char)shown[i])) {
            shown[i] = '?';
        }
    }
}

void choose_shown_classes(struct shown_classes *shown, const struct metrics *metrics)
{
    const struct confusion *confusion = &metrics->confusion;

    shown->count = 0;
    for (size_t k = 0; k < confusion->classes; k++) {
        if (confusion->classes <= MAX_SHOWN_CLASSES) {
            shown->classes[shown->count++] = k;
        } else if (confusion->tallies[k].actual > 0) {
            insert_by_f1(shown, confusion, k);
        }
    }
    for (size_t i = 0; i < shown->count; i++) {
        shorten_label(name_at(&metrics->predictor->schema.classes, shown->classes[i]),
                      shown->labels[i]);
    }
}

static json_t *json_class(const char *label, struct class_tally tally)
{
    const struct class_figures figures = drove_class_figures(tally);

    return json_pack("{so so so so so}", "label", json_text(label), "precision",
                     json_figure(figures.precision), "recall", json_figure(figures.recall), "f1",
                     json_figure(figures.f1), "rows", json_figure(tally.actual));
}

static json_t *json_matrix(const struct confusion *confusion)
{
    json_t *rows = json_array();

    for (size_t actual = 0; actual < confusion->classes; actual++) {
        json_t *row = json_array();

        for (size_t k = 0; k < confusion->classes; k++) {
            json_array_append_new(row,
                                  json_figure(confusion->matrix[actual * confusion->classes + k]));
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

void add_classes_to_json(json_t *result, const struct metrics *metrics)
{
    const struct confusion *confusion = &metrics->confusion;
    json_t *classes = json_array();

    for (size_t k = 0; k < confusion->classes; k++) {
        const char *label = name_at(&metrics->predictor->schema.classes, k);

        json_array_append_new(classes, json_class(label, confusion->tallies[k]));
    }
    json_object_set_new(result, "per_class", classes);
    json_object_set_new(result, "confusion",
                        confusion->matrix != NULL ? json_matrix(confusion) : json_null());
}

/* Counts, unless the rows have weights that make fractions of them. */
static enum notation notation_of_rows(const struct confusion *confusion)
{
    for (size_t k = 0; k < confusion->classes; k++) {
        const struct class_tally tally = confusion->tallies[k];

        if (tally.actual != (double)(size_t)tally.actual) {
            return AS_FIGURE;
        }
    }
    return AS_COUNT;
}

static void print_figures(const struct shown_classes *shown, const struct confusion *confusion)
{
    const struct table_column columns[] = {
        {"label", "class", AS_TEXT},
        {"precision", "precision", AS_SHARE},
        {"recall", "recall", AS_SHARE},
        {"f1", "f1", AS_SHARE},
        {"rows", "rows", notation_of_rows(confusion)},
    };
    json_t *rows = json_array();

    for (size_t i = 0; i < shown->count; i++) {
        json_array_append_new(rows,
                              json_class(shown->labels[i], confusion->tallies[shown->classes[i]]));
    }
    print_table(columns, COUNT_OF(columns), rows);
    json_decref(rows);
}

static void print_matrix(const struct shown_classes *shown, const struct confusion *confusion)
{
    struct table_column columns[1 + MAX_PRINTED_MATRIX] = {
        {"label", "actual \\ predicted", AS_TEXT},
    };
    char keys[MAX_PRINTED_MATRIX][24];
    json_t *rows = json_array();

    for (size_t k = 0; k < shown->count; k++) {
        snprintf(keys[k], sizeof keys[k], "%zu", k);
        columns[1 + k] =
            (struct table_column){keys[k], shown->labels[k], notation_of_rows(confusion)};
    }
    for (size_t actual = 0; actual < shown->count; actual++) {
        json_t *row = json_pack("{so}", "label", json_text(shown->labels[actual]));

        for (size_t k = 0; k < shown->count; k++) {
            json_object_set_new(row, keys[k],
                                json_figure(confusion->matrix[actual * shown->count + k]));
        }
        json_array_append_new(rows, row);
    }
    print_table(columns, 1 + shown->count, rows);
    json_decref(rows);
}

void print_classes(const struct metrics *metrics)
{
    const struct confusion *confusion = &metrics->confusion;
    struct shown_classes shown;

    choose_shown_classes(&shown, metrics);
    if (confusion->classes == 2) {
        printf("\nThe positive class is \"%s\".\n\n", shown.labels[1]);
    } else {
        printf("\nPrecision, recall and f1 are means over the classes.\n\n");
    }

    if (shown.count < confusion->classes) {
        printf("The %zu classes of lowest f1; --json has all %zu.\n", shown.count,
               confusion->classes);
    }
    print_figures(&shown, confusion);

    if (confusion->classes <= MAX_PRINTED_MATRIX) {
        putchar('\n');
        print_matrix(&shown, confusion);
    } else if (confusion->matrix != NULL) {
        printf("\n--json has the confusion matrix.\n");
    }
}
