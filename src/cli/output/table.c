#include "cli/output/table.h"

#include "base/sizes.h"

#include <csv.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

struct cell {
    char text[256];
};

static struct cell cell_of(const json_t *value, enum notation notation)
{
    const double number = json_number_value(value);
    struct cell cell = {""};

    if (json_is_string(value)) {
        snprintf(cell.text, sizeof cell.text, "%s", json_string_value(value));
    } else if (!json_is_number(value)) {
        return cell;
    } else if (notation == AS_COUNT || (notation == AS_FIGURE && fabs(number) >= 1000)) {
        snprintf(cell.text, sizeof cell.text, "%.0f", number);
    } else if (notation == AS_RATIO || notation == AS_SHARE) {
        snprintf(cell.text, sizeof cell.text, "%.*f", notation == AS_RATIO ? 2 : 3, number);
    } else if (notation == AS_PERCENT) {
        snprintf(cell.text, sizeof cell.text, "%.0f%%", 100 * number);
    } else {
        snprintf(cell.text, sizeof cell.text, "%.*g", notation == AS_FIGURE ? 3 : 6, number);
    }
    return cell;
}

/* In characters of UTF-8. */
static size_t width_of(const char *text)
{
    size_t width = 0;

    for (; *text != '\0'; text++) {
        width += ((unsigned char)*text & 0xC0) != 0x80;
    }
    return width;
}

/* NULL for `row` prints the headings. Padding is printed only when text follows, so no line ends in
 * one.
 */
static void print_line(const struct table_column *columns, const size_t *widths, size_t count,
                       const json_t *row)
{
    size_t owed = 0;

    for (size_t i = 0; i < count; i++) {
        const struct cell cell = cell_of(json_object_get(row, columns[i].key), columns[i].notation);
        const bool to_the_left = columns[i].notation == AS_TEXT;
        const char *text = row == NULL ? columns[i].heading : cell.text;

        if (widths[i] == 0) {
            continue;
        }
        if (*text == '\0' && !to_the_left) {
            text = "-";
        }

        const size_t slack = widths[i] - width_of(text);

        if (*text != '\0') {
            printf("%*s%s", (int)(owed + (to_the_left ? 0 : slack)), "", text);
            owed = 0;
        }
        owed += 2 + (to_the_left ? slack : 0);
    }
    putchar('\n');
}

void print_table(const struct table_column *columns, size_t count, const json_t *rows)
{
    size_t widths[MAX_TABLE_COLUMNS] = {0};

    for (size_t i = 0; i < count; i++) {
        for (size_t r = 0; r < json_array_size(rows); r++) {
            const json_t *value = json_object_get(json_array_get(rows, r), columns[i].key);
            const struct cell cell = cell_of(value, columns[i].notation);

            widths[i] = larger(widths[i], width_of(cell.text));
        }
        if (widths[i] > 0) {
            widths[i] = larger(widths[i], width_of(columns[i].heading));
        }
    }

    print_line(columns, widths, count, NULL);
    for (size_t r = 0; r < json_array_size(rows); r++) {
        print_line(columns, widths, count, json_array_get(rows, r));
    }
}

static void write_field(FILE *file, const json_t *value)
{
    const char *text = json_string_value(value);

    if (text != NULL && strpbrk(text, ",\"\r\n") != NULL) {
        csv_fwrite(file, text, strlen(text));
    } else if (text != NULL) {
        fputs(text, file);
    } else if (json_is_number(value)) {
        fprintf(file, "%.10g", json_number_value(value));
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "true" : "false", file);
    }
}

void write_csv(FILE *file, const json_t *rows)
{
    json_t *first = json_array_get(rows, 0);

    for (size_t line = 0; line <= json_array_size(rows); line++) {
        const char *separator = "";
        const char *key = NULL;
        json_t *sample = NULL;

        json_object_foreach(first, key, sample)
        {
            if (json_is_array(sample)) {
                continue;
            }
            fputs(separator, file);
            separator = ",";
            if (line == 0) {
                fputs(key, file);
            } else {
                write_field(file, json_object_get(json_array_get(rows, line - 1), key));
            }
        }
        fputc('\n', file);
    }
}
