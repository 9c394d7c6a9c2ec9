#include "formats/columns.h"

#include "formats/io/text.h"
#include "formats/table/parse/records.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_utf8(struct cell text)
{
    return drove_sound_length(text.text, text.length) == text.length;
}

static bool check_column(const drove_column *column, size_t index, const char *path,
                         drove_error *error)
{
    if (column->name == NULL || (column->numbers == NULL) == (column->texts == NULL)) {
        return FAIL(error, DROVE_BAD_OPTION, "columns[%zu] needs a name, and numbers or else texts",
                    index);
    }
    return is_utf8(cell_of(column->name)) ||
           FAIL_AT(error, path, 0, "the name of columns[%zu] is not UTF-8", index);
}

bool drove_columns_check(const struct named_columns *given, const char *path, drove_error *error)
{
    if (given->count == 0 || given->count > MAX_COLUMNS) {
        return FAIL_AT(error, path, 0, "there must be from 1 to %zu, not %zu", MAX_COLUMNS,
                       given->count);
    }
    if (given->rows == 0) {
        return FAIL_AT(error, path, 0, "there are no rows");
    }
    for (size_t i = 0; i < given->count; i++) {
        if (!check_column(&given->columns[i], i, path, error)) {
            return false;
        }
    }
    return true;
}

/* Ids and codes are whole, and many, so they do without printf. */
static struct cell spell_whole_number(double number, char room[NUMBER_TEXT_SIZE])
{
    char *const end = room + NUMBER_TEXT_SIZE;
    char *start = end;
    uint64_t rest = (uint64_t)fabs(number);

    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);

    if (number < 0) {
        *--start = '-';
    }
    return (struct cell){start, (size_t)(end - start)};
}

/* A decimal of up to fifteen digits comes back as it was typed. */
static struct cell spell_number(double number, char room[NUMBER_TEXT_SIZE])
{
    if (isnan(number)) {
        return cell_of("");
    }
    if (number == trunc(number) && fabs(number) < 0x1p64) {
        return spell_whole_number(number, room);
    }

    snprintf(room, NUMBER_TEXT_SIZE, "%.*g", DBL_DIG, number);
    if (strtod(room, NULL) != number) {
        snprintf(room, NUMBER_TEXT_SIZE, "%.*g", DBL_DECIMAL_DIG, number);
    }
    return cell_of(room);
}

bool drove_column_cell(const drove_column *column, size_t row, char room[NUMBER_TEXT_SIZE],
                       struct cell *cell, const char *path, drove_error *error)
{
    if (column->numbers != NULL) {
        *cell = spell_number(column->numbers[row], room);
        return true;
    }

    *cell = cell_of(column->texts[row] != NULL ? column->texts[row] : "");

    const bool is_sound = is_utf8(*cell);

    *cell = drove_cell_trim(*cell);
    return is_sound || FAIL_AT(error, path, row + 1, "the text in the column \"%.*s\" is not UTF-8",
                               SHOW(cell_of(column->name)));
}
