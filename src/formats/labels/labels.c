/* Whether labels are classes or values is known only after the last row. Until then each distinct
 * spelling is kept, and a row's stand-in is a NaN that carries the number of its spelling. Once
 * there are too many spellings for classes, a row's stand-in is simply its value. */
#include "formats/labels/labels.h"

#include "base/memory.h"
#include "data/conform.h"
#include "formats/io/text.h"
#include "formats/labels/label_text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_SPELLINGS (2 * MAX_CLASSES)
#define QUIET_NAN_BITS 0x7FC00000U

/* Among numbers, words in no more than one row of this many are mistakes. */
#define STRAY_ONE_IN 20

struct labels {
    const struct read_request *request;
    const char *path;
    enum task task;

    struct names texts;
    struct spelling *spellings; /* one for each of the texts */
    size_t capacity;
    bool overflowed;

    size_t rows;
    size_t word_rows;
    size_t first_word_line;
    char first_word[48];

    /* Against a schema: the plain name of each class, and its class. */
    struct names plain_names;
    uint32_t *classes;
    size_t unseen_rows;
    bool incomplete; /* under `labels_optional`: some row has no usable label */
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
                                drove_error *error)
{
    const struct schema *schema = request->schema;
    struct labels *labels = drove_allocate(1, sizeof *labels, error);

    if (labels == NULL) {
        return NULL;
    }
    labels->request = request;
    labels->path = path;
    labels->task = schema != NULL ? schema->task : request->settings->task;
    if (schema != NULL && !index_classes(labels, &schema->classes, error)) {
        drove_labels_free(labels);
        return NULL;
    }
    return labels;
}

void drove_labels_free(struct labels *labels)
{
    if (labels != NULL) {
        drove_names_free(&labels->texts);
        drove_names_free(&labels->plain_names);
        free(labels->spellings);
        free(labels->classes);
        free(labels);
    }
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
        [LABEL_MISSING] = "marks a missing value, and every row needs a label",
        [LABEL_INFINITE] = "is not a finite number that a float can hold",
    };

    if (length == 0) {
        return FAIL_AT(error, labels->path, line, "the label is missing");
    }
    return FAIL_AT(error, labels->path, line, "the label \"%.*s\" %s",
                   drove_quoted_length(text, length), text, faults[kind]);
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

/* Works out a spelling that is not among the texts, and keeps it if that can still be of use. */
static bool meet(struct labels *labels, const char *text, size_t length, size_t line,
                 struct spelling *spelling, drove_error *error)
{
    const enum label_kind kind = drove_label_kind(text, length, &spelling->value);
    const size_t number = labels->texts.count;

    if (has_typeset_minus(text, length) && !labels->request->labels_optional) {
        return FAIL_AT(error, labels->path, line,
                       "the label \"%.*s\" has a typeset minus sign: write \"-\"",
                       drove_quoted_length(text, length), text);
    }

    spelling->is_number = kind == LABEL_NUMBER;
    spelling->target = spelling->value;
    if (!spelling->is_number && (kind != LABEL_WORD || labels->task == TASK_REGRESS)) {
        spelling->target = labels->task == TASK_REGRESS ? NAN : UNSEEN_CLASS;
        labels->incomplete = true;
        return labels->request->labels_optional || refuse(labels, kind, text, length, line, error);
    }
    if (labels->task == TASK_REGRESS) {
        return true;
    }
    if (labels->request->schema != NULL) {
        spelling->target = class_in_schema(labels, text, length);
    }
    if (number == MAX_SPELLINGS) {
        labels->overflowed = true;
        return true;
    }

    if (!drove_reserve(&labels->spellings, &labels->capacity, number + 1, sizeof *spelling,
                       error) ||
        drove_names_add(&labels->texts, text, length, error) == NO_NAME) {
        return false;
    }
    if (labels->request->schema == NULL) {
        spelling->target = stand_in_for((uint32_t)number);
    }
    labels->spellings[number] = *spelling;
    return true;
}

bool drove_labels_add(struct labels *labels, const char *text, size_t length, size_t line,
                      float *target, drove_error *error)
{
    struct spelling spelling = {0};

    *target = 0;
    if (labels->task == TASK_NONE) {
        return true;
    }

    const bool only_values_matter = labels->overflowed && labels->request->schema == NULL;
    const uint32_t known =
        only_values_matter ? NO_NAME : drove_names_find(&labels->texts, text, length);

    if (known != NO_NAME) {
        spelling = labels->spellings[known];
    } else if (!meet(labels, text, length, line, &spelling, error)) {
        return false;
    }

    if (!spelling.is_number && labels->word_rows++ == 0) {
        labels->first_word_line = line;
        snprintf(labels->first_word, sizeof labels->first_word, "%.*s",
                 drove_quoted_length(text, length), length > 0 ? text : "");
    }
    labels->rows++;
    labels->unseen_rows += labels->task == TASK_CLASSIFY && spelling.target == UNSEEN_CLASS;
    *target = spelling.target;
    return true;
}

/* Whether the words among the labels are mistakes in a column of numbers, and not classes. */
static bool words_are_stray(const struct labels *labels, enum task task_of_numbers)
{
    const size_t words = labels->word_rows;

    if (words == 0 || 2 * words >= labels->rows) {
        return false;
    }
    return words == 1 || words * STRAY_ONE_IN <= labels->rows ||
           (labels->task == TASK_AUTO && task_of_numbers == TASK_REGRESS);
}

/* Sets the task, and for classes the target of each spelling. */
static bool settle_task(struct labels *labels, struct schema *schema, drove_error *error)
{
    enum task task_of_numbers = TASK_REGRESS;

    if (!labels->overflowed &&
        !drove_classes_of_spellings(&labels->texts, labels->spellings, &schema->classes,
                                    &task_of_numbers, error)) {
        return false;
    }
    if (words_are_stray(labels, task_of_numbers)) {
        return FAIL_AT(error, labels->path, labels->first_word_line,
                       "the label \"%s\" is not a number, but %zu of the %zu labels are",
                       labels->first_word, labels->rows - labels->word_rows, labels->rows);
    }

    if (labels->task == TASK_AUTO && labels->word_rows == 0 && task_of_numbers == TASK_REGRESS) {
        schema->task = TASK_REGRESS;
        drove_names_free(&schema->classes);
        return true;
    }

    schema->task = TASK_CLASSIFY;
    if (labels->overflowed || schema->classes.count > MAX_CLASSES) {
        return FAIL_AT(error, labels->path, 0,
                       "the labels have more than %zu classes, which is the limit", MAX_CLASSES);
    }
    if (schema->classes.count == 1) {
        const char *name = name_at(&schema->classes, 0);

        return FAIL_AT(error, labels->path, 0,
                       "every row has the label \"%.*s\", and a classifier needs two classes",
                       drove_quoted_length(name, strlen(name)), name);
    }
    return true;
}

static void replace_stand_ins(const struct labels *labels, enum task task, struct rows *rows)
{
    for (size_t row = 0; rows->targets != NULL && row < rows->count; row++) {
        if (isnan(rows->targets[row])) {
            const struct spelling *spelling = &labels->spellings[spelling_of(rows->targets[row])];

            rows->targets[row] = task == TASK_CLASSIFY ? spelling->target : spelling->value;
        }
    }
}

bool drove_labels_finish(struct labels *labels, struct dataset *dataset, drove_error *error)
{
    const struct read_request *request = labels->request;

    if (labels->task == TASK_NONE || labels->incomplete) {
        free(dataset->rows.targets);
        dataset->rows.targets = NULL;
    }
    if (request->schema != NULL) {
        /* Rows that are only to be predicted often carry a dummy label. */
        const bool unused =
            labels->incomplete || (request->labels_optional && request->sink != NULL);
        const struct unseen unseen = {.labels = unused ? 0 : labels->unseen_rows};

        drove_warn_unseen(&unseen, labels->path, &request->settings->warnings);
        return true;
    }

    dataset->schema.task = labels->task;
    if (labels->task == TASK_NONE || labels->task == TASK_REGRESS) {
        return true;
    }
    if (!settle_task(labels, &dataset->schema, error)) {
        return false;
    }
    replace_stand_ins(labels, dataset->schema.task, &dataset->rows);
    return true;
}
