/* The rules that make labels into classes, wherever they come from. */
#ifndef DROVE_DATA_CLASSES_H
#define DROVE_DATA_CLASSES_H

#include "data/dataset.h"

#define MAX_CLASSES ((size_t)100000)

/* Room for any float written without an exponent. */
#define NUMBER_NAME_SIZE 64

/* What TASK_AUTO means for labels that are all numbers. */
enum task drove_task_of_numbers(size_t distinct, bool all_whole);

/* "3", "16777216", "0.1": a whole number in full, or the fewest digits that read back as `value`.
 */
void drove_number_name(float value, char name[NUMBER_NAME_SIZE]);

/* The number of a schema's class, as a target, or UNSEEN_CLASS. */
float drove_class_named(const struct schema *schema, const char *name);

/* False if the class's name is a word. */
bool drove_class_value(const char *name, float *value);

/* Settles the task of `schema` for targets that are finite numbers. If it is to classify, fills
 * in the classes and replaces each target by the number of its class. */
bool drove_classes_from_numbers(struct schema *schema, enum task task, float *targets, size_t count,
                                drove_error *error);

#endif
