#include "api/samples.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COLUMNS ((size_t)5)
#define SERVERS 7

/* The price depends on all else. A float cannot hold the times, and some sizes are missing. */
struct homes {
    const char *towns[ROWS];
    double sizes[ROWS];
    double zones[ROWS];
    double times[ROWS];
    double prices[ROWS];
    drove_column columns[COLUMNS];
};

static void make_homes(struct homes *homes, double price_offset)
{
    static const char *const towns[] = {"Oslo", "Le Puy, Velay", "Total", NULL};
    FILE *file = fopen("homes.csv", "w");

    fputs("town,size,zone,clock,price\n", file);
    for (size_t i = 0; i < ROWS; i++) {
        homes->towns[i] = towns[i * 7 % 11 % 4];
        homes->sizes[i] = i % 50 == 3 ? NAN : (double)(i * 37 % 101) / 8;
        homes->zones[i] = (double)(i % 3) - 0.5;
        homes->times[i] = 1.7e12 + (double)(i * 13 % 64);
        homes->prices[i] = price_offset + (double)(i * 7 % 11 % 4 * 20 + i * 13 % 64 + i % 3 % 2);
        fprintf(file, "\"%s\",%g,%g,%.0f,%.0f\n", homes->towns[i] != NULL ? homes->towns[i] : "",
                homes->sizes[i], homes->zones[i], homes->times[i], homes->prices[i]);
    }
    fclose(file);

    const drove_column columns[COLUMNS] = {
        {"town", NULL, homes->towns},  {"size", homes->sizes, NULL},   {"zone", homes->zones, NULL},
        {"clock", homes->times, NULL}, {"price", homes->prices, NULL},
    };

    memcpy(homes->columns, columns, sizeof columns);
}

static drove_model *model_of_homes(const struct homes *homes, const char *settings)
{
    drove_options *options = options_of(settings);
    drove_data *data = NULL;

    assert_ok(homes != NULL ? drove_data_from_columns(&data, ROWS, COLUMNS, homes->columns, NULL,
                                                      options, &error)
                            : drove_data_read(&data, "homes.csv", NULL, options, &error));

    drove_model *model = model_of(settings, data);

    drove_data_destroy(data);
    drove_options_destroy(options);
    return model;
}

static const char *const readings[] = {
    "label=price categorical=zone",
    "label=town drop=zone weight=price",
    "label=zone task=classify",
    "label=price text=town ngrams=2 cross=zone:size",
};

START_TEST(columns_train_the_model_that_their_file_does)
{
    struct homes homes;

    make_homes(&homes, _i % 2 == 0 ? 0 : 1e10);

    drove_model *model = model_of_homes(&homes, readings[_i / 2]);
    drove_model *expected = model_of_homes(NULL, readings[_i / 2]);

    ck_assert(same_model(model, expected));
    drove_model_destroy(expected);
    drove_model_destroy(model);
}
END_TEST

struct server {
    pthread_t thread;
    const struct homes *homes;
    const drove_model *model;
    float answers[ROWS];
};

/* A row at a time, with the columns in another order, no label, and a town in capitals. */
static void *serve(void *context)
{
    struct server *server = context;
    const struct homes *homes = server->homes;

    for (size_t i = 0; i < ROWS; i++) {
        const bool is_oslo = homes->towns[i] != NULL && homes->towns[i][0] == 'O';
        const char *town = is_oslo ? " OSLO" : homes->towns[i];
        const drove_column request[] = {
            {"clock", &homes->times[i], NULL},
            {"zone", &homes->zones[i], NULL},
            {"Size", &homes->sizes[i], NULL},
            {"town", NULL, &town},
        };
        drove_data *row = NULL;

        server->answers[i] = NAN;
        drove_data_from_columns(&row, 1, COUNT_OF(request), request, server->model, NULL, NULL);
        drove_model_predict(server->model, row, NULL, DROVE_VALUES, &server->answers[i], 1, NULL);
        drove_data_destroy(row);
    }
    return NULL;
}

START_TEST(requests_from_many_threads_score_as_the_file_does)
{
    static struct server servers[SERVERS];
    struct homes homes;
    drove_data *file = NULL;

    make_homes(&homes, 0);

    drove_model *model = model_of_homes(NULL, readings[0]);

    for (size_t i = 0; i < SERVERS; i++) {
        servers[i] = (struct server){.homes = &homes, .model = model};
        ck_assert_int_eq(pthread_create(&servers[i].thread, NULL, serve, &servers[i]), 0);
    }
    assert_ok(drove_data_read(&file, "homes.csv", model, NULL, &error));

    float *expected = predictions_of(model, file, DROVE_VALUES);

    for (size_t i = 0; i < SERVERS; i++) {
        pthread_join(servers[i].thread, NULL);
        ck_assert_mem_eq(servers[i].answers, expected, sizeof servers[i].answers);
    }
    free(expected);
    drove_data_destroy(file);
    drove_model_destroy(model);
}
END_TEST

START_TEST(a_handle_outlives_the_model_that_it_was_made_for)
{
    struct homes homes;
    drove_data *data = NULL;
    drove_report *report = NULL;

    make_homes(&homes, 0);

    drove_model *first = model_of_homes(&homes, readings[0]);
    drove_model *second = model_of_homes(&homes, readings[0]);

    assert_ok(drove_data_from_columns(&data, ROWS, COLUMNS, homes.columns, first, NULL, &error));
    drove_model_destroy(first);
    assert_ok(drove_model_evaluate(&report, second, data, NULL, &error));
    ck_assert_double_gt(drove_report_number(report, "r2"), 0.99);
    drove_report_destroy(report);
    drove_model_destroy(second);
    drove_data_destroy(data);
}
END_TEST

static void assert_refused(const struct homes *homes, size_t count, const drove_model *model,
                           drove_status status, const char *cause)
{
    drove_data *data = NULL;

    assert_fails(drove_data_from_columns(&data, ROWS, count, homes->columns, model, NULL, &error),
                 status, cause);
    ck_assert_ptr_null(data);
}

START_TEST(bad_columns_are_refused_by_name)
{
    struct homes homes;

    make_homes(&homes, 0);

    drove_model *model = model_of_homes(&homes, readings[0]);

    assert_refused(&homes, 3, model, DROVE_BAD_INPUT, "no column \"clock\"");
    homes.sizes[9] = INFINITY;
    assert_refused(&homes, COLUMNS, model, DROVE_BAD_INPUT, ":10: \"inf\" in the column \"size\"");
    homes.towns[4] = "\xff";
    assert_refused(&homes, COLUMNS, NULL, DROVE_BAD_INPUT, "\"town\" is not UTF-8");
    homes.columns[1].texts = homes.towns;
    assert_refused(&homes, COLUMNS, NULL, DROVE_BAD_OPTION, "columns[1]");
    drove_model_destroy(model);
}
END_TEST

TCase *columns_tests(void)
{
    TCase *tests = tcase_create("columns");

    tcase_add_loop_test(tests, columns_train_the_model_that_their_file_does, 0,
                        2 * COUNT_OF(readings));
    tcase_add_test(tests, requests_from_many_threads_score_as_the_file_does);
    tcase_add_test(tests, a_handle_outlives_the_model_that_it_was_made_for);
    tcase_add_test(tests, bad_columns_are_refused_by_name);
    return tests;
}
