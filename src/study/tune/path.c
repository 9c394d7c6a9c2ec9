#include "study/tune/path.h"

#include <math.h>
#include <string.h>

bool drove_takes_warm_start(const struct trial *trial, const struct schema *schema)
{
    const struct train_settings *settings = &trial->options.train;
    const struct model_kind *kind = settings->model.kind;
    const bool is_linear_by_default =
        settings->model.hidden.count == 0 && schema->source != SOURCE_RATINGS;
    const bool is_convex = kind != NULL ? kind->is_convex : is_linear_by_default;

    return is_convex && !settings->is_experiment && !isnan(settings->stop.tolerance);
}

static const struct objective_settings *objective_of(const struct trial *trial)
{
    return &trial->options.train.objective;
}

static bool is_penalty(const struct option_spec *option)
{
    return strcmp(option->name, "l2") == 0 || strcmp(option->name, "l1") == 0;
}

/* Zero if they differ only in the size of their penalties. */
static int compare_other_options(const struct trial *a, const struct trial *b)
{
    int order = !isnan(objective_of(a)->l2) - !isnan(objective_of(b)->l2);

    for (size_t i = 0; order == 0 && drove_option_table[i].name != NULL; i++) {
        const char *of_a = a->options.given[i];
        const char *of_b = b->options.given[i];

        if (!is_penalty(&drove_option_table[i])) {
            order = strcmp(of_a != NULL ? of_a : "", of_b != NULL ? of_b : "");
        }
    }
    return order;
}

static int larger_first(double a, double b)
{
    return (a < b) - (a > b);
}

static int along_paths(const void *left, const void *right)
{
    const struct trial *a = *(struct trial *const *)left;
    const struct trial *b = *(struct trial *const *)right;
    int order = compare_other_options(a, b);

    order = order != 0 ? order : larger_first(objective_of(a)->l1, objective_of(b)->l1);
    order = order != 0 ? order : larger_first(objective_of(a)->l2, objective_of(b)->l2);
    return order != 0 ? order : (a > b) - (a < b);
}

bool drove_find_paths(struct paths *paths, struct trial *trials, size_t count, size_t longest,
                      const struct schema *schema, struct pool *pool)
{
    struct trial **order = drove_pool_take(pool, count, sizeof(struct trial *));

    *paths = (struct paths){order, drove_pool_take(pool, count + 1, sizeof *paths->starts), 0};
    if (order == NULL || paths->starts == NULL) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = &trials[i];
    }
    qsort((void *)order, count, sizeof(struct trial *), along_paths);

    for (size_t i = 0; i < count; i++) {
        const bool goes_on = i > 0 && i - paths->starts[paths->count - 1] < longest &&
                             drove_takes_warm_start(order[i], schema) &&
                             compare_other_options(order[i - 1], order[i]) == 0;

        if (!goes_on) {
            paths->starts[paths->count++] = i;
        }
    }
    paths->starts[paths->count] = count;
    return true;
}
