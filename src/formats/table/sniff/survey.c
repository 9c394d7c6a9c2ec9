#include "formats/table/sniff/survey.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>

/* A column of numbers has other things in at most one cell of this many. */
#define STRAY_ONE_IN 20

/* So many cells show whether values repeat, or count the rows. */
#define TELLING_CELLS 20
#define LEAST_UNIQUE_CELLS 5

/* 19000101, and any second since March 1970, is more than this. */
#define LEAST_TIMESTAMP 1e7F

/* A spreadsheet counts days from 1900, and this is in 1927. */
#define LEAST_SERIAL_DATE 1e4F

#define ID_NAMES "id|uid|uuid|rowid|userid|itemid|movieid|unnamed: 0|"
#define ID_ENDINGS "_id| id|-id|.id|"
#define COUNTER_NAMES "index|idx|row|no|no.|nr|nr.|#|"
#define TIME_ENDINGS "date|timestamp|datetime|_at|"

static void forget_values(struct survey *survey)
{
    drove_names_free(&survey->values);
    free(survey->tallies);
    survey->tallies = NULL;
    survey->tallies_capacity = 0;
}

static bool has_too_many_values(const struct survey *survey)
{
    if (survey->is_declared) {
        return survey->values.count > MAX_CATEGORIES;
    }
    return survey->values.count > MAX_FOUND_CATEGORIES ||
           survey->values.text_size > MAX_FOUND_CATEGORY_BYTES;
}

/* Sets `*tally` to that of the spelling, which is all 0 for a new one; or to NULL if there are now
 * too many. */
static bool find_tally(struct survey *survey, struct cell spelling, struct value_tally **tally,
                       drove_error *error)
{
    const size_t count = survey->values.count;
    const uint32_t number = drove_names_add(&survey->values, spelling.text, spelling.length, error);

    *tally = NULL;
    if (number == NO_NAME) {
        return false;
    }
    if (number == count) {
        if (has_too_many_values(survey)) {
            survey->overflowed = true;
            forget_values(survey);
            return true;
        }
        if (!drove_reserve(&survey->tallies, &survey->tallies_capacity, count + 1,
                           sizeof *survey->tallies, error)) {
            return false;
        }
        survey->tallies[number] = (struct value_tally){0};
    }
    *tally = &survey->tallies[number];
    return true;
}

/* Also finds the content, which for a spelling that was read before takes no parsing. */
static bool tally_cell(struct survey *survey, struct cell cell, size_t line, enum content *content,
                       drove_error *error)
{
    struct value_tally *tally = NULL;
    struct number number;

    if (!survey->overflowed &&
        !find_tally(survey, drove_cell_without_zero_fraction(cell), &tally, error)) {
        return false;
    }
    if (tally == NULL) {
        *content = drove_content_of(cell, &number);
        return true;
    }
    if (tally->rows++ == 0) {
        tally->content = drove_content_of(cell, &number);
        tally->first_line = line;
    }
    *content = tally->content;
    return true;
}

void drove_trend_extend(struct trend *trend, const struct trend *next)
{
    if (!trend->has_numbers) {
        *trend = *next;
    } else if (next->has_numbers) {
        trend->falls |= next->falls || next->first <= trend->last;
        trend->last = next->last;
    }
}

/* "1,234" has too few digits to need an offset, whichever way it is read. */
static void note_range(struct survey *survey, struct cell cell, const struct number *number)
{
    if (number->doubtful != 0) {
        survey->range.is_wide = true;
    } else {
        drove_range_add(&survey->range, drove_number_double(cell, number->proves));
    }
}

/* Order and size tell ids and dates, which have no fractions. */
static inline void note_order(struct survey *survey, float value, bool is_fraction)
{
    if (survey->has_fractions) {
        return;
    }
    if (!survey->has_least || value < survey->least) {
        survey->has_least = true;
        survey->least = value;
    }
    drove_trend_extend(&survey->trend, &(struct trend){true, false, value, value});
    survey->has_fractions = is_fraction;
}

static inline void note_number(struct survey *survey, struct cell cell, const struct number *number)
{
    survey->marks_proven |= number->proves;
    if (!survey->range.is_wide) {
        note_range(survey, cell, number);
    }
    note_order(survey, number->value,
               number->proves != 0 && number->value != truncf(number->value));
}

void drove_survey_add_number(struct survey *survey, double number)
{
    if (!survey->range.is_wide) {
        drove_range_add(&survey->range, number);
    }
    note_order(survey, (float)number, !survey->has_fractions && number != trunc(number));
    count_number(survey);
}

bool drove_survey_add(struct survey *survey, struct cell cell, size_t line, drove_error *error)
{
    if (is_settled_as_fractions(survey) && drove_is_plain_number(cell)) {
        count_number(survey);
        return true;
    }

    struct number number;
    const bool is_number = drove_number_read(cell, &number);
    enum content content = CONTENT_NUMBER;

    if (is_number) {
        note_number(survey, cell, &number);
    }
    if (!is_number || (survey->lists_numbers && !survey->overflowed)) {
        if (!tally_cell(survey, cell, line, &content, error)) {
            return false;
        }
        content = is_number ? CONTENT_NUMBER : content;
    }

    survey->cells++;
    survey->counts[content]++;
    if (content > CONTENT_BOOLEAN && survey->stray_line == 0) {
        survey->stray_line = line;
        snprintf(survey->stray, sizeof survey->stray, "%.*s", SHOW(cell));
    }
    return true;
}

static bool merge_values(struct survey *survey, const struct survey *part, drove_error *error)
{
    if (part->overflowed) {
        survey->overflowed = true;
        forget_values(survey);
    }
    for (size_t i = 0; i < part->values.count && !survey->overflowed; i++) {
        const struct value_tally *added = &part->tallies[i];
        struct value_tally *tally = NULL;

        if (!find_tally(survey, cell_of(name_at(&part->values, i)), &tally, error)) {
            return false;
        }
        if (tally != NULL) {
            const uint32_t rows = tally->rows + added->rows;

            *tally = tally->rows == 0 || added->first_line < tally->first_line ? *added : *tally;
            tally->rows = rows;
        }
    }
    return true;
}

bool drove_survey_merge(struct survey *survey, struct survey *part, drove_error *error)
{
    if (part->has_least && (!survey->has_least || part->least < survey->least)) {
        survey->has_least = true;
        survey->least = part->least;
    }
    if (part->stray_line != 0 &&
        (survey->stray_line == 0 || part->stray_line < survey->stray_line)) {
        survey->stray_line = part->stray_line;
        memcpy(survey->stray, part->stray, sizeof survey->stray);
    }
    for (enum content content = 0; content < CONTENT_KINDS; content++) {
        survey->counts[content] += part->counts[content];
    }
    survey->cells += part->cells;
    survey->marks_proven |= part->marks_proven;
    survey->has_fractions |= part->has_fractions;
    drove_range_merge(&survey->range, &part->range);

    const bool merged = merge_values(survey, part, error);

    forget_values(part);
    return merged;
}

void drove_survey_free(struct survey *survey)
{
    forget_values(survey);
    *survey = (struct survey){0};
}

static size_t count_present(const struct survey *survey)
{
    return survey->cells - survey->counts[CONTENT_MISSING] - survey->counts[CONTENT_PLACEHOLDER];
}

/* "id", "user_id" and "PassengerId", but not "acid" or "PAID". */
static bool names_an_id(struct cell name)
{
    if (drove_cell_is_one_of(name, ID_NAMES) || drove_cell_strip_suffix(&name, ID_ENDINGS)) {
        return true;
    }
    return drove_cell_strip_suffix(&name, "id|") && name.length > 0 &&
           name.text[name.length] == 'I' && !is_capital(name.text[name.length - 1]);
}

/* Rising whole numbers with few gaps, as the numbers of rows are after some have been removed. */
static bool counts_rows(const struct survey *survey, struct cell name)
{
    const float rows = (float)survey->cells;
    const float span = survey->trend.last - survey->least + 1;

    if (survey->trend.falls || survey->counts[CONTENT_NUMBER] < survey->cells || span > 2 * rows) {
        return false;
    }
    if (name.length == 0) {
        return span == rows && (survey->least == 0 || survey->least == 1) && rows >= TELLING_CELLS;
    }
    return drove_cell_is_one_of(name, COUNTER_NAMES) ||
           (drove_cell_strip_suffix(&name, "id|") && rows >= TELLING_CELLS);
}

static bool counts_days_or_seconds(const struct survey *survey, struct cell name)
{
    if (drove_cell_is_one_of(name, "date|") || drove_cell_strip_prefix(&name, "date |date_|") ||
        drove_cell_strip_suffix(&name, " date|_date|")) {
        return survey->least > LEAST_SERIAL_DATE;
    }
    return survey->least > LEAST_TIMESTAMP && drove_cell_strip_suffix(&name, TIME_ENDINGS);
}

static enum finding judge_numbers(const struct survey *survey, struct cell name)
{
    if (survey->has_fractions || survey->counts[CONTENT_BOOLEAN] > 0) {
        return FOUND_NUMBERS;
    }
    if (names_an_id(name) || counts_rows(survey, name)) {
        return FOUND_IDS;
    }
    return counts_days_or_seconds(survey, name) ? FOUND_DATES : FOUND_NUMBERS;
}

static bool values_hardly_repeat(const struct survey *survey)
{
    size_t distinct = 0;
    size_t cells = 0;

    for (size_t i = 0; i < survey->values.count; i++) {
        if (survey->tallies[i].content != CONTENT_MISSING) {
            distinct++;
            cells += survey->tallies[i].rows;
        }
    }
    return distinct >= TELLING_CELLS ? 2 * distinct > cells
                                     : distinct == cells && cells >= LEAST_UNIQUE_CELLS;
}

enum finding drove_survey_finding(const struct survey *survey, struct cell name)
{
    const size_t present = count_present(survey);
    const size_t others =
        present - survey->counts[CONTENT_NUMBER] - survey->counts[CONTENT_BOOLEAN];

    if (present == 0) {
        return FOUND_NOTHING;
    }
    if (survey->is_declared) {
        return FOUND_CATEGORIES;
    }
    if (others == 0) {
        return judge_numbers(survey, name);
    }
    if (others * STRAY_ONE_IN <= present) {
        return names_an_id(name) ? FOUND_IDS : FOUND_STRAY;
    }
    if (2 * survey->counts[CONTENT_DATE] > present) {
        return FOUND_DATES;
    }
    if (survey->values.count == 1 && survey->tallies[0].rows == survey->cells) {
        return FOUND_ONE_WORD;
    }
    return survey->overflowed || values_hardly_repeat(survey) ? FOUND_TEXT : FOUND_CATEGORIES;
}

bool drove_survey_is_half_numbers(const struct survey *survey)
{
    return !survey->is_declared && survey->stray_line != 0 &&
           2 * (survey->counts[CONTENT_NUMBER] + survey->counts[CONTENT_MEASURE]) >=
               count_present(survey);
}
