#include "base/sizes.h"
#include "cli/commands/inspect.h"
#include "cli/commands/studies.h"
#include "cli/output/json.h"
#include "cli/output/print.h"
#include "study/inspect/inspect.h"

#include <math.h>
#include <string.h>

#define CLASSES_SHOWN 20

/* Hogwild! pays where a row touches under this share of the weights, and the work is worth a team.
 */
#define SPARSE_SHARE 0.01
#define LARGE_NONZEROS 1000000

/* Accuracy says little once one class has this many times the rows of another. */
#define IMBALANCE 10

struct findings {
    const struct problem *problem;
    const struct schema *schema;
    struct inspection inspection;
    char *command;
};

static bool suits_hogwild(const struct findings *findings)
{
    const struct model_kind *kind = findings->problem->settings.model.kind;
    const size_t nonzeros = findings->inspection.sparsity.nonzeros;
    const double cells =
        (double)findings->problem->training.count * (double)findings->schema->features;

    return (kind->row_step != NULL || kind->block_step != NULL) && nonzeros >= LARGE_NONZEROS &&
           (double)nonzeros <= SPARSE_SHARE * cells;
}

static bool is_imbalanced(const struct findings *findings)
{
    size_t fewest = SIZE_MAX;
    size_t most = 0;

    for (size_t k = 0; k < findings->schema->classes.count; k++) {
        fewest = smaller(fewest, findings->inspection.class_rows[k]);
        most = larger(most, findings->inspection.class_rows[k]);
    }
    return most / IMBALANCE >= fewest;
}

/* Lines of "user item rating" also read as a table of three numbers. */
static bool may_be_ratings(const struct arguments *arguments, const struct dataset *data)
{
    const struct schema *schema = &data->schema;
    bool may_be = given_text(arguments, "model") == NULL && schema->column_count == 3 &&
                  schema->columns[2].kind == COLUMN_LABEL && schema->features == 2 &&
                  data->rows.layout == LAYOUT_DENSE;

    for (size_t i = 0; may_be && i < 2 * data->rows.count; i++) {
        may_be = data->rows.values[i] >= 0 && data->rows.values[i] == floorf(data->rows.values[i]);
    }
    return may_be;
}

/* Keeps the options that the user gave, since they say how to read the file. */
static void write_command(FILE *file, const struct arguments *arguments,
                          const struct findings *findings)
{
    const char *path = arguments->operands[0];

    fputs(path[0] == '-' && path[1] != '\0' ? "drove train ./" : "drove train ", file);
    write_shell_word(file, path);

    for (const struct option_spec *option = drove_option_table; option->name != NULL; option++) {
        const char *value = drove_options_given(arguments->options, option->name);

        if (value != NULL && strcmp(option->name, "model") != 0) {
            fprintf(file, " --%s%c", option->name, value[0] == '-' ? '=' : ' ');
            write_shell_word(file, value);
        }
    }

    fprintf(file, " --model %s", findings->problem->settings.model.kind->name);
    fputs(suits_hogwild(findings) ? " --mode hogwild" : "", file);
    fputs(" -o model.drove", file);
}

static bool suggest_command(const struct arguments *arguments, struct findings *findings,
                            drove_error *error)
{
    size_t size = 0;
    FILE *file = open_memstream(&findings->command, &size);

    if (file != NULL) {
        write_command(file, arguments, findings);
    }
    return (file != NULL && fclose(file) == 0) || FAIL(error, DROVE_NO_MEMORY, "out of memory");
}

static json_t *json_classes(const struct findings *findings)
{
    json_t *classes = json_array();

    for (size_t k = 0; k < findings->schema->classes.count; k++) {
        json_array_append_new(classes,
                              json_pack("{so sI}", "label",
                                        json_text(name_at(&findings->schema->classes, k)), "rows",
                                        (json_int_t)findings->inspection.class_rows[k]));
    }
    return classes;
}

static json_t *json_findings(const struct findings *findings)
{
    const struct inspection *found = &findings->inspection;
    const struct curvature *curvature = &found->curvature;
    const struct {
        const char *key;
        double value;
    } figures[] = {
        {"rows", (double)findings->problem->training.count},
        {"features", (double)findings->schema->features},
        {"nonzeros", (double)found->sparsity.nonzeros},
        {"missing", (double)found->sparsity.missing},
        {"memory_bytes", found->data_bytes + found->training_bytes},
        {"omega", (double)found->sparsity.omega},
        {"delta", found->sparsity.delta},
        {"rho", found->sparsity.rho},
        {"curvature_max", curvature->largest},
        {"curvature_min", curvature->smallest},
        {"curvature_min_at_most", curvature->smallest_at_most},
        {"condition", curvature->largest / curvature->smallest},
        {"stable_rate", 2 / curvature->largest},
        {"gradient_variance", found->gradient_variance},
        {"noise_scale", found->noise_scale},
        {"target_mean", findings->schema->task == TASK_REGRESS ? found->targets.mean : NAN},
        {"target_deviation",
         findings->schema->task == TASK_REGRESS ? found->targets.deviation : NAN},
    };
    json_t *result = json_object();

    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        json_object_set_new(result, figures[i].key, json_figure(figures[i].value));
    }
    json_object_set_new(result, "rho_sampled", json_boolean(found->sparsity.rho_sampled));
    json_object_set_new(result, "classes", json_classes(findings));
    json_object_set_new(result, "columns", json_columns(findings->schema));
    json_object_set_new(result, "command", json_text(findings->command));
    return result;
}

static void print_entities(const struct names *entities)
{
    size_t users = 0;

    for (size_t j = 0; j < entities->count; j++) {
        users += name_at(entities, j)[0] == USER_PREFIX;
    }
    print_fact("features", "%zu: %zu users and %zu items", entities->count, users,
               entities->count - users);
}

struct amount {
    double number;
    const char *unit;
};

static struct amount in_units(double bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB"};
    size_t unit = 0;

    for (; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++) {
        bytes /= 1000;
    }
    return (struct amount){bytes, units[unit]};
}

static void print_sizes(const struct findings *findings)
{
    const struct inspection *found = &findings->inspection;
    const size_t rows = findings->problem->training.count;

    print_fact("rows", "%zu", rows);
    if (findings->schema->source == SOURCE_RATINGS) {
        print_entities(&findings->schema->entities);
    } else {
        print_fact("features", "%zu", findings->schema->features);
    }
    print_fact("non-zeros", "%zu, or %.1f a row", found->sparsity.nonzeros,
               (double)found->sparsity.nonzeros / (double)rows);
    if (found->sparsity.missing > 0) {
        print_fact("missing numbers", "%zu", found->sparsity.missing);
    }

    const struct amount data = in_units(found->data_bytes);
    const struct amount training = in_units(found->training_bytes);

    print_fact("memory", "%.3g %s for the rows, and %.3g %s to train --model %s", data.number,
               data.unit, training.number, training.unit,
               findings->problem->settings.model.kind->name);
}

static void print_labels(const struct findings *findings)
{
    const struct names *classes = &findings->schema->classes;
    const struct target_summary *targets = &findings->inspection.targets;

    if (findings->schema->task == TASK_REGRESS) {
        print_fact("targets", "%.6g to %.6g, with mean %.6g and deviation %.6g", targets->least,
                   targets->most, targets->mean, targets->deviation);
    }
    for (size_t k = 0; k < smaller(classes->count, CLASSES_SHOWN); k++) {
        const size_t rows = findings->inspection.class_rows[k];

        print_fact(k == 0 ? "classes" : "", "%s: %zu (%.1f%%)", name_at(classes, k), rows,
                   100 * (double)rows / (double)findings->problem->training.count);
    }
    if (classes->count > CLASSES_SHOWN) {
        print_fact("", "and %zu more", classes->count - CLASSES_SHOWN);
    }
    if (is_imbalanced(findings)) {
        print_fact("", "if the rare classes matter as much, add --class-weight balanced");
    }
}

static void print_curvature(const struct curvature *curvature)
{
    puts("\nThe least-squares Hessian, with the intercept and after --scale:");
    print_fact("largest curvature", "%.6g", curvature->largest);
    if (!isnan(curvature->smallest)) {
        print_fact("smallest curvature", "%.4g", curvature->smallest);
        print_fact("condition number", "%.4g", curvature->largest / curvature->smallest);
    } else if (curvature->smallest_at_most > 0) {
        print_fact("smallest curvature", "at most %.3g", curvature->smallest_at_most);
        print_fact("condition number", "at least %.3g",
                   curvature->largest / curvature->smallest_at_most);
    } else {
        print_fact("smallest curvature",
                   "0: the Hessian is singular, so only --l2 makes the optimum unique");
    }
    print_fact("stable rate", "below 2/H = %.4g for gradient descent on least squares",
               2 / curvature->largest);
}

static void print_findings(const struct findings *findings)
{
    const struct inspection *found = &findings->inspection;

    print_sizes(findings);
    print_columns(findings->schema);
    print_labels(findings);
    print_curvature(&found->curvature);

    if (!isnan(found->gradient_variance)) {
        puts("\nOne row's gradient, for a linear model at zero weights:");
        print_fact("gradient variance", "%.4g", found->gradient_variance);
        print_fact("noise scale", "%.4g: a larger batch than this improves the first steps little",
                   found->noise_scale);
    }

    puts("\nHow rows meet in the weights, which limits Hogwild!:");
    print_fact("omega", "%zu: the most non-zeros in a row", found->sparsity.omega);
    print_fact("delta", "%.4g: the largest share of rows that hold one feature",
               found->sparsity.delta);
    print_fact("rho", "%.4g: the largest share of rows that overlap one row%s", found->sparsity.rho,
               found->sparsity.rho_sampled ? " (sampled)" : "");

    printf("\nTo train:\n  %s\n", findings->command);
}

bool inspect_data(const struct arguments *arguments, drove_error *error)
{
    struct subject subject = {0};
    struct problem problem = {0};
    struct findings findings = {.problem = &problem};
    bool done = load_subject(&subject, arguments, error) &&
                drove_problem_prepare(&problem, &subject.inputs.job, error) &&
                drove_inspect(&problem, &findings.inspection, error);

    if (done) {
        findings.schema = &problem.training.data->schema;
        done = suggest_command(arguments, &findings, error);
    }
    if (done && may_be_ratings(arguments, problem.training.data)) {
        print_warning(
            "%s is read as a table; if its lines are \"user item rating\", add --model mf",
            name_of_input(arguments->operands[0]));
    }
    if (done && arguments->json) {
        done = print_json(json_findings(&findings), error);
    } else if (done) {
        print_findings(&findings);
    }

    free(findings.command);
    drove_inspection_free(&findings.inspection);
    drove_problem_free(&problem);
    free_subject(&subject);
    return done;
}
