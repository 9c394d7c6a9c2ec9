#include "data/classes.h"

#include "base/memory.h"
#include "data/id_map.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MOST_WHOLE_CLASSES 20

enum task drove_task_of_numbers(size_t distinct, bool all_whole)
{
    const bool classify = distinct == 2 || (all_whole && distinct <= MOST_WHOLE_CLASSES);

    return classify ? TASK_CLASSIFY : TASK_REGRESS;
}

void drove_number_name(float value, char name[NUMBER_NAME_SIZE])
{
    if (value == truncf(value)) {
        snprintf(name, NUMBER_NAME_SIZE, "%.0f", value == 0 ? 0.0 : (double)value);
        return;
    }
    for (int digits = 1; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(name, NUMBER_NAME_SIZE, "%.*g", digits, (double)value);
        if (strtof(name, NULL) == value) {
            return;
        }
    }
}

float drove_class_named(const struct schema *schema, const char *name)
{
    const uint32_t number = drove_names_find(&schema->classes, name, strlen(name));

    return number != NO_NAME ? (float)number : UNSEEN_CLASS;
}

bool drove_class_value(const char *name, float *value)
{
    char *end = NULL;

    /* strtof alone would also take hexadecimal. */
    *value = strtof(name, &end);
    return end != name && *end == '\0' && name[strspn(name, "+-.0123456789e")] == '\0' &&
           isfinite(*value);
}

/* The different values among the targets. */
struct distinct {
    struct id_map numbers; /* from a value's bits to a number from 1 */
    float *values;
    size_t count;
    size_t capacity;
    bool all_whole;
};

static uint32_t bits_of(float value)
{
    uint32_t bits = 0;

    memcpy(&bits, &value, sizeof bits);
    return value == 0 ? 0 : bits; /* -0 is 0 */
}

/* Stops on finding more than `most`. */
static bool find_distinct(struct distinct *distinct, const float *targets, size_t count,
                          size_t most, drove_error *error)
{
    for (size_t i = 0; i < count && distinct->count <= most; i++) {
        if (id_map_get(&distinct->numbers, bits_of(targets[i])) != 0) {
            continue;
        }
        if (!drove_id_map_add(&distinct->numbers, bits_of(targets[i]), 1, error) ||
            !drove_reserve(&distinct->values, &distinct->capacity, distinct->count + 1,
                           sizeof *distinct->values, error)) {
            return false;
        }
        distinct->values[distinct->count++] = targets[i];
        distinct->all_whole &= targets[i] == truncf(targets[i]);
    }
    return true;
}

static int compare_floats(const void *a, const void *b)
{
    const float left = *(const float *)a;
    const float right = *(const float *)b;

    return (left > right) - (left < right);
}

static bool make_classes(struct names *classes, struct distinct *distinct, float *targets,
                         size_t count, drove_error *error)
{
    if (distinct->count > MAX_CLASSES) {
        return FAIL(error, DROVE_BAD_INPUT,
                    "the targets have more than %zu classes, which is the limit", MAX_CLASSES);
    }
    if (distinct->count > 1) {
        qsort(distinct->values, distinct->count, sizeof *distinct->values, compare_floats);
    }

    for (size_t number = 0; number < distinct->count; number++) {
        const float value = distinct->values[number];
        char name[NUMBER_NAME_SIZE];

        drove_number_name(value, name);
        if (drove_names_add(classes, name, strlen(name), error) == NO_NAME ||
            !drove_id_map_add(&distinct->numbers, bits_of(value), (uint32_t)number, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        targets[i] = (float)id_map_column(&distinct->numbers, bits_of(targets[i]));
    }
    return true;
}

bool drove_classes_from_numbers(struct schema *schema, enum task task, float *targets, size_t count,
                                drove_error *error)
{
    struct distinct distinct = {.all_whole = true};

    schema->task = task;
    if (task == TASK_REGRESS || task == TASK_NONE) {
        return true;
    }

    const size_t most = task == TASK_AUTO ? MOST_WHOLE_CLASSES : MAX_CLASSES;
    bool done = find_distinct(&distinct, targets, count, most, error);

    if (done && task == TASK_AUTO) {
        schema->task = drove_task_of_numbers(distinct.count, distinct.all_whole);
    }
    if (done && schema->task == TASK_CLASSIFY) {
        done = make_classes(&schema->classes, &distinct, targets, count, error);
    }
    drove_id_map_free(&distinct.numbers);
    free(distinct.values);
    return done;
}
