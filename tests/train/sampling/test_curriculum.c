/* A curriculum's pools: which rows they hold, and that a run trains on those alone. */
#include "support/fake_ranks.h"
#include "support/training.h"
#include "train/sampling/row_pool.h"

#include <math.h>
#include <string.h>

#define ROWS 120
#define EPOCHS 5 /* the first of eight, which end with all rows */

/* A permutation of the rows, half of it negative. */
static float difficulty_of(size_t row)
{
    return (float)(row * 37 % ROWS) - ROWS * 0.5F;
}

static struct dataset *with_difficulties(struct dataset *data)
{
    data->rows.difficulties = lasting(data->rows.count, sizeof(float));
    for (size_t row = 0; row < data->rows.count; row++) {
        data->rows.difficulties[row] = difficulty_of(row);
    }
    return data;
}

/* A run's pools, with no run. */
struct course {
    struct view view;
    struct plan plan;
    struct pool memory;
    struct row_pool pool;
    drove_error error;

    size_t epoch;
    const float *weights;
    struct sampler sampler;
};

static void open_course(struct course *course, const struct dataset *data,
                        const struct model *model)
{
    *course = (struct course){.view = drove_view_of(data, NO_SCALING)};
    course->memory.error = &course->error;
    course->plan = (struct plan){
        .settings = job_of(data, "--sampling curriculum --epochs 8").settings,
        .model = model,
        .kernels = drove_kernels_choose(NULL, &course->error),
        .rows = &course->view,
        .total_rows = ROWS,
    };
    drove_row_pool_take(&course->pool, &course->plan, &course->memory);
    ck_assert(!course->memory.failed);
}

static void grow(const struct member *member, void *context)
{
    struct course *course = context;

    drove_row_pool_grow(&course->pool, &course->plan, course->epoch, course->weights, member,
                        &course->sampler, &course->error);
}

/* How often the epoch meets each row. */
static void count_visits(struct course *course, size_t epoch, const float *weights,
                         unsigned *visits)
{
    struct team_job team = {.workers = 3, .work = grow, .context = course};
    uint32_t rows[ROWS];

    course->epoch = epoch;
    course->weights = weights;
    course->sampler = drove_sampler(&course->plan, epoch);
    assert_succeeds(drove_team_run(&team, &course->error), course->error);
    drove_sample(&course->sampler, (struct range){0, 7}, rows);
    drove_sample(&course->sampler, (struct range){7, ROWS - 7}, rows + 7);
    memset(visits, 0, ROWS * sizeof *visits);
    for (size_t i = 0; i < ROWS; i++) {
        visits[rows[i]]++;
    }
}

START_TEST(given_difficulties_admit_the_easiest_until_all_are_in)
{
    static const size_t sizes[EPOCHS] = {60, 75, 90, 105, 120};
    struct dataset *data =
        with_difficulties(generate((struct data_shape){LAYOUT_DENSE, ROWS, .features = 3}));
    struct course course;
    unsigned visits[ROWS];

    open_course(&course, data, NULL);
    for (size_t epoch = 0; epoch < EPOCHS; epoch++) {
        count_visits(&course, epoch, NULL, visits);
        for (size_t row = 0; row < ROWS; row++) {
            const bool is_easy = difficulty_of(row) + ROWS * 0.5F < (float)sizes[epoch];

            ck_assert_uint_ge(visits[row], is_easy ? ROWS / sizes[epoch] : 0);
            ck_assert_uint_le(visits[row], is_easy ? divide_up(ROWS, sizes[epoch]) : 0);
        }
    }
    drove_pool_free(&course.memory);
}

START_TEST(each_class_gives_its_share_and_missing_difficulties_come_last)
{
    struct dataset *data =
        with_difficulties(generate((struct data_shape){LAYOUT_DENSE, ROWS, 3, .classes = 2}));
    struct course course;
    unsigned visits[ROWS];

    for (size_t row = 0; row < ROWS; row++) {
        data->rows.targets[row] = row < 100 ? 0 : 1;
        data->rows.difficulties[row] = row < 10 ? NAN : (float)row;
    }
    open_course(&course, data, NULL);
    count_visits(&course, 0, NULL, visits);
    for (size_t row = 0; row < ROWS; row++) {
        ck_assert_uint_eq(visits[row],
                          (row >= 10 && row < 60) || (row >= 100 && row < 110) ? 2 : 0);
    }
    drove_pool_free(&course.memory);
}

/* The model is a constant, which each epoch moves, so that other rows become the easiest. */
START_TEST(pools_by_loss_are_nested_and_take_the_rows_that_are_easiest_now)
{
    const struct dataset *data =
        generate((struct data_shape){LAYOUT_DENSE, ROWS, 3, .noise = 1, .weighted = true});
    const struct model *model = &train(data, PLAIN "--lr 0.1 --epochs 1")->predictor.model;
    float *weights = lasting(model->size, sizeof *weights);
    bool was_in[ROWS] = {false};
    struct course course;
    unsigned visits[ROWS];

    open_course(&course, data, model);
    count_visits(&course, 0, weights, visits);
    for (size_t row = 0; row < ROWS; row++) {
        ck_assert_uint_eq(visits[row], 1);
    }

    for (size_t epoch = 1; epoch < EPOCHS; epoch++) {
        const float constant = epoch % 2 == 0 ? 1 : -1;
        double hardest_admitted = 0;
        double easiest_left = INFINITY;
        size_t size = 0;

        weights[drove_model_tensor(model, "bias")->offset] = constant;
        count_visits(&course, epoch, weights, visits);
        for (size_t row = 0; row < ROWS; row++) {
            const double miss =
                data->rows.weights[row] > 0 ? fabsf(data->rows.targets[row] - constant) : INFINITY;

            ck_assert(visits[row] > 0 || !was_in[row]);
            if (visits[row] == 0) {
                easiest_left = fmin(easiest_left, miss);
            } else if (!was_in[row]) {
                hardest_admitted = fmax(hardest_admitted, miss);
            }
            was_in[row] = visits[row] > 0;
            size += was_in[row];
        }
        ck_assert(hardest_admitted <= easiest_left);
        ck_assert_uint_eq(size, 60 + 15 * epoch);
    }
    drove_pool_free(&course.memory);
}

/* Short of its margin the hinge has a slope of 1, so each weight counts its own row's visits. Two
 * epochs meet the easy half three times, and the rest once. */
#define COUNTING PLAIN "--model svm --lr 1e-4 --batch 4 --epochs 2 --sampling curriculum "

START_TEST(every_mode_trains_on_the_pool)
{
    static const char *const teams[] = {"--threads 3", "--threads 64", "--mode locked --threads 7",
                                        "--mode hogwild --hot 0 --threads 7 --simulate",
                                        "--mode downpour --threads 3 --simulate"};
    const double *weights =
        linear_weights(train(with_difficulties(one_feature_a_row(ROWS)), COUNTING "%s", teams[_i]));

    for (size_t row = 0; row < ROWS; row++) {
        assert_near(weights[row] / (1e-4 / 4), difficulty_of(row) < 0 ? 3 : 1, 1e-3);
    }
}

static void count_on_rank(const struct ranks *ranks, void *context)
{
    struct job job = job_of(context, COUNTING);

    job.ranks = ranks;

    const double *weights = linear_weights(fit(job));

    /* Difficulty rises with the row, so the easy halves of the ranks make the easy half of all. */
    for (size_t row = 0; row < ROWS; row++) {
        assert_near(weights[row] / (1e-4 / 4), row < ROWS / 2 ? 3 : 1, 1e-3);
    }
}

START_TEST(each_rank_pools_its_own_rows)
{
    struct dataset *data = with_difficulties(one_feature_a_row(ROWS));

    for (size_t row = 0; row < ROWS; row++) {
        data->rows.difficulties[row] = (float)row;
    }
    run_on_ranks(3, count_on_rank, data);
}

START_TEST(a_callers_model_has_no_loss_for_each_row)
{
    const struct bowl *bowl =
        bowl_of(generate((struct data_shape){LAYOUT_DENSE, 9, .features = 2}));

    assert_refused(in_bowl(bowl, job_of(NULL, "--sampling curriculum")), DROVE_BAD_OPTION,
                   "needs each row's loss");
}

TCase *curriculum_tests(void)
{
    TCase *tests = tcase_create("curriculum");

    tcase_add_test(tests, given_difficulties_admit_the_easiest_until_all_are_in);
    tcase_add_test(tests, each_class_gives_its_share_and_missing_difficulties_come_last);
    tcase_add_test(tests, pools_by_loss_are_nested_and_take_the_rows_that_are_easiest_now);
    tcase_add_loop_test(tests, every_mode_trains_on_the_pool, 0, 5);
    tcase_add_test(tests, each_rank_pools_its_own_rows);
    tcase_add_test(tests, a_callers_model_has_no_loss_for_each_row);
    return tests;
}
