#include "base/random.h"
#include "support/datasets.h"

#include <stdio.h>
#include <stdlib.h>

#define CLEAN_ROWS "4.5 user 1 item 20\n3 user 2 item 1\n-1 user 1 item 1\n2 user 2 item 20\n"
#define RANDOM_ROWS 500

/* Blocks of a few bytes put a boundary at every line, and most ids are then known ones. */
static const struct read_settings ways[] = {
    {.ratings = true},
    {.ratings = true, .threads = 1, .block_bytes = 1},
    {.ratings = true, .threads = 3, .block_bytes = 5},
    {.ratings = true, .threads = 7, .block_bytes = 97},
    {.ratings = true, .threads = 64, .block_bytes = 41},
};

START_TEST(every_form_gives_the_same_rows)
{
    static const char *const forms[] = {
        "1 20 4.5\n2 1 3\n1 1 -1\n2 20 2\n",
        "1\t20\t4.5\t88\r\n2\t1\t3\t89\r\n1\t1\t-1\t90\r\n2\t20\t2\t91",
        "1::20::4.5::9\r2::1::3::9\r1::1::-1::9\r2::20::2::9\r",
        "\uFEFFuserId,movieId,rating\n1,20,4.5\n2,1,3\n\n1,1,-1\n,,\n2,20,2.0\n",
        "Kunde;Ware;Note\n1;20;4,5\n2;1;3\n1;1;-1,0\n2;20;2\n",
        "# by hand\n  1  20 4.5\n2\t1 3 \n# more\n1 1 -1\n2 20 2\n",
        "Films\n\nuser|item|score\n1|20|4.5\n2|1|3\nuser|item|score\n1|1|-1\n2|20|2\n",
        "date,rating,item_id,user_id\n1/2,4.5,20,1\n1/2,3,1,2\n1/2,-1,1,1\n1/2,2,20,2\n",
        ",who,what,liked\n0,1.0,20.0,4.5\n1,2.0,1.0,3\n2,1.0,1.0,-1\n3,\"2\",\"20\",\"2\"\n",
        "1 20 880000000 4.5\n2 1 880000000 3\n1 1 880000000 -1\n2 20 880000000 2\n",
    };

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_text("data", forms[i]);
        assert_reads_as("data", &ways[_i], NULL, CLEAN_ROWS);
    }
}

START_TEST(missing_ratings_and_empty_columns_are_left_out)
{
    struct heard heard = {0};
    struct read_settings settings = ways[_i];

    settings.warnings = listen_to_warnings(&heard);
    write_text("data", "1,2,3\n4,2,1\n");

    struct dataset clean = read_dataset("data", &settings, NULL);
    char *rows = rows_as_text(&clean.schema, &clean.rows);

    write_text("data", "a,b,c,d,e\n1,2,,3,\n7,8,,,\n4,2,,1,\n4,9,,NA,\n");
    assert_reads_as("data", &settings, NULL, rows);
    ck_assert_str_eq(heard.text, "data: 2 rows are left out, since the rating is missing; the "
                                 "first is in line 3\n");
    drove_dataset_free(&clean);
    free(rows);
}

START_TEST(rows_of_units_and_of_totals_are_left_out)
{
    struct heard heard = {0};
    const struct read_settings settings = {.ratings = true, .warnings = listen_to_warnings(&heard)};

    write_text("data", "user,item,rating\n,-,-\nsum,pen,4\nTotal,9,4\n\n");
    assert_reads_as("data", &settings, NULL, "4 user sum item pen\n");
    assert_contains(heard.text, "data:4: this row of totals is left out");
    assert_contains(heard.text, "the rating is missing; the first is in line 2");
}

START_TEST(the_first_bad_line_is_named_under_any_line_end)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    static const char *const faults[][2] = {
        {"1,2", "data:6: this row has 2 columns"},
        {"1,2,4,5", "data:6: this row has 4 columns"},
        {"1,,3", "data:6: the item is missing"},
        {"1,2,inf", "data:6: the rating \"inf\" is not a finite number"},
        {"1,2,1e39", "data:6: the rating \"1e39\" is not a finite number"},
        {"1,2,3x", "data:6: the rating \"3x\" is not a finite number"},
        {"1,2,\"1,200\"", "data:6: cannot tell whether the comma"},
        {"1,\"2,3", "data:6: a quote opens a cell on this line"},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *end = ends[i % COUNT_OF(ends)];
        const char *const lines[] = {"user,item,rating", "1,2,3",  "", "1,2,3", "1,2,3",
                                     faults[i][0],       "1,2,bad"};
        FILE *file = fopen("data", "w");

        for (size_t line = 0; line < COUNT_OF(lines); line++) {
            fprintf(file, "%s%s", lines[line], end);
        }
        fclose(file);
        assert_read_fails("data", &ways[_i], NULL, faults[i][1]);
    }
}

/* Small numbers, numbers that are hashed or too long for 32 bits, leading zeros and words. */
static char *write_random_ratings(struct shard shard)
{
    static const char *const prefixes[] = {"", "", "90000000", "429496729", "0", "né"};
    char *expected = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&expected, &length);
    FILE *file = fopen("data", "w");

    for (size_t row = 0; row < RANDOM_ROWS; row++) {
        const uint64_t bits = mix_bits(row + 1);
        const char *user_prefix = prefixes[bits % COUNT_OF(prefixes)];
        const char *item_prefix = prefixes[(bits >> 8) % COUNT_OF(prefixes)];
        const int user = (int)((bits >> 16) % 10);
        const int item = (int)((bits >> 24) % 7);
        const double rating = (double)((bits >> 32) % 10) / 2;

        fprintf(file, "%s%d %s%d %g\n", user_prefix, user, item_prefix, item, rating);
        if (shard_keeps(shard, row)) {
            fprintf(text, "%g user %s%d item %s%d\n", rating, user_prefix, user, item_prefix, item);
        }
    }
    fclose(file);
    fclose(text);
    return expected;
}

START_TEST(features_are_in_order_of_frequency_whatever_the_workers)
{
    char *expected = write_random_ratings((struct shard){0});
    struct dataset alone = read_dataset("data", &ways[0], NULL);
    struct dataset data = read_dataset("data", &ways[_i], NULL);

    assert_rows(&data.schema, &data.rows, expected);
    ck_assert(drove_schema_equal(&data.schema, &alone.schema));
    for (size_t feature = 0; feature < data.schema.features; feature++) {
        size_t count = 0;

        for (size_t i = 0; i < 2 * data.rows.count; i++) {
            count += data.rows.columns[i] == feature;
        }
        ck_assert_uint_eq(data.frequencies[feature], count);
        ck_assert(feature == 0 || data.frequencies[feature - 1] >= count);
    }
    drove_dataset_free(&alone);
    drove_dataset_free(&data);
    free(expected);
}

START_TEST(a_rank_keeps_its_rows_and_learns_the_whole_schema)
{
    struct read_settings settings = ways[_i];

    settings.shard = (struct shard){.index = (size_t)_i, .count = 4};

    char *expected = write_random_ratings(settings.shard);
    struct dataset whole = read_dataset("data", &ways[0], NULL);
    struct dataset part = read_dataset("data", &settings, NULL);

    assert_rows(&part.schema, &part.rows, expected);
    ck_assert(drove_schema_equal(&part.schema, &whole.schema));
    drove_dataset_free(&whole);
    drove_dataset_free(&part);
    free(expected);
}

START_TEST(a_sink_gets_every_row_in_order)
{
    char *expected = write_random_ratings((struct shard){0});
    struct dataset model = read_dataset("data", &ways[0], NULL);
    size_t batches = 0;
    char *rows = streamed_as_text(
        (struct read_request){.path = "data", .settings = &ways[_i], .schema = &model.schema},
        &batches);

    ck_assert_str_eq(rows, expected);
    ck_assert_uint_gt(batches, ways[_i].block_bytes != 0);
    drove_dataset_free(&model);
    free(expected);
    free(rows);
}

START_TEST(against_a_model_ids_may_be_new_and_ratings_absent)
{
    struct heard heard = {0};
    const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};
    size_t batches = 0;

    write_text("data", "1 20 4\nann 1 3\n");

    struct dataset model = read_dataset("data", &ways[0], NULL);

    write_text("data", "20 1 2\nann 20 1\nbob pen 5\n");
    assert_reads_as("data", &settings, &model.schema,
                    "2 unseen item 1\n1 user ann item 20\n5 unseen unseen\n");
    assert_contains(heard.text, "2 rows have a user or an item that the model never saw");

    write_text("data", "item,user\n20,ann\n");
    assert_read_fails("data", NULL, &model.schema, "there is no column for the rating");

    char *rows = streamed_as_text((struct read_request){.path = "data",
                                                        .settings = &settings,
                                                        .schema = &model.schema,
                                                        .labels_optional = true},
                                  &batches);

    ck_assert_str_eq(rows, " user ann item 20\n");
    drove_dataset_free(&model);
    free(rows);
}

START_TEST(only_double_colons_are_ratings_unasked)
{
    write_text("data", "1::007::4\n1::7::2\n");
    assert_reads_as("data", NULL, NULL, "4 user 1 item 007\n2 user 1 item 7\n");
    write_text("data", "5 7 4\n1 7 2\n");
    assert_reads_as("data", NULL, NULL, "4 5 7\n2 1 7\n");
    assert_reads_as("data", &(struct read_settings){.format = "ratings"}, NULL,
                    "4 user 5 item 7\n2 user 1 item 7\n");
}

START_TEST(a_timestamp_is_not_taken_for_a_rating)
{
    write_text("data", "1 20 880000000\n2 1 880000001\n");
    assert_read_fails("data", &ways[0], NULL, "there is no column for the rating");
}

START_TEST(a_word_among_numeric_ids_is_pointed_out)
{
    struct heard heard = {0};
    const struct read_settings settings = {.ratings = true, .warnings = listen_to_warnings(&heard)};
    FILE *file = fopen("data", "w");

    for (int user = 0; user < 30; user++) {
        fprintf(file, "%d 1 3\n", user);
    }
    fputs("NaN 1 3\n", file);
    fclose(file);

    struct dataset data = read_dataset("data", &settings, NULL);

    assert_contains(heard.text, "\"NaN\" is read as one more user");
    drove_dataset_free(&data);
}

START_TEST(an_id_past_the_limit_is_refused)
{
    char line[1100];

    snprintf(line, sizeof line, "1 2 3\n1 x%01024d 3\n", 0);
    write_text("data", line);
    assert_read_fails("data", &ways[0], NULL,
                      "data:2: the id of the item is longer than the limit");
}

TCase *ratings_tests(void)
{
    TCase *tests = tcase_create("ratings");

    tcase_add_loop_test(tests, every_form_gives_the_same_rows, 0, COUNT_OF(ways));
    tcase_add_loop_test(tests, the_first_bad_line_is_named_under_any_line_end, 0, COUNT_OF(ways));
    tcase_add_loop_test(tests, features_are_in_order_of_frequency_whatever_the_workers, 0,
                        COUNT_OF(ways));
    tcase_add_loop_test(tests, a_rank_keeps_its_rows_and_learns_the_whole_schema, 0,
                        COUNT_OF(ways));
    tcase_add_loop_test(tests, a_sink_gets_every_row_in_order, 0, COUNT_OF(ways));
    tcase_add_test(tests, against_a_model_ids_may_be_new_and_ratings_absent);
    tcase_add_test(tests, only_double_colons_are_ratings_unasked);
    tcase_add_test(tests, a_timestamp_is_not_taken_for_a_rating);
    tcase_add_test(tests, a_word_among_numeric_ids_is_pointed_out);
    tcase_add_test(tests, an_id_past_the_limit_is_refused);
    tcase_add_loop_test(tests, missing_ratings_and_empty_columns_are_left_out, 0, COUNT_OF(ways));
    tcase_add_test(tests, rows_of_units_and_of_totals_are_left_out);
    return tests;
}
