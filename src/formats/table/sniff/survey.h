/* What one column holds, gathered cell by cell in bounded memory. */
#ifndef DROVE_FORMATS_TABLE_SNIFF_SURVEY_H
#define DROVE_FORMATS_TABLE_SNIFF_SURVEY_H

#include "base/names.h"
#include "formats/io/offset.h"
#include "formats/table/parse/content.h"

/* A column with more distinct values, or more text in them, is taken for ids or prose... */
#define MAX_FOUND_CATEGORIES ((size_t)100000)
#define MAX_FOUND_CATEGORY_BYTES ((size_t)16 << 20)

/* ...unless it is declared categorical. */
#define MAX_CATEGORIES ((size_t)10000000)

struct value_tally {
    uint32_t rows;
    enum content content;
    size_t first_line;
};

/* The order of the numbers in a run of rows. */
struct trend {
    bool has_numbers;
    bool falls; /* some number is not above the one before */
    float first;
    float last;
};

void drove_trend_extend(struct trend *trend, const struct trend *next);

/* Starts as {0}, but for the first two. */
struct survey {
    bool is_declared;
    bool lists_numbers; /* numbers go among the values too, which is slow and seldom needed */

    size_t cells;
    size_t counts[CONTENT_KINDS];

    /* The first cell that is neither a number nor missing. */
    size_t stray_line;
    char stray[MAX_SHOWN + 1];

    /* Of the numbers. */
    unsigned char marks_proven;
    bool has_fractions;
    bool has_least;
    float least;
    struct trend trend;
    struct number_range range;

    /* The distinct spellings, until drove_merge_spellings makes them values. */
    bool overflowed;
    bool fits_case_any; /* CASE_ANY would merge the same spellings */
    struct names values;
    struct value_tally *tallies;
    size_t tallies_capacity;
};

bool drove_survey_add(struct survey *survey, struct cell cell, size_t line, drove_error *error);

/* Whether one more number, spelt as in C, would change only the counts. */
static inline bool is_settled_as_fractions(const struct survey *survey)
{
    return survey->has_fractions && survey->range.is_wide && !survey->lists_numbers &&
           (survey->marks_proven & MARK_POINT) != 0;
}

static inline void count_number(struct survey *survey)
{
    survey->cells++;
    survey->counts[CONTENT_NUMBER]++;
}

/* For a caller's number, which a float can hold, in a survey that does not list numbers. */
void drove_survey_add_number(struct survey *survey, double number);

/* Takes in another worker's survey of the column, all but its trend, and frees that. */
bool drove_survey_merge(struct survey *survey, struct survey *part, drove_error *error);

/* Leaves {0}. */
void drove_survey_free(struct survey *survey);

enum finding {
    FOUND_NUMBERS,
    FOUND_STRAY, /* numbers, and a few words that must be mistakes */
    FOUND_CATEGORIES,
    FOUND_IDS,
    FOUND_TEXT, /* too many different values to be categories */
    FOUND_DATES,
    FOUND_ONE_WORD, /* in every row, which says no more than the intercept */
    FOUND_NOTHING,
};

/* `name` is the header's, and may be empty. */
enum finding drove_survey_finding(const struct survey *survey, struct cell name);

/* Whether a column that is not read as numbers may yet have been meant as such. */
bool drove_survey_is_half_numbers(const struct survey *survey);

#endif
