/* Turns the labels of a file, one at a time, into a task, classes and targets. "+1", "1" and
 * "1.0" are one label. */
#ifndef DROVE_FORMATS_LABELS_LABELS_H
#define DROVE_FORMATS_LABELS_LABELS_H

#include "base/sizes.h"
#include "formats/read.h"

struct labels;

/* False under TASK_NONE: labels may then be absent or anything at all, and rows get no targets. */
static inline bool labels_are_wanted(const struct read_request *request)
{
    return (request->schema != NULL ? request->schema->task : request->settings->task) != TASK_NONE;
}

/* `path` names the file in messages. So many workers may add labels at once, and one more
 * between their turns. */
struct labels *drove_labels_new(const struct read_request *request, const char *path,
                                size_t workers, drove_error *error);
void drove_labels_free(struct labels *labels);

/* Adds the label of a worker's next row. Against a schema `*target` is final; otherwise it is a
 * stand-in that drove_labels_finish replaces. Call it for every row, also those of other
 * ranks. An empty label is an error, but under `labels_optional` it gives UNSEEN_CLASS or NaN, and
 * drove_labels_finish then drops all targets. */
bool drove_labels_add(struct labels *labels, size_t worker, const char *text, size_t length,
                      size_t line, float *target, drove_error *error);

/* For a row whose label is missing: counts it, and returns true, if it is to be left out. If not,
 * as under `labels_optional`, add an empty label. */
bool drove_labels_leave_out(struct labels *labels, size_t worker, size_t line);

/* After the last row: warns of the rows that were left out, or fails if that was all of them. */
bool drove_labels_report_left_out(const struct labels *labels, drove_error *error);

/* Notes that these rows of the data set hold a worker's stand-ins. One worker alone need not. */
bool drove_labels_place(struct labels *labels, size_t worker, struct range rows,
                        drove_error *error);

/* Sets the task and classes of a learnt schema and settles the kept rows' targets. Against a
 * schema it only warns of unseen classes. A `target_offset` in the learnt schema that the request
 * lacked has not been taken off the targets: the file is to be read again with it. */
bool drove_labels_finish(struct labels *labels, struct dataset *dataset, drove_error *error);

#endif
