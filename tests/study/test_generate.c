#include "study/samples.h"

#include <math.h>
#include <string.h>

static const double skews[] = {0, 0.5, 1, 2.5};

START_TEST(ranks_follow_zipfs_law)
{
    enum {
        RANKS = 12,
        DRAWS = 100000
    };
    const struct zipf zipf = drove_zipf(RANKS, skews[_i]);
    double counts[RANKS + 1] = {0};
    double total = 0;
    uint64_t position = 0;

    for (size_t i = 0; i < DRAWS; i++) {
        counts[smaller(drove_zipf_draw(&zipf, 7, &position), RANKS + 1) % (RANKS + 1)]++;
    }
    for (int rank = 1; rank <= RANKS; rank++) {
        total += pow(rank, -skews[_i]);
    }

    ck_assert_double_eq(counts[0], 0);
    for (int rank = 1; rank <= RANKS; rank++) {
        const double expected = DRAWS * pow(rank, -skews[_i]) / total;

        ck_assert_double_eq_tol(counts[rank], expected, 4 * sqrt(expected));
    }
}
END_TEST

START_TEST(a_row_can_hold_every_feature_however_skewed)
{
    struct planted_shape shape = sparse_shape(1, 2);
    drove_error error;
    struct pool pool = {.error = &error};
    struct planted planted;

    shape.nonzeros = shape.features;
    shape.skew = 10;

    struct planted_row row = drove_planted_room(&shape, &pool);
    double squares = 0;

    drove_plant(&planted, &shape, &row);
    drove_planted_row(&planted, 0, &row);
    for (size_t i = 0; i < shape.features; i++) {
        ck_assert_uint_eq(row.ids[i], i + 1);
        squares += row.values[i] * row.values[i];
    }
    ck_assert_double_eq_tol(squares, 1, 1e-12);
    drove_pool_free(&pool);
}
END_TEST

static const size_t teams[] = {2, 3, 7, 64};

START_TEST(the_bytes_do_not_depend_on_the_team)
{
    const struct planted_shape shape = ratings_shape(160000); /* eight blocks */

    write_rows("alone", shape, 1);
    write_rows("together", shape, teams[_i]);

    char *alone = read_bytes("alone", NULL);
    char *together = read_bytes("together", NULL);

    ck_assert_int_eq(strcmp(alone, together), 0);
    free(alone);
    free(together);
}
END_TEST

START_TEST(the_text_holds_the_rows_numbers)
{
    const struct planted_shape shape = dense_shape(200, 0);
    drove_error error;
    struct pool pool = {.error = &error};
    struct planted_row row = drove_planted_room(&shape, &pool);
    struct planted planted;

    write_rows("table", shape, 1);
    drove_plant(&planted, &shape, &row);

    char *text = read_bytes("table", NULL);
    char *at = strchr(text, '\n');

    for (size_t i = 0; i < shape.rows; i++) {
        drove_planted_row(&planted, i, &row);
        for (size_t j = 0; j <= shape.features; j++) {
            const double written = strtod(at + 1, &at);

            ck_assert_double_eq_tol(written, j < shape.features ? row.values[j] : row.target,
                                    5.1e-7);
        }
    }
    ck_assert_str_eq(at, "\n");
    free(text);
    drove_pool_free(&pool);
}
END_TEST

START_TEST(least_squares_leaves_just_the_noise)
{
    struct sample sample;
    struct predictor predictor;
    struct report report;
    drove_error error;

    make_sample(&sample, _i == 0 ? sparse_shape(5000, 0) : dense_shape(5000, 0),
                "l2=0 epochs=30 threads=1");
    assert_succeeds(drove_train(&sample.inputs.job, &predictor, &report, &error), error);
    ck_assert_double_eq_tol(sqrt(2 * report.objective), 0.5, 0.02);
    drove_predictor_free(&predictor);
    free_sample(&sample);
}
END_TEST

TCase *generate_tests(void)
{
    TCase *tests = tcase_create("generate");

    tcase_add_loop_test(tests, ranks_follow_zipfs_law, 0, COUNT_OF(skews));
    tcase_add_test(tests, a_row_can_hold_every_feature_however_skewed);
    tcase_add_loop_test(tests, the_bytes_do_not_depend_on_the_team, 0, COUNT_OF(teams));
    tcase_add_test(tests, the_text_holds_the_rows_numbers);
    tcase_add_loop_test(tests, least_squares_leaves_just_the_noise, 0, 2);
    return tests;
}
