#include "study/generate/generate.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/output/json.h"

#include <math.h>
#include <string.h>

#define MAX_ID ((size_t)UINT32_MAX - 1)
#define MAX_GENERATED_ROWS ((size_t)1 << 40)

#define SPARSE (1U << PLANTED_SPARSE)
#define DENSE (1U << PLANTED_DENSE)
#define RATINGS (1U << PLANTED_RATINGS)

static const struct flag flags[] = {
    {"output", "FILE", "where the rows go (default: standard output)"},
    {"test", "FILE", "also write further rows of the same hidden model here"},
    {"test-rows", "N", "how many (default: a fifth of --rows)"},
    {"preset", "NAME", "the shape of a well-known set: rcv1 (sparse) or netflix (ratings)"},
    {"shrink", "FACTOR", "divide rows and users by this, and features and items by its root"},
    {"rows", "N", "rows or ratings (default: 10000 rows, 100000 ratings)"},
    {"features", "N", "sparse, dense: features (default: 1000 sparse, 20 dense)"},
    {"classes", "N", "sparse, dense: classes, or 0 for real targets (default: 2)"},
    {"nonzeros", "N", "sparse: features in each row (default: 20)"},
    {"skew", "S",
     "sparse, ratings: the k-th feature or item is drawn in proportion to k^-S "
     "(default: 1 sparse, 0.5 ratings)"},
    {"condition", "X", "dense: condition number of the features' covariance (default: 10)"},
    {"users", "N", "ratings: users (default: 1000)"},
    {"items", "N", "ratings: items (default: 500)"},
    {"rank", "K", "ratings: rank of the hidden model (default: 8)"},
    {"noise", "X", "deviation of the noise on scores whose own is 1 (default: 0.1, 0.5 ratings)"},
    {NULL, NULL, NULL},
};

/* The flags that not every kind takes. */
static const struct {
    const char *name;
    unsigned kinds;
} particular_flags[] = {
    {"features", SPARSE | DENSE}, {"classes", SPARSE | DENSE}, {"nonzeros", SPARSE},
    {"skew", SPARSE | RATINGS},   {"condition", DENSE},        {"users", RATINGS},
    {"items", RATINGS},           {"rank", RATINGS},
};

struct named_shape {
    const char *name;
    struct planted_shape shape;
};

static const struct named_shape kinds[] = {
    {"sparse",
     {PLANTED_SPARSE, .rows = 10000, .features = 1000, .nonzeros = 20, .skew = 1, .classes = 2,
      .noise = 0.1}},
    {"dense",
     {PLANTED_DENSE, .rows = 10000, .features = 20, .condition = 10, .classes = 2, .noise = 0.1}},
    {"ratings",
     {PLANTED_RATINGS, .rows = 100000, .users = 1000, .items = 500, .rank = 8, .skew = 0.5,
      .noise = 0.5}},
    {NULL, {0}},
};

static const struct named_shape presets[] = {
    {"rcv1",
     {PLANTED_SPARSE, .rows = 781265, .features = 47236, .nonzeros = 75, .skew = 1, .classes = 2,
      .noise = 0.1}},
    {"netflix",
     {PLANTED_RATINGS, .rows = 100000000, .users = 480189, .items = 17770, .rank = 8, .skew = 0.5,
      .noise = 0.5}},
    {NULL, {0}},
};

static const struct planted_shape *shape_named(const struct named_shape *shapes, const char *name)
{
    for (; shapes->name != NULL; shapes++) {
        if (strcmp(shapes->name, name) == 0) {
            return &shapes->shape;
        }
    }
    return NULL;
}

static bool choose_shape(const struct arguments *arguments, struct planted_shape *shape,
                         drove_error *error)
{
    const char *kind_name = arguments->operands[0];
    const char *preset_name = flag_text(arguments, "preset");
    const struct planted_shape *kind = shape_named(kinds, kind_name);
    const struct planted_shape *preset =
        preset_name != NULL ? shape_named(presets, preset_name) : kind;

    if (kind == NULL) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "'%s' is not a kind of data: choose sparse, dense or ratings", kind_name);
    }
    if (preset == NULL || preset->kind != kind->kind) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "--preset %s: the presets are rcv1 for sparse rows and netflix for ratings",
                    preset_name);
    }
    for (size_t i = 0; i < COUNT_OF(particular_flags); i++) {
        if ((particular_flags[i].kinds & 1U << kind->kind) == 0 &&
            flag_text(arguments, particular_flags[i].name) != NULL) {
            return FAIL(error, DROVE_BAD_OPTION, "--%s does not apply to 'generate %s'",
                        particular_flags[i].name, kind_name);
        }
    }

    *shape = *preset;
    shape->seed = arguments->options->train.steps.seed;
    return true;
}

static size_t divided(size_t count, double factor)
{
    return larger((size_t)llround((double)count / factor), 1);
}

/* The ratings for each user stay the same, and features shrink with the square root, as the
 * vocabulary of real text does. */
static bool shrink(const struct arguments *arguments, struct planted_shape *shape,
                   drove_error *error)
{
    double factor = 1;

    if (!flag_number(arguments, "shrink", (struct bounds){.least = 1, .most = 1e9}, &factor,
                     error)) {
        return false;
    }
    shape->rows = divided(shape->rows, factor);
    shape->users = divided(shape->users, factor);
    shape->items = divided(shape->items, sqrt(factor));
    shape->features = divided(shape->features, sqrt(factor));
    return true;
}

static bool read_sizes(const struct arguments *arguments, struct planted_shape *shape,
                       drove_error *error)
{
    if (!flag_count(arguments, "rows", 1, MAX_GENERATED_ROWS, &shape->rows, error) ||
        !flag_count(arguments, "features", 1, MAX_ID, &shape->features, error)) {
        return false;
    }

    shape->nonzeros = smaller(shape->nonzeros, divide_up(shape->features, 2));
    return flag_count(arguments, "nonzeros", 1, shape->features, &shape->nonzeros, error) &&
           flag_count(arguments, "classes", 0, MAX_PLANTED_CLASSES, &shape->classes, error) &&
           flag_count(arguments, "users", 1, MAX_ID, &shape->users, error) &&
           flag_count(arguments, "items", 1, MAX_ID, &shape->items, error) &&
           flag_count(arguments, "rank", 1, 4096, &shape->rank, error) &&
           flag_number(arguments, "skew", (struct bounds){.most = 10}, &shape->skew, error) &&
           flag_number(arguments, "noise", (struct bounds){.most = 1e3}, &shape->noise, error) &&
           flag_number(arguments, "condition", (struct bounds){.least = 1, .most = 1e10},
                       &shape->condition, error) &&
           (shape->classes != 1 ||
            FAIL(error, DROVE_BAD_OPTION, "--classes needs at least 2, or 0 for real targets"));
}

/* Neither file is replaced until both are written. Test rows follow the training rows. */
static bool write_files(const struct arguments *arguments, const struct planted_shape *shape,
                        const char *path, size_t test_rows, drove_error *error)
{
    const size_t asked = arguments->options->train.parallel.threads;
    const size_t threads = asked != 0 ? asked : drove_usable_cores();
    struct output training = {0};
    struct output test = {0};
    bool written =
        drove_output_open(&training, path, error) &&
        drove_generate(shape, (struct range){0, shape->rows}, threads, training.file, error);

    if (written && test_rows > 0 && fflush(training.file) == 0 && !ferror(training.file)) {
        written = drove_output_open(&test, flag_text(arguments, "test"), error) &&
                  drove_generate(shape, (struct range){shape->rows, test_rows}, threads, test.file,
                                 error) &&
                  drove_output_commit(&test, error);
    }
    written = written && drove_output_commit(&training, error);

    drove_output_abandon(&training);
    drove_output_abandon(&test);
    return written;
}

/* The operand is no file, so "-o ratings" overwrites no input. */
static bool check_files(const struct arguments *arguments, drove_error *error)
{
    struct arguments without_operand = *arguments;

    without_operand.operands[0] = NULL;
    return check_outputs(&without_operand, (const char *const[]){"output", "test", NULL}, error);
}

static json_t *json_shape(const struct planted_shape *shape, size_t test_rows)
{
    const bool on_ratings = shape->kind == PLANTED_RATINGS;

    return json_pack("{sI sI sI sI}", "rows", (json_int_t)shape->rows, "test_rows",
                     (json_int_t)test_rows, on_ratings ? "users" : "features",
                     (json_int_t)(on_ratings ? shape->users : shape->features),
                     on_ratings ? "items" : "classes",
                     (json_int_t)(on_ratings ? shape->items : shape->classes));
}

static bool run(const struct arguments *arguments, drove_error *error)
{
    const char *given_path = flag_text(arguments, "output");
    const char *path = given_path != NULL ? given_path : "-";
    const char *test_path = flag_text(arguments, "test");
    struct planted_shape shape = {0};

    if (!choose_shape(arguments, &shape, error) || !shrink(arguments, &shape, error) ||
        !read_sizes(arguments, &shape, error)) {
        return false;
    }

    size_t test_rows = test_path != NULL ? divide_up(shape.rows, 5) : 0;

    if (test_path == NULL && flag_text(arguments, "test-rows") != NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "--test-rows needs --test FILE");
    }
    if (arguments->json + (strcmp(path, "-") == 0) +
            (test_path != NULL && strcmp(test_path, "-") == 0) >
        1) {
        return FAIL(error, DROVE_BAD_OPTION,
                    "standard output can take only one result: give -o FILE");
    }
    if (!flag_count(arguments, "test-rows", 1, MAX_GENERATED_ROWS, &test_rows, error) ||
        !check_files(arguments, error) || !write_files(arguments, &shape, path, test_rows, error)) {
        return false;
    }
    return !arguments->json || print_json(json_shape(&shape, test_rows), error);
}

const struct command generate_command = {
    .name = "generate",
    .operands = {"sparse|dense|ratings"},
    .summary = "write seeded synthetic data of a chosen size and shape",
    .example = "drove generate sparse --preset rcv1 --shrink 10 -o train.svm --test test.svm\n"
               "drove generate dense --features 50 --condition 1000 --classes 0 -o table.csv",
    .description = "Sparse rows are written as LIBSVM, dense rows as CSV, and ratings as lines of "
                   "user, item and rating. Targets come from a hidden linear or low-rank model "
                   "that the seed fixes, so there is something to learn.",
    .use = IN_GENERATE,
    .flags = flags,
    .run = run,
};
