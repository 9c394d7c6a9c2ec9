/* The right separator cuts the lines into equally many cells, and leaves numbers whole. The second
 * test decides for "1,5;2,5", which commas cut as evenly as semicolons do. */
#include "formats/table/sniff/sample.h"

#include "base/memory.h"
#include "formats/table/parse/number.h"

#include <strings.h>

#define HEAD_BYTES ((size_t)128 << 10)
#define MAX_HEAD_BYTES ((size_t)16 << 20)
#define LEAST_LINES 32
#define TRIAL_RECORDS 200
#define SAMPLE_RECORDS 2000

/* A tie goes to the first. */
static const struct {
    char separator;
    const char *name;
} separators[] = {
    {'\t', "tabs"},
    {';', "semicolons"},
    {'|', "bars"},
    {',', "commas"},
    {SEPARATOR_COLONS, "double colons"},
    {SEPARATOR_BLANKS, "spaces"},
};

const char *drove_separator_name(char separator)
{
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (separators[i].separator == separator) {
            return separators[i].name;
        }
    }
    return separator == SEPARATOR_NONE ? "nothing" : "the character after sep=";
}

/* Whole lines from the start of the stream, and enough of them even if they are long. */
static bool peek_head(struct stream *stream, struct cell *head, drove_error *error)
{
    for (size_t wanted = HEAD_BYTES;; wanted *= 2) {
        size_t line_ends = 0;
        size_t whole = 0;

        if (!drove_stream_peek(stream, wanted, &head->text, &head->length, error)) {
            return false;
        }
        if (head->length < wanted) {
            return true;
        }
        for (size_t i = 0; i < head->length; i++) {
            if (head->text[i] == '\n' || head->text[i] == '\r') {
                line_ends += whole < i;
                whole = i + 1;
            }
        }
        if (line_ends >= (wanted < MAX_HEAD_BYTES ? LEAST_LINES : 2)) {
            head->length = whole;
            return true;
        }
        if (wanted >= MAX_RECORD_BYTES) {
            return FAIL_AT(error, drove_stream_name(stream), line_ends + 1,
                           "the line is longer than the limit of %zu MiB", MAX_RECORD_BYTES >> 20);
        }
    }
}

/* Excel's first line "sep=;", or 0. */
static char declared_separator(struct cell head)
{
    if (!drove_cell_strip_prefix(&head, "sep=|\"sep=|") || head.length < 2 ||
        (unsigned char)head.text[0] >= 0x80 || strchr("\"\r\n:", head.text[0]) != NULL ||
        (strchr("\"\r\n", head.text[1]) == NULL && head.text[1] != head.text[0])) {
        return 0;
    }
    return head.text[0];
}

static bool is_remark(const struct record *record)
{
    return record->first_byte == '#' && drove_record_is_decoration(record, record->count);
}

static int compare_sizes(const void *a, const void *b)
{
    const size_t first = *(const size_t *)a;
    const size_t second = *(const size_t *)b;

    return (first > second) - (first < second);
}

/* Single cells are titles and notes, unless there is nothing else. A tie goes to the wider. */
static void find_usual_shape(struct sample *sample)
{
    size_t counts[SAMPLE_RECORDS];
    size_t used = 0;

    for (size_t i = 0; i < sample->count; i++) {
        if (sample->records[i].count > 1 && !is_remark(&sample->records[i])) {
            counts[used++] = sample->records[i].count;
        }
    }
    qsort(counts, used, sizeof *counts, compare_sizes);

    sample->usual_count = 1;
    for (size_t i = 0, run = 0, longest = 0; i < used; i++) {
        run = i > 0 && counts[i] == counts[i - 1] ? run + 1 : 1;
        if (run >= longest) {
            longest = run;
            sample->usual_count = counts[i];
        }
    }
    for (size_t i = 0; i < sample->count; i++) {
        if (sample->records[i].count == sample->usual_count && !is_remark(&sample->records[i])) {
            sample->usual_extent = larger(sample->usual_extent, sample->records[i].extent);
        }
    }
}

static bool keep_record(struct sample *sample, const struct record *record, drove_error *error)
{
    if (!drove_reserve(&sample->records, &sample->capacity, sample->count + 1, sizeof *record,
                       error) ||
        !drove_record_copy(&sample->records[sample->count], record, error)) {
        return false;
    }
    sample->count++;
    return true;
}

/* Malformed text only ends the sample: it may be the head's cut, or the wrong separator, and the
 * real reading will report what is left. */
static bool cut_head(struct sample *sample, struct stream *stream, struct cell head, size_t most,
                     drove_error *error)
{
    char *copy = drove_copy_text(head.text, head.length, error);
    struct records records;
    drove_error fault = {0};

    if (copy == NULL) {
        return false;
    }
    drove_records_open(&records, drove_stream_name(stream), sample->separator,
                       (struct cell){copy, head.length}, 1);

    bool more = true;

    while (more && sample->count < most) {
        more = drove_records_next(&records, &fault) && records.record.count > 0 &&
               keep_record(sample, &records.record, &fault);
    }
    sample->is_too_wide = records.is_too_wide;
    drove_records_close(&records);
    free(copy);
    find_usual_shape(sample);

    if (fault.status == DROVE_NO_MEMORY) {
        *error = fault;
        return false;
    }
    sample->fault = fault;
    return true;
}

static double score(const struct sample *sample)
{
    double records = 0;
    double even = 0;
    double singles = 0;
    double cells = 0;
    double numbers = 0;

    for (size_t i = 0; i < sample->count && sample->usual_count > 1; i++) {
        const struct record *record = &sample->records[i];

        /* What stands above the first even record may be a title. */
        records +=
            !is_remark(record) && (even > 0 || record->count == sample->usual_count || i == 0);
        singles += record->count == 1 && !is_remark(record);
        if (is_remark(record) || record->count != sample->usual_count) {
            continue;
        }
        even++;
        for (size_t column = 0; column < record->extent; column++) {
            struct number number;

            cells += record->cells[column].length > 0;
            numbers += drove_number_read(record->cells[column], &number);
        }
    }

    /* A single column with spaces in some of its cells. */
    if (even == 0 || (sample->separator == SEPARATOR_BLANKS && singles >= even)) {
        return 0;
    }

    /* Spaces also stand inside cells, as in "Room 101", so they must win clearly. */
    const bool is_doubtful = sample->separator == SEPARATOR_BLANKS && numbers < 0.99 * cells;

    return even / records + 0.5 * numbers / cells - (is_doubtful ? 0.3 : 0);
}

/* Prose stands between spaces only in quotes, and a header that is just its name has no separator.
 */
static bool may_separate(char separator, struct cell head, struct prose prose)
{
    const size_t length = prose.column != NULL ? strlen(prose.column) : 0;

    if (length > 0 && head.length > length && strncasecmp(head.text, prose.column, length) == 0 &&
        (head.text[length] == '\r' || head.text[length] == '\n')) {
        return false;
    }
    return !prose.is_expected || separator != SEPARATOR_BLANKS ||
           (head.length > 0 && head.text[0] == '"');
}

static bool choose_separator(struct stream *stream, struct cell head, struct prose prose,
                             char *chosen, drove_error *error)
{
    double best = 0;

    *chosen = SEPARATOR_NONE;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (!may_separate(separators[i].separator, head, prose)) {
            continue;
        }

        struct sample trial = {.separator = separators[i].separator};
        const bool is_cut = cut_head(&trial, stream, head, TRIAL_RECORDS, error);
        const double trial_score = score(&trial);

        /* Then the real reading names the limit. */
        if (trial.is_too_wide && best == 0 && *chosen == SEPARATOR_NONE) {
            *chosen = trial.separator;
        }
        if (trial_score > best) {
            best = trial_score;
            *chosen = trial.separator;
        }
        drove_sample_free(&trial);
        if (!is_cut) {
            return false;
        }
    }
    return true;
}

/* Text of these kinds falls into even columns, and would be learnt from as nonsense. */
static bool refuse_other_formats(const struct sample *sample, const char *path, drove_error *error)
{
    static const struct {
        const char *starts;
        const char *advice;
    } formats[] = {
        {"{\"|[{|[[|", "JSON: save it as CSV"},
        {"<!doctype|<html|<?xml|", "a web page or XML: download the data itself, as CSV"},
        {"@relation|", "ARFF: save it as CSV"},
        {"%%matrixmarket|", "a Matrix Market file: remove the lines above the first entry"},
    };

    for (size_t line = 0; line < sample->count; line++) {
        for (size_t i = 0; i < COUNT_OF(formats); i++) {
            struct cell first = sample->records[line].cells[0];

            if (sample->records[line].first_byte != '"' &&
                drove_cell_strip_prefix(&first, formats[i].starts)) {
                return FAIL_AT(error, path, 0, "this is %s", formats[i].advice);
            }
        }

        /* Only ARFF's comments come before the telling line. */
        if (sample->records[line].first_byte != '%') {
            break;
        }
    }
    return true;
}

bool drove_sample_take(struct sample *sample, struct stream *stream, struct prose prose,
                       drove_error *error)
{
    struct cell head;

    *sample = (struct sample){0};
    if (!peek_head(stream, &head, error)) {
        return false;
    }

    const char declared = declared_separator(head);

    if (declared != 0) {
        sample->separator = declared;
        while (head.length > 0 && head.text[0] != '\r' && head.text[0] != '\n') {
            head = cell_from(head, 1);
        }
    }
    if (sample->separator == 0 &&
        !choose_separator(stream, head, prose, &sample->separator, error)) {
        return false;
    }
    return cut_head(sample, stream, head, SAMPLE_RECORDS, error) &&
           refuse_other_formats(sample, drove_stream_name(stream), error);
}

void drove_sample_free(struct sample *sample)
{
    for (size_t i = 0; i < sample->count; i++) {
        free(sample->records[i].cells);
    }
    free(sample->records);
    *sample = (struct sample){0};
}
