/* The double-precision arithmetic, against plain loops. */
#include "base/random.h"
#include "models/losses/elementary.h"
#include "support/training.h"
#include "train/solve/algebra/cholesky.h"
#include "train/solve/algebra/doubles.h"
#include "train/solve/algebra/matrix.h"

#include <math.h>

static double *random_numbers(size_t count, uint64_t key)
{
    double *numbers = lasting(count, sizeof *numbers);

    for (size_t i = 0; i < count; i++) {
        numbers[i] = random_uniform(key, i) - 0.5;
    }
    return numbers;
}

START_TEST(exp_and_log_agree_with_the_library)
{
    for (int i = 0; i <= 2000; i++) {
        const double x = 0.7 * i - 700.3;
        const double small = pow(i / 2000.0, 3);

        assert_near(exponential(x) / exp(x), 1, 1e-15);
        assert_near(log_one_plus(small), log1p(small), 1e-15 * small);
    }
    ck_assert_double_eq(exponential(-1e100), 0);
}
END_TEST

START_TEST(every_instruction_set_gives_the_bits_of_a_plain_product)
{
    enum {
        ROWS = 13,
        COLUMNS = 28,
        DEPTH = 9
    };
    const double *left = random_numbers(ROWS * DEPTH, 1);
    const double *right = random_numbers(DEPTH * COLUMNS, 2);

    for (int set = 0; set < set_count(); set++) {
        const struct kernels *kernels = set_at(set);
        double *result = random_numbers(ROWS * COLUMNS, 3);
        double *expected = random_numbers(ROWS * COLUMNS, 3);

        drove_doubles_multiply(kernels->isa,
                               &(struct double_product){ROWS, COLUMNS, DEPTH, left, DEPTH, 1, right,
                                                        COLUMNS, result, COLUMNS});
        for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) {
            for (size_t k = 0; k < DEPTH; k++) {
                expected[i] += left[i / COLUMNS * DEPTH + k] * right[k * COLUMNS + i % COLUMNS];
            }
            ck_assert_double_eq(result[i], expected[i]);
        }
        ck_assert_double_eq(drove_doubles_dot(kernels->isa, 101, left, right),
                            drove_doubles_dot(ISA_SCALAR, 101, left, right));
    }
}
END_TEST

static void run_team(size_t workers, void (*work)(const struct member *, void *), void *context)
{
    const struct team_job job = {
        .workers = workers, .pinning.policy = PIN_NONE, .work = work, .context = context};
    drove_error error;

    assert_succeeds(drove_team_run(&job, &error), error);
}

static void factor(const struct member *member, void *squares)
{
    drove_error error;

    drove_cholesky_factor(
        &(struct crew){.member = member, .kernels = drove_kernels_choose(NULL, &error)}, squares);
}

/* In the second round the matrix is singular, and the right side is within its range. */
START_TEST(cholesky_solves_what_it_has_factored)
{
    enum {
        ORDER = 72
    };
    const size_t rank = _i == 0 ? 2 * ORDER : ORDER / 2;
    const double *rows = random_numbers(rank * ORDER, 1);
    double *matrix = lasting(ORDER * ORDER, sizeof *matrix);
    struct squares squares = {1, ORDER, lasting(ORDER * ORDER, sizeof(double))};
    double x[ORDER];

    for (size_t i = 0; i < (size_t)ORDER * ORDER; i++) {
        for (size_t k = 0; k < rank; k++) {
            matrix[i] += rows[k * ORDER + i / ORDER] * rows[k * ORDER + i % ORDER];
        }
        squares.numbers[i] = i / ORDER <= i % ORDER ? matrix[i] : 0;
    }
    memcpy(x, rows, sizeof x);
    run_team(3, factor, &squares);
    drove_cholesky_solve(ISA_SCALAR, ORDER, squares.numbers, x);

    for (size_t i = 0; i < ORDER; i++) {
        assert_near(drove_doubles_dot(ISA_SCALAR, ORDER, matrix + i * ORDER, x), rows[i], 1e-9);
    }
}
END_TEST

struct products {
    struct crew crew;
    struct matrix matrix;
    const double *weights;
    double *scores;
    struct column_sums columns;
};

static void multiply(const struct member *member, void *context)
{
    const struct products *products = context;
    struct crew crew = products->crew;

    drove_crew_join(&crew, member);
    drove_matrix_prepare(&products->matrix, &crew);
    drove_matrix_multiply(&products->matrix, &crew, products->weights, products->scores);
    drove_matrix_sum_columns(&products->matrix, &crew, &products->columns);
}

static struct products products_of(const struct dataset *data, size_t width, size_t workers)
{
    const struct view view = drove_view_of(data, NO_SCALING);
    const size_t size = (data->schema.features + 1) * width;
    drove_error error;
    struct pool pool = {.error = &error};
    struct profile profile;
    struct products products = {
        .crew = {.kernels = drove_kernels_choose(NULL, &error), .workers = workers},
        .matrix = {.view = &view, .profile = &profile, .width = width, .may_copy = true},
        .weights = random_numbers(size, 1),
        .scores = random_numbers(view.count * width, 2),
        .columns = {random_numbers(view.count * width, 3), random_numbers(size, 4),
                    random_numbers(size, 5)},
    };

    assert_succeeds(drove_profile(&profile, &view, true, 1, NULL, &pool), error);
    drove_matrix_take(&products.matrix, &products.crew, &pool);
    drove_crew_take(&products.crew, &pool);
    assert_succeeds(!pool.failed, error);
    run_team(workers, multiply, &products);
    drove_pool_free(&pool);
    return products;
}

static void assert_plain_products(const struct dataset *data, size_t width,
                                  const struct products *found)
{
    const size_t features = data->schema.features;
    double *scores = lasting(data->rows.count * width, sizeof *scores);
    double worst = 0;

    for (size_t at = 0; at < (features + 1) * width; at++) {
        double sum = 0;
        double squares = 0;

        for (size_t i = 0; i < data->rows.count; i++) {
            const double x = at / width < features ? (float)feature_at(data, i, at / width) : 1;

            scores[i * width + at % width] += x * found->weights[at];
            sum += x * found->columns.by_row[i * width + at % width];
            squares += x * x * found->columns.by_row[i * width + at % width];
        }
        worst += fabs(found->columns.sums[at] - sum) + fabs(found->columns.squares[at] - squares);
    }
    for (size_t i = 0; i < data->rows.count * width; i++) {
        worst += fabs(found->scores[i] - scores[i]);
    }
    assert_near(worst, 0, 1e-9);
}

START_TEST(both_products_are_right_and_the_same_on_any_team)
{
    static const struct {
        enum layout layout;
        unsigned rows;
        unsigned features;
    } shapes[] = {
        {LAYOUT_DENSE, 300, 13},   {LAYOUT_DENSE, 30, 1003}, {LAYOUT_BYTES, 100, 21},
        {LAYOUT_SPARSE, 400, 150}, {LAYOUT_SPARSE, 3000, 3},
    };
    static const size_t teams[] = {3, 7, 64};
    const struct dataset *data = generate((struct data_shape){
        shapes[_i / 2].layout, shapes[_i / 2].rows, shapes[_i / 2].features, .classes = 0});
    const size_t width = _i % 2 == 0 ? 1 : 3;
    const size_t bytes = (data->schema.features + 1) * width * sizeof(double);
    const struct products alone = products_of(data, width, 1);

    assert_plain_products(data, width, &alone);
    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        const struct products shared = products_of(data, width, teams[i]);

        ck_assert_mem_eq(shared.scores, alone.scores, data->rows.count * width * sizeof(double));
        ck_assert_mem_eq(shared.columns.sums, alone.columns.sums, bytes);
        ck_assert_mem_eq(shared.columns.squares, alone.columns.squares, bytes);
    }
}
END_TEST

TCase *algebra_tests(void)
{
    TCase *tests = tcase_create("algebra");

    tcase_add_test(tests, exp_and_log_agree_with_the_library);
    tcase_add_test(tests, every_instruction_set_gives_the_bits_of_a_plain_product);
    tcase_add_loop_test(tests, cholesky_solves_what_it_has_factored, 0, 2);
    tcase_add_loop_test(tests, both_products_are_right_and_the_same_on_any_team, 0, 10);
    return tests;
}
