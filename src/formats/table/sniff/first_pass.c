/* Each worker surveys the rows of its own blocks, and at the end the surveys are merged, a column
 * a worker. Only whether a column's numbers rise depends on the order of the rows. */
#include "formats/table/sniff/first_pass.h"

#include "base/memory.h"
#include "formats/labels/labels.h"
#include "formats/table/parse/rows.h"
#include "formats/table/parse/short_number.h"
#include "formats/table/sniff/spellings.h"
#include "machine/team.h"

struct worker {
    struct survey *surveys; /* [width] */
    size_t rows;            /* since the leader last counted them */
    bool lacked_a_label;
    drove_error error; /* of merging */
};

struct pass {
    struct table *table;
    const enum role *roles;
    size_t label_place; /* NO_PLACE unless rows need a label */
    struct survey *totals;
    struct worker *workers;
    size_t worker_count; /* with the leader's spare one */

    size_t *rising; /* the columns whose numbers have only risen so far */
    size_t rising_count;
};

static bool is_surveyed(const struct pass *pass, size_t place)
{
    return pass->roles[place] != ROLE_DROPPED && pass->roles[place] != ROLE_TEXT;
}

static bool take_row(void *context, size_t index, const struct record *row, drove_error *error)
{
    const struct pass *pass = context;
    struct worker *worker = &pass->workers[index];

    if (pass->label_place != NO_PLACE &&
        drove_table_lacks_label(pass->table, row, pass->label_place)) {
        worker->lacked_a_label = true;
        return true;
    }
    for (size_t place = 0; place < pass->table->frame.width; place++) {
        struct survey *survey = &worker->surveys[place];
        struct short_number unused;

        if (holds_given_number(row, place)) {
            drove_survey_add_number(survey, row->numbers[place]);
        } else if (is_settled_as_fractions(survey) &&
                   split_short_number(row->cells[place], &unused)) {
            count_number(survey);
        } else if (is_surveyed(pass, place) &&
                   !drove_survey_add(survey, row->cells[place], row->line, error)) {
            return false;
        }
    }
    worker->rows++;
    return true;
}

static void list_uses(const void *context, enum cell_use *uses)
{
    const struct pass *pass = context;

    for (size_t place = 0; place < pass->table->frame.width; place++) {
        const bool needs_text = pass->totals[place].lists_numbers || place == pass->label_place;

        if (is_surveyed(pass, place)) {
            uses[place] = needs_text ? CELL_AS_TEXT : CELL_AS_NUMBER;
        }
    }
}

static bool place_block(void *context, size_t index, const struct text_block *block,
                        drove_error *error)
{
    struct pass *pass = context;
    struct worker *worker = &pass->workers[index];
    size_t still_rising = 0;

    (void)block;
    for (size_t i = 0; i < pass->rising_count; i++) {
        const size_t place = pass->rising[i];

        drove_trend_extend(&pass->totals[place].trend, &worker->surveys[place].trend);
        worker->surveys[place].trend = (struct trend){0};
        pass->rising[still_rising] = place;
        still_rising += !pass->totals[place].trend.falls;
    }
    pass->rising_count = still_rising;
    pass->table->rows += worker->rows;
    worker->rows = 0;
    return pass->table->rows <= MAX_ROWS ||
           FAIL_AT(error, pass->table->path, 0, "more than %zu rows, which is the limit", MAX_ROWS);
}

static bool merge_column(const struct pass *pass, size_t place, drove_error *error)
{
    const enum case_rule rule = case_rule_asked(pass->table->request->settings);
    struct survey *total = &pass->totals[place];

    for (size_t i = 0; i < pass->worker_count; i++) {
        if (!drove_survey_merge(total, &pass->workers[i].surveys[place], error)) {
            return false;
        }
    }
    return drove_merge_spellings(total, rule, pass->roles[place] == ROLE_LABEL, error);
}

static void merge_columns(const struct member *member, void *context)
{
    const struct pass *pass = context;

    for (size_t place = member->index; place < pass->table->frame.width; place += member->count) {
        if (!merge_column(pass, place, &pass->workers[member->index].error)) {
            return;
        }
    }
}

static bool merge_surveys(struct pass *pass, drove_error *error)
{
    const struct team_job job = {
        .workers = pass->table->plan.workers, .work = merge_columns, .context = pass};

    if (!drove_team_run(&job, error)) {
        return false;
    }
    for (size_t i = 0; i < job.workers; i++) {
        if (pass->workers[i].error.status != DROVE_OK) {
            *error = pass->workers[i].error;
            return false;
        }
    }
    return true;
}

static bool check_rows(const struct pass *pass, drove_error *error)
{
    const struct table *table = pass->table;

    for (size_t i = 0; table->rows == 0 && i < pass->worker_count; i++) {
        if (pass->workers[i].lacked_a_label) {
            return FAIL_AT(error, table->path, 0,
                           "the label is missing in every row of the column \"%s\"",
                           name_at(&table->names, pass->label_place));
        }
    }
    return table->rows > 0 || FAIL_AT(error, table->path, 0, "the file has no rows");
}

static bool start_pass(struct pass *pass, drove_error *error)
{
    const size_t width = pass->table->frame.width;

    pass->workers = drove_allocate(pass->worker_count, sizeof *pass->workers, error);
    pass->rising = drove_allocate(width, sizeof *pass->rising, error);
    if (pass->workers == NULL || pass->rising == NULL) {
        return false;
    }
    for (size_t place = 0; place < width; place++) {
        pass->rising[pass->rising_count++] = place;
        if (pass->roles[place] == ROLE_LABEL && labels_are_wanted(pass->table->request)) {
            pass->label_place = place;
        }
    }
    for (size_t i = 0; i < pass->worker_count; i++) {
        pass->workers[i].surveys =
            drove_duplicate(pass->totals, width, sizeof *pass->totals, error);
        if (pass->workers[i].surveys == NULL) {
            return false;
        }
    }
    return true;
}

static void free_pass(struct pass *pass)
{
    for (size_t i = 0; pass->workers != NULL && i < pass->worker_count; i++) {
        struct survey *surveys = pass->workers[i].surveys;

        for (size_t place = 0; surveys != NULL && place < pass->table->frame.width; place++) {
            drove_survey_free(&surveys[place]);
        }
        free(surveys);
    }
    free(pass->workers);
    free(pass->rising);
}

bool drove_table_survey(struct table *table, const enum role *roles, struct survey *surveys,
                        drove_error *error)
{
    const struct row_visitor visitor = {
        .take = take_row, .place = place_block, .list_uses = list_uses};
    struct skipped_lines skipped;
    struct pass pass = {
        .table = table,
        .roles = roles,
        .label_place = NO_PLACE,
        .totals = surveys,
        .worker_count = table->plan.workers + 1,
    };

    table->rows = 0;

    const bool done = start_pass(&pass, error) &&
                      drove_table_read_rows(table, &visitor, &pass, &skipped, error) &&
                      check_rows(&pass, error) && merge_surveys(&pass, error) &&
                      drove_stream_rewind(table->stream, error);

    free_pass(&pass);
    return done;
}
