/* Whether labels are classes or values is known only after the last row. Until then each worker
 * keeps the distinct spellings that it has read, and a row's stand-in is a NaN that carries the
 * number of its spelling. Once a worker has too many spellings for classes, a row's stand-in is
 * simply its value. */
#include "formats/labels/labels.h"

#include "base/memory.h"
#include "data/conform/conform.h"
#include "formats/io/decimal.h"
#include "formats/io/offset.h"
#include "formats/io/text.h"
#include "formats/labels/label_text.h"
#include "formats/labels/unlabelled.h"
#include "machine/team.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_SPELLINGS (2 * MAX_CLASSES)
#define MOST_LIKELY_CLASSES 1000
#define QUIET_NAN_BITS 0x7FC00000U

/* Among numbers, words in no more than one row of this many are mistakes. */
#define STRAY_ONE_IN 20

/* The labels that one worker has read. */
struct label_tally {
    struct names texts;
    struct spelling *spellings; /* one for each of the texts */
    size_t capacity;
    bool overflowed;

    size_t rows;
    size_t word_rows;
    size_t first_word_line;
    char first_word[48];

    struct unlabelled_rows left_out;
    struct number_range range;

    size_t unseen_rows;
    bool incomplete; /* under `labels_optional`: some row has no usable label */
    char padding[CACHE_LINE];
};

struct worker_rows {
    size_t worker;
    struct range rows;
};

struct labels {
    const struct read_request *request;
    const char *path;
    enum task task;
    double offset;

    struct label_tally *tallies; /* [workers]; at the end the first takes in the others */
    size_t workers;              /* one more than the team has */
    struct worker_rows *runs;
    size_t run_count;
    size_t run_capacity;

    /* Against a schema: the plain name of each class, and its class. */
    struct names plain_names;
    uint32_t *classes;
};

/* Points `*text` at the name under which all spellings of its label meet. */
static void make_plain(const char **text, size_t *length, char room[NUMBER_NAME_SIZE])
{
    float value = 0;

    if (drove_label_kind(*text, *length, &value) == LABEL_NUMBER) {
        drove_label_plain_name(*text, *length, value, room);
        *text = room;
        *length = strlen(room);
    }
}

static bool index_classes(struct labels *labels, const struct names *classes, drove_error *error)
{
    labels->classes = drove_allocate(classes->count, sizeof *labels->classes, error);
    if (labels->classes == NULL) {
        return false;
    }

    for (size_t i = 0; i < classes->count; i++) {
        const char *name = name_at(classes, i);
        size_t length = strlen(name);
        char room[NUMBER_NAME_SIZE];

        make_plain(&name, &length, room);

        const uint32_t number = drove_names_add(&labels->plain_names, name, length, error);

        if (number == NO_NAME) {
            return false;
        }
        labels->classes[number] = (uint32_t)i;
    }
    return true;
}

struct labels *drove_labels_new(const struct read_request *request, const char *path,
                                size_t workers, drove_error *error)
{
    const struct schema *schema = request->schema;
    struct labels *labels = drove_allocate(1, sizeof *labels, error);

    if (labels == NULL) {
        return NULL;
    }
    labels->request = request;
    labels->path = path;
    labels->task = schema != NULL ? schema->task : request->settings->task;
    labels->offset = schema != NULL ? schema->target_offset : request->target_offset;
    labels->workers = workers + 1;
    labels->tallies = drove_allocate(labels->workers, sizeof *labels->tallies, error);
    if (labels->tallies == NULL ||
        (schema != NULL && !index_classes(labels, &schema->classes, error))) {
        drove_labels_free(labels);
        return NULL;
    }
    return labels;
}

void drove_labels_free(struct labels *labels)
{
    if (labels == NULL) {
        return;
    }
    for (size_t i = 0; labels->tallies != NULL && i < labels->workers; i++) {
        drove_names_free(&labels->tallies[i].texts);
        free(labels->tallies[i].spellings);
    }
    free(labels->tallies);
    free(labels->runs);
    drove_names_free(&labels->plain_names);
    free(labels->classes);
    free(labels);
}

static float stand_in_for(uint32_t spelling)
{
    const uint32_t bits = QUIET_NAN_BITS | spelling;
    float stand_in = 0;

    memcpy(&stand_in, &bits, sizeof stand_in);
    return stand_in;
}

static uint32_t spelling_of(float stand_in)
{
    uint32_t bits = 0;

    memcpy(&bits, &stand_in, sizeof bits);
    return bits & ~QUIET_NAN_BITS;
}

static float class_in_schema(const struct labels *labels, const char *text, size_t length)
{
    char room[NUMBER_NAME_SIZE];

    make_plain(&text, &length, room);

    const uint32_t number = drove_names_find(&labels->plain_names, text, length);

    return number != NO_NAME ? (float)labels->classes[number] : UNSEEN_CLASS;
}

static bool refuse(const struct labels *labels, enum label_kind kind, const char *text,
                   size_t length, size_t line, drove_error *error)
{
    static const char *const faults[] = {
        [LABEL_WORD] = "is not a number, which regression needs",
        [LABEL_INFINITE] = "is not a finite number that a float can hold",
    };

    if (length == 0) {
        return FAIL_AT(error, labels->path, line, "the label is missing");
    }
    return FAIL_AT(error, labels->path, line, "the label \"%.*s\" %s",
                   drove_quoted_length(text, length), text, faults[kind]);
}

static bool accept_negative(const struct labels *labels, const char *text, size_t length,
                            size_t line, drove_error *error)
{
    const char *loss = labels->request->settings->counts_for;

    return loss == NULL || labels->request->labels_optional ||
           FAIL_AT(error, labels->path, line,
                   "the label %.*s is negative, and --loss %s needs counts",
                   drove_quoted_length(text, length), text, loss);
}

/* Text that was copied from a document can have U+2212 or a dash for its minus signs. Taken for
 * words, negative numbers would turn a regression into classes, or split a class in two. */
static bool has_typeset_minus(const char *text, size_t length)
{
    const size_t sign = strlen("\u2212");
    float value = 0;

    return length > sign &&
           (memcmp(text, "\u2212", sign) == 0 || memcmp(text, "\u2013", sign) == 0) &&
           drove_label_kind(text + sign, length - sign, &value) == LABEL_NUMBER;
}

/* Keeps a spelling that is new to the tally, unless it has too many. */
static bool keep_spelling(struct label_tally *tally, const char *text, size_t length,
                          struct spelling spelling, drove_error *error)
{
    const size_t number = tally->texts.count;

    if (number == MAX_SPELLINGS) {
        tally->overflowed = true;
        return true;
    }
    if (!drove_reserve(&tally->spellings, &tally->capacity, number + 1, sizeof spelling, error)) {
        return false;
    }
    tally->spellings[number] = spelling;
    return drove_names_add(&tally->texts, text, length, error) != NO_NAME;
}

/* Parses a spelling that is not in the tally, and keeps it if that can still be of use. */
static bool read_spelling(const struct labels *labels, struct label_tally *tally, const char *text,
                          size_t length, size_t line, struct spelling *spelling, drove_error *error)
{
    enum label_kind kind = drove_label_kind(text, length, &spelling->value);

    /* The reader has judged that this "NA" is no missing label. */
    if (kind == LABEL_MISSING && length > 0) {
        kind = LABEL_WORD;
    }
    if (kind == LABEL_NUMBER && labels->offset != 0) {
        spelling->value = (float)(drove_decimal_as_double(text, text + length) - labels->offset);
        kind = isfinite(spelling->value) ? LABEL_NUMBER : LABEL_INFINITE;
    } else if (kind == LABEL_NUMBER && !tally->range.is_wide) {
        drove_range_add(&tally->range, drove_decimal_as_double(text, text + length));
    }
    if (has_typeset_minus(text, length) && !labels->request->labels_optional) {
        return FAIL_AT(error, labels->path, line,
                       "the label \"%.*s\" has a typeset minus sign: write \"-\"",
                       drove_quoted_length(text, length), text);
    }

    spelling->is_number = kind == LABEL_NUMBER;
    spelling->target = spelling->value;
    if (!spelling->is_number && (kind != LABEL_WORD || labels->task == TASK_REGRESS)) {
        spelling->target = labels->task == TASK_REGRESS ? NAN : UNSEEN_CLASS;
        tally->incomplete = true;
        return labels->request->labels_optional || refuse(labels, kind, text, length, line, error);
    }
    if (labels->task == TASK_REGRESS) {
        return spelling->value >= 0 || accept_negative(labels, text, length, line, error);
    }
    if (labels->request->schema != NULL) {
        spelling->target = class_in_schema(labels, text, length);
    } else if (tally->texts.count < MAX_SPELLINGS) {
        spelling->target = stand_in_for((uint32_t)tally->texts.count);
    }
    return keep_spelling(tally, text, length, *spelling, error);
}

bool drove_labels_add(struct labels *labels, size_t worker, const char *text, size_t length,
                      size_t line, float *target, drove_error *error)
{
    struct label_tally *tally = &labels->tallies[worker];
    struct spelling spelling = {0};

    *target = 0;
    if (labels->task == TASK_NONE) {
        return true;
    }

    const bool only_values_matter = tally->overflowed && labels->request->schema == NULL;
    const uint32_t known =
        only_values_matter ? NO_NAME : drove_names_find(&tally->texts, text, length);

    if (known != NO_NAME) {
        spelling = tally->spellings[known];
    } else if (!read_spelling(labels, tally, text, length, line, &spelling, error)) {
        return false;
    }

    if (!spelling.is_number && tally->word_rows++ == 0) {
        tally->first_word_line = line;
        snprintf(tally->first_word, sizeof tally->first_word, "%.*s",
                 drove_quoted_length(text, length), length > 0 ? text : "");
    }
    tally->rows++;
    tally->unseen_rows += labels->task == TASK_CLASSIFY && spelling.target == UNSEEN_CLASS;
    *target = spelling.target;
    return true;
}

bool drove_labels_leave_out(struct labels *labels, size_t worker, size_t line)
{
    if (labels->task == TASK_NONE || labels->request->labels_optional) {
        return false;
    }
    drove_unlabelled_add(&labels->tallies[worker].left_out, (struct unlabelled_rows){1, line});
    return true;
}

bool drove_labels_report_left_out(const struct labels *labels, drove_error *error)
{
    struct unlabelled_rows left_out = {0};
    size_t kept = 0;

    for (size_t worker = 0; worker < labels->workers; worker++) {
        drove_unlabelled_add(&left_out, labels->tallies[worker].left_out);
        kept += labels->tallies[worker].rows;
    }
    return drove_unlabelled_report(left_out, kept, labels->path, "label",
                                   &labels->request->settings->warnings, error);
}

bool drove_labels_place(struct labels *labels, size_t worker, struct range rows, drove_error *error)
{
    if (rows.count == 0 || labels->request->schema != NULL) {
        return true;
    }
    if (!drove_reserve(&labels->runs, &labels->run_capacity, labels->run_count + 1,
                       sizeof *labels->runs, error)) {
        return false;
    }
    labels->runs[labels->run_count++] = (struct worker_rows){worker, rows};
    return true;
}

/* ---- After the last row ---- */

static void add_counts(struct label_tally *total, const struct label_tally *part)
{
    if (part->word_rows > 0 &&
        (total->word_rows == 0 || part->first_word_line < total->first_word_line)) {
        total->first_word_line = part->first_word_line;
        memcpy(total->first_word, part->first_word, sizeof total->first_word);
    }
    drove_range_merge(&total->range, &part->range);
    total->rows += part->rows;
    total->word_rows += part->word_rows;
    total->unseen_rows += part->unseen_rows;
    total->incomplete |= part->incomplete;
    total->overflowed |= part->overflowed;
}

/* Three different numbers, one with a fraction, are never classes. Finding them among the first
 * spellings saves merging and sorting all. */
static bool are_plainly_values(const struct label_tally *tally)
{
    float distinct[3];
    size_t count = 0;
    bool has_fraction = false;

    for (size_t i = 0; i < tally->texts.count && !(has_fraction && count == 3); i++) {
        const float value = tally->spellings[i].value;

        has_fraction |= value != truncf(value);
        if (count < 3 && (count < 1 || value != distinct[0]) &&
            (count < 2 || value != distinct[1])) {
            distinct[count++] = value;
        }
    }
    return has_fraction && count == 3;
}

static bool merge_spellings(struct labels *labels, drove_error *error)
{
    struct label_tally *total = &labels->tallies[0];

    for (const struct label_tally *part = total + 1; part < total + labels->workers; part++) {
        for (size_t i = 0; i < part->texts.count && !total->overflowed; i++) {
            const char *text = name_at(&part->texts, i);

            if (drove_names_find(&total->texts, text, strlen(text)) == NO_NAME &&
                !keep_spelling(total, text, strlen(text), part->spellings[i], error)) {
                return false;
            }
        }
    }
    return true;
}

/* Whether the words among the labels are mistakes in a column of numbers, and not classes. */
static bool words_are_stray(const struct labels *labels, enum task task_of_numbers)
{
    const struct label_tally *total = &labels->tallies[0];
    const size_t words = total->word_rows;

    if (words == 0 || 2 * words >= total->rows) {
        return false;
    }
    return words == 1 || words * STRAY_ONE_IN <= total->rows ||
           (labels->task == TASK_AUTO && task_of_numbers == TASK_REGRESS);
}

static bool check_classes(const struct labels *labels, const struct names *classes,
                          drove_error *error)
{
    if (labels->tallies[0].overflowed || classes->count > MAX_CLASSES) {
        return FAIL_AT(error, labels->path, 0,
                       "the labels have more than %zu classes, which is the limit", MAX_CLASSES);
    }
    if (classes->count == 1 && labels->request->growing == NULL) {
        const char *name = name_at(classes, 0);

        return FAIL_AT(error, labels->path, 0,
                       "every row has the label \"%.*s\", and a classifier needs two classes",
                       drove_quoted_length(name, strlen(name)), name);
    }
    return true;
}

/* Whole numbers that repeat may be codes, such as 1 to 26 for letters. */
static void warn_if_like_classes(const struct labels *labels, size_t distinct)
{
    const struct label_tally *total = &labels->tallies[0];
    bool are_whole = true;

    if (distinct < 2 || distinct > MOST_LIKELY_CLASSES || 2 * distinct > total->rows) {
        return;
    }
    for (size_t i = 0; i < total->texts.count; i++) {
        are_whole &= total->spellings[i].value == truncf(total->spellings[i].value);
    }
    if (are_whole && drove_range_offset(&total->range) == 0) {
        drove_warn(&labels->request->settings->warnings,
                   "%s: the labels are %zu different whole numbers, and are read as values; give "
                   "--task classify if they are classes, or --task regress if not",
                   labels->path, distinct);
    }
}

/* Sets the task, and for classes the target of each spelling in the first tally. */
static bool settle_task(struct labels *labels, struct schema *schema, drove_error *error)
{
    struct label_tally *total = &labels->tallies[0];
    const bool may_be_values = labels->task == TASK_AUTO && total->word_rows == 0;
    enum task task_of_numbers = TASK_REGRESS;

    if (may_be_values && are_plainly_values(total)) {
        schema->task = TASK_REGRESS;
        return true;
    }
    if (!merge_spellings(labels, error) ||
        (!total->overflowed &&
         !drove_classes_of_spellings(&total->texts, total->spellings, &schema->classes,
                                     &task_of_numbers, error))) {
        return false;
    }
    if (words_are_stray(labels, task_of_numbers)) {
        return FAIL_AT(error, labels->path, total->first_word_line,
                       "the label \"%s\" is not a number, but %zu of the %zu labels are",
                       total->first_word, total->rows - total->word_rows, total->rows);
    }

    /* With a large offset, many different fractions can round to two floats. */
    if (drove_range_offset(&total->range) != 0 && total->range.has_fractions &&
        total->texts.count > 2) {
        task_of_numbers = TASK_REGRESS;
    }
    if (may_be_values && task_of_numbers == TASK_REGRESS) {
        warn_if_like_classes(labels, schema->classes.count);
        schema->task = TASK_REGRESS;
        drove_names_free(&schema->classes);
        return true;
    }
    schema->task = TASK_CLASSIFY;
    return check_classes(labels, &schema->classes, error);
}

struct replacement {
    const struct labels *labels;
    const struct dataset *dataset;
};

/* Gives a worker's spellings the classes that they have in the first tally. */
static void copy_classes(const struct labels *labels, size_t worker)
{
    const struct label_tally *total = &labels->tallies[0];
    const struct label_tally *part = &labels->tallies[worker];

    for (size_t i = 0; i < part->texts.count; i++) {
        const char *text = name_at(&part->texts, i);

        part->spellings[i].target =
            total->spellings[drove_names_find(&total->texts, text, strlen(text))].target;
    }
}

static void replace_stand_ins(const struct member *member, void *context)
{
    const struct replacement *replacement = context;
    const struct labels *labels = replacement->labels;
    const bool classifies = replacement->dataset->schema.task == TASK_CLASSIFY;
    float *targets = replacement->dataset->rows.targets;

    for (size_t worker = 1 + member->index; classifies && worker < labels->workers;
         worker += member->count) {
        copy_classes(labels, worker);
    }
    drove_team_wait(member);

    for (size_t i = member->index; i < labels->run_count; i += member->count) {
        const struct worker_rows run = labels->runs[i];

        for (size_t row = run.rows.first; row < run.rows.first + run.rows.count; row++) {
            if (isnan(targets[row])) {
                const struct spelling *spelling =
                    &labels->tallies[run.worker].spellings[spelling_of(targets[row])];

                targets[row] = classifies ? spelling->target : spelling->value;
            }
        }
    }
}

static bool settle_targets(struct labels *labels, const struct dataset *dataset, drove_error *error)
{
    const struct team_job job = {
        .workers = labels->workers - 1,
        .work = replace_stand_ins,
        .context = &(struct replacement){labels, dataset},
    };

    if (dataset->rows.targets == NULL) {
        return true;
    }
    return (labels->run_count > 0 ||
            drove_labels_place(labels, 0, (struct range){0, dataset->rows.count}, error)) &&
           drove_team_run(&job, error);
}

bool drove_labels_finish(struct labels *labels, struct dataset *dataset, drove_error *error)
{
    const struct read_request *request = labels->request;
    struct label_tally *total = &labels->tallies[0];

    for (size_t worker = 1; worker < labels->workers; worker++) {
        add_counts(total, &labels->tallies[worker]);
    }
    if (labels->task == TASK_NONE || total->incomplete) {
        free(dataset->rows.targets);
        dataset->rows.targets = NULL;
    }
    if (request->schema != NULL) {
        /* Rows that are only to be predicted often carry a dummy label. */
        const bool unused =
            total->incomplete || (request->labels_optional && request->sink != NULL);
        const struct unseen unseen = {.labels = unused ? 0 : total->unseen_rows};

        drove_warn_unseen(&unseen, labels->path, &request->settings->warnings);
        return true;
    }

    dataset->schema.task = labels->task;
    if (labels->task != TASK_NONE && labels->task != TASK_REGRESS &&
        (!settle_task(labels, &dataset->schema, error) ||
         !settle_targets(labels, dataset, error))) {
        return false;
    }
    if (dataset->schema.task == TASK_REGRESS && request->settings->counts_for == NULL) {
        dataset->schema.target_offset =
            labels->offset != 0 ? labels->offset : drove_range_offset(&total->range);
    }
    return true;
}
