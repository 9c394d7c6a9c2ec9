/* Learning a table's schema: survey every column, and make of each what the survey finds. */
#include "formats/table/table.h"

#include "base/memory.h"
#include "data/sort.h"
#include "formats/labels/labels.h"
#include "formats/table/sniff/first_pass.h"

#include <stdio.h>

/* More would bury the other warnings. */
#define MOST_COLUMN_WARNINGS 20

struct learner {
    struct table *table;
    enum role *roles;       /* [width] */
    struct survey *surveys; /* [width] */
    size_t width;
    size_t column_warnings;
    drove_error *error;
};

static bool is_declared(const struct learner *learner, size_t place)
{
    return learner->roles[place] == ROLE_CATEGORICAL || learner->roles[place] == ROLE_CROSSED;
}

static bool is_feature(const struct learner *learner, size_t place)
{
    return learner->roles[place] == ROLE_FREE || is_declared(learner, place);
}

static bool survey_rows(const struct learner *learner)
{
    return drove_table_survey(learner->table, learner->roles, learner->surveys, learner->error);
}

static bool sample_has_words(const struct frame *frame, size_t place)
{
    for (size_t i = frame->first_record; i < frame->sample.count; i++) {
        struct number number;

        if (record_fits(&frame->sample.records[i], frame->width) &&
            drove_content_of(frame->sample.records[i].cells[place], &number) > CONTENT_BOOLEAN) {
            return true;
        }
    }
    return false;
}

static enum finding finding_for(const struct learner *learner, size_t place)
{
    const struct frame *frame = &learner->table->frame;
    const struct cell name = drove_frame_name(frame, place);
    const struct survey *survey = &learner->surveys[place];
    const enum finding finding =
        is_feature(learner, place) ? drove_survey_finding(survey, name) : FOUND_NOTHING;

    /* Under a header, a first column without a name is the index of a data frame. */
    if (finding == FOUND_NUMBERS && frame->header != NULL && place == 0 && name.length == 0 &&
        !survey->has_fractions) {
        return FOUND_IDS;
    }
    return finding;
}

/* Whether words turned up so late that the numbers before them were not listed as values. */
static bool lacks_numbers(const struct learner *learner, size_t place)
{
    const struct survey *survey = &learner->surveys[place];
    const enum finding finding = finding_for(learner, place);

    return !survey->lists_numbers && !survey->overflowed && survey->counts[CONTENT_NUMBER] > 0 &&
           (finding == FOUND_CATEGORIES || finding == FOUND_TEXT);
}

static void restart_survey(struct learner *learner, size_t place, bool lists_numbers)
{
    struct survey *survey = &learner->surveys[place];

    drove_survey_free(survey);
    survey->is_declared = is_declared(learner, place);
    survey->lists_numbers = survey->is_declared || (lists_numbers && is_feature(learner, place));
}

static bool survey_table(struct learner *learner)
{
    bool again = false;

    for (size_t place = 0; place < learner->width; place++) {
        learner->table->frame.holds_numbers[place] &=
            !is_declared(learner, place) && learner->roles[place] != ROLE_TEXT;
        restart_survey(learner, place, sample_has_words(&learner->table->frame, place));
    }
    if (!survey_rows(learner)) {
        return false;
    }
    for (size_t place = 0; place < learner->width; place++) {
        again = again || lacks_numbers(learner, place);
    }
    for (size_t place = 0; again && place < learner->width; place++) {
        restart_survey(learner, place,
                       learner->surveys[place].lists_numbers || lacks_numbers(learner, place));
    }
    return !again || survey_rows(learner);
}

/* Whole numbers that only rise count the rows. */
static bool may_be_codes(const struct learner *learner, size_t place)
{
    const struct survey *survey = &learner->surveys[place];
    const enum finding finding = finding_for(learner, place);

    return (finding == FOUND_NUMBERS || finding == FOUND_IDS) && !survey->has_fractions &&
           survey->trend.falls;
}

/* Where --cross all would find nothing to cross, the table's categories must be numbered. */
static bool survey_codes(struct learner *learner)
{
    size_t categories = 0;
    size_t codes = 0;

    for (size_t place = 0; place < learner->width; place++) {
        categories += finding_for(learner, place) == FOUND_CATEGORIES;
        codes += may_be_codes(learner, place);
    }
    if (categories >= 2 || categories + codes < 2) {
        return true;
    }
    for (size_t place = 0; place < learner->width; place++) {
        if (may_be_codes(learner, place)) {
            learner->roles[place] = ROLE_CROSSED;
        }
    }
    drove_warn(warnings_of(learner->table),
               "%s: for --cross all, %zu column%s of whole numbers %s read as categories; "
               "--categorical names others",
               learner->table->path, codes, codes == 1 ? "" : "s", codes == 1 ? "is" : "are");
    return survey_table(learner);
}

/* The earliest, so that the user can mend the file from the top. */
static bool refuse_strays(const struct learner *learner)
{
    const struct survey *first = NULL;

    for (size_t place = 0; place < learner->width; place++) {
        const struct survey *survey = &learner->surveys[place];

        if (finding_for(learner, place) == FOUND_STRAY &&
            (first == NULL || survey->stray_line < first->stray_line)) {
            first = survey;
        }
    }
    return first == NULL ||
           FAIL_AT(learner->error, learner->table->path, first->stray_line,
                   "\"%s\" is not a number, but the column \"%s\" holds numbers; correct it, or "
                   "name the column in --categorical or --drop",
                   first->stray,
                   name_at(&learner->table->names, (size_t)(first - learner->surveys)));
}

static void warn_of_column(struct learner *learner, size_t place, enum finding finding)
{
    static const char *const fates[] = {
        [FOUND_CATEGORIES] = "is read as categories",
        [FOUND_IDS] = "is left out: it holds ids (--categorical keeps it)",
        [FOUND_TEXT] = ("is left out: it holds ids or free text (--text reads its words, and "
                        "--categorical keeps it)"),
        [FOUND_DATES] = "is left out: it holds dates or times (--categorical keeps it)",
        [FOUND_ONE_WORD] = "is left out: it is the same in every row",
        [FOUND_NOTHING] = "is left out: it is empty",
    };
    const struct survey *survey = &learner->surveys[place];
    const bool is_mixed = finding != FOUND_DATES && drove_survey_is_half_numbers(survey);
    char cause[MAX_SHOWN + 64] = "";

    if (finding == FOUND_NUMBERS || (finding == FOUND_CATEGORIES && !is_mixed) ||
        learner->column_warnings++ >= MOST_COLUMN_WARNINGS) {
        return;
    }
    if (is_mixed) {
        snprintf(cause, sizeof cause, "; \"%s\" in line %zu is not a number", survey->stray,
                 survey->stray_line);
    }
    drove_warn(warnings_of(learner->table), "%s: the column \"%s\" %s%s", learner->table->path,
               name_at(&learner->table->names, place), fates[finding], cause);
}

/* The most frequent first, ties in the order of the file. The survey's tallies follow suit. */
static bool list_categories(struct survey *survey, struct names *categories, drove_error *error)
{
    const size_t count = survey->values.count;
    struct keyed *order = drove_allocate(2 * count, sizeof *order, error);
    size_t kept = 0;
    bool done = order != NULL;

    for (size_t i = 0; done && i < count; i++) {
        if (survey->tallies[i].content != CONTENT_MISSING) {
            order[kept++] = (struct keyed){~survey->tallies[i].rows, (uint32_t)i};
        }
    }
    if (done) {
        drove_sort_keyed(order, order + count, kept);
    }
    for (size_t i = 0; done && i < kept; i++) {
        const char *name = name_at(&survey->values, order[i].value);

        survey->tallies[i].rows = ~order[i].key;
        done = drove_names_add(categories, name, strlen(name), error) != NO_NAME;
    }
    free(order);
    return done;
}

static enum column_kind choose_kind(struct learner *learner, size_t place)
{
    const enum role role = learner->roles[place];

    if (!is_feature(learner, place)) {
        return role == ROLE_LABEL    ? COLUMN_LABEL
               : role == ROLE_WEIGHT ? COLUMN_WEIGHT
               : role == ROLE_TEXT   ? COLUMN_TEXT
                                     : COLUMN_IGNORED;
    }

    const enum finding finding = finding_for(learner, place);

    warn_of_column(learner, place, finding);
    if (finding == FOUND_NUMBERS) {
        return COLUMN_NUMBER;
    }
    return finding == FOUND_CATEGORIES ? COLUMN_CATEGORY : COLUMN_IGNORED;
}

static bool make_column(struct learner *learner, size_t place, struct schema *schema)
{
    struct table *table = learner->table;
    struct survey *survey = &learner->surveys[place];
    struct column *column = &schema->columns[place];
    const char *name = name_at(&table->names, place);

    if (survey->is_declared && survey->overflowed) {
        return FAIL_AT(learner->error, table->path, 0,
                       "the column \"%s\" has more than %zu categories, which is the limit", name,
                       MAX_CATEGORIES);
    }
    column->kind = choose_kind(learner, place);
    column->name = drove_copy_text(name, strlen(name), learner->error);
    if (column->name == NULL || (column->kind == COLUMN_CATEGORY &&
                                 !list_categories(survey, &column->categories, learner->error))) {
        return false;
    }

    if (column->kind == COLUMN_NUMBER || column->kind == COLUMN_CATEGORY) {
        column->first_feature = schema->features;
        schema->features += column->kind == COLUMN_NUMBER ? 1 : column->categories.count;
    }
    if (column->kind != COLUMN_CATEGORY && column->kind != COLUMN_IGNORED) {
        table->marks[place].known = survey->marks_proven;
        table->marks_known |= survey->marks_proven;
    }
    if (column->kind == COLUMN_NUMBER && survey->counts[CONTENT_BOOLEAN] == 0) {
        column->offset = drove_range_offset(&survey->range);
    }
    return column->kind != COLUMN_LABEL ||
           drove_names_copy(&table->label_words, &survey->values, learner->error);
}

/* CASE_ANY wherever it reads this file alike, so that the model stays of file version 1. */
static enum case_rule choose_case_rule(const struct learner *learner, const struct schema *schema)
{
    const enum case_rule asked = case_rule_asked(learner->table->request->settings);

    for (size_t place = 0; place < learner->width; place++) {
        const enum column_kind kind = schema->columns[place].kind;
        const bool has_words = kind == COLUMN_CATEGORY ||
                               (kind == COLUMN_LABEL && learner->table->label_words.count > 0 &&
                                labels_are_wanted(learner->table->request));

        if (has_words && (asked == CASE_EXACT || !learner->surveys[place].fits_case_any)) {
            return asked;
        }
    }
    return CASE_ANY;
}

static bool make_schema(struct learner *learner, struct schema *schema)
{
    const struct table *table = learner->table;

    schema->source = SOURCE_TABLE;
    schema->has_header = table->frame.header != NULL;
    schema->columns = drove_allocate(learner->width, sizeof *schema->columns, learner->error);
    if (schema->columns == NULL) {
        return false;
    }
    schema->column_count = learner->width;
    for (size_t place = 0; place < learner->width; place++) {
        if (!make_column(learner, place, schema)) {
            return false;
        }
    }

    schema->case_rule = choose_case_rule(learner, schema);

    if (learner->column_warnings > MOST_COLUMN_WARNINGS) {
        drove_warn(warnings_of(table), "%s: %zu more columns are left out or mix numbers and words",
                   table->path, learner->column_warnings - MOST_COLUMN_WARNINGS);
    }
    if (!drove_table_add_crosses(table, schema, learner->error) ||
        !drove_schema_add_vocabularies(schema, larger(table->request->settings->ngrams, 1),
                                       learner->error)) {
        return false;
    }
    if (schema->features == 0 && !derives_features(&schema->derived)) {
        return FAIL_AT(learner->error, table->path, 0, "there is no column to learn from: %s",
                       learner->width == 1 ? "no comma, semicolon, tab or space separates any"
                                           : "all but the label are left out (for free text, give "
                                             "--text; for \"user item rating\", give --model mf)");
    }
    return schema->features <= MAX_WIDTH ||
           FAIL_AT(learner->error, table->path, 0, "more than %zu features, which is the limit",
                   MAX_WIDTH);
}

static bool count_frequencies(const struct learner *learner, struct dataset *dataset)
{
    const struct schema *schema = &dataset->schema;

    dataset->frequencies = drove_allocate(schema->features, sizeof(uint32_t), learner->error);
    for (size_t place = 0; dataset->frequencies != NULL && place < learner->width; place++) {
        const struct column *column = &schema->columns[place];
        uint32_t *own = dataset->frequencies + column->first_feature;

        if (column->kind == COLUMN_NUMBER) {
            *own = (uint32_t)learner->table->rows;
        }
        for (size_t i = 0; i < column->categories.count; i++) {
            own[i] = learner->surveys[place].tallies[i].rows;
        }
    }
    return dataset->frequencies != NULL;
}

bool drove_table_learn(struct table *table, struct dataset *dataset, drove_error *error)
{
    struct learner learner = {.table = table, .width = table->frame.width, .error = error};

    learner.roles = drove_allocate(learner.width, sizeof *learner.roles, error);
    learner.surveys = drove_allocate(learner.width, sizeof *learner.surveys, error);

    const bool done =
        learner.roles != NULL && learner.surveys != NULL &&
        drove_table_assign_roles(table, learner.roles, error) && survey_table(&learner) &&
        (!table->crosses_all || survey_codes(&learner)) && refuse_strays(&learner) &&
        make_schema(&learner, &dataset->schema) &&
        (!drove_table_is_sparse(&dataset->schema) || count_frequencies(&learner, dataset));

    for (size_t place = 0; learner.surveys != NULL && place < learner.width; place++) {
        drove_survey_free(&learner.surveys[place]);
    }
    free(learner.surveys);
    free(learner.roles);
    return done;
}
