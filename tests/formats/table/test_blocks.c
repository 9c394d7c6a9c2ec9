/* A table reads alike, warnings and faults included, however it is cut into blocks and shared. */
#include "base/random.h"
#include "support/datasets.h"

#include <stdio.h>
#include <stdlib.h>

static const struct read_settings ways[] = {
    {.threads = 1, .block_bytes = 1},
    {.threads = 3, .block_bytes = 5},
    {.threads = 7, .block_bytes = 23, .encoding = "UTF-8"},
    {.threads = 64, .block_bytes = 11},
};

/* The rows or the fault, and then the warnings. For the caller to free. */
static char *outcome(struct read_settings settings)
{
    struct heard heard = {0};
    const struct read_request request = {.path = "data", .settings = &settings};
    struct dataset data;
    drove_error error;
    char *text = NULL;

    settings.warnings = listen_to_warnings(&heard);

    char *rows = drove_read(&request, &data, &error) ? rows_as_text(&data.schema, &data.rows)
                                                     : strdup(error.message);

    ck_assert_int_gt(asprintf(&text, "%s\n%s", rows, heard.text), 0);
    drove_dataset_free(&data);
    free(rows);
    return text;
}

static char *outcome_in_any_blocks(struct read_settings way)
{
    char *whole = outcome((struct read_settings){0});
    char *cut = outcome(way);

    ck_assert_msg(strcmp(whole, cut) == 0, "whole:\n%.600s\nin blocks:\n%.600s", whole, cut);
    free(cut);
    return whole;
}

START_TEST(what_depends_on_other_rows_is_settled_between_blocks)
{
    static const char *const files[][2] = {
        {"a,y\n\"p\n\nq,1\n\",0\nr,1\n\"s\"\"\r\nt\",0\n", "0 1 0 0\n1 0 1 0\n0 0 0 1\n"},
        {"a,y\np,0\nq,1\n\"r,0\ns,1\nt,1\n", "data:4: a quote opens a cell"},
        {"a,y\np,0\nq,1\nTotal,1\n\n# end\n", "data:4: the totals or notes"},
        {"a,y\np,0\nTotal,1\n\n\n\np,1\n", "0 1 0\n1 0 1\n1 1 0\n"},
        {"a,y\nTotal,0\np,1\nTotal,1\n\n\n", "0 1 0\n1 0 1\n1 1 0\n"},
        {"a,b,y\n1,2,0\nPart two\n\n\n5,6,1\n", "data:3: this row has text in only"},
        {"a;y\n1.5;0\n7;1\n2,5;1\n3;0\n1,200;1\n", "data:6: \"1,200\" leaves it unclear"},
        {"a;y\n3;1\n1.250;0\n2.250;1\n", "data:3: \"1.250\" is read as 1.250"},
        {"row,a,y\n1,5,0\n2,4,1\n3,6,0\n4,2,1\n", "\"row\" is left out: it holds ids"},
        {"row,a,y\n1,5,0\n2,4,1\n4,6,0\n3,2,1\n", "0 1 5\n1 2 4\n0 4 6\n1 3 2\n"},
        {"a,y\nRed,0\nblue,1\nBLUE,1\nred,0\n", "\"BLUE\" is read as \"blue\", \"red\" as \"Red\""},
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text("data", files[i][0]);

        char *text = outcome_in_any_blocks(ways[_i]);

        assert_contains(text, files[i][1]);
        free(text);
    }
}

static void write_random_table(uint64_t seed)
{
    static const char *const words[] = {
        "p", "P",   "q",       "\"p,q\"", "\"r\ns\"", " \"t\"\"\n\n\" ", "5'10\"", "Total",
        "",  "# 3", "\"u\" v", "NA",      "#1",       "\"w\r\n,x\"",
    };
    static const char *const numbers[] = {"1", "2.5", "1.250", "-3", "", "\"1,250\"", "7e2"};
    static const char *const labels[] = {"yes", "no", "Yes", "NA", "\"NA\"", "no"};
    static const char *const oddities[] = {"", ",,", "# remark", "k,x,y", "a note", "\"open,1,no"};
    FILE *file = fopen("data", "w");

    fputs("k,x,y\n", file);
    for (uint64_t draw = 0; draw < 60; draw += 5) {
        if (random_below(seed, draw, 12) == 0) {
            fprintf(file, "%s\n", oddities[random_below(seed, draw + 1, COUNT_OF(oddities))]);
        }
        fprintf(file, "%s,%s,%s\n", words[random_below(seed, draw + 2, COUNT_OF(words))],
                numbers[random_below(seed, draw + 3, COUNT_OF(numbers))],
                labels[random_below(seed, draw + 4, COUNT_OF(labels))]);
    }
    fclose(file);
}

START_TEST(random_tables_read_alike)
{
    const size_t tables = ways[_i].threads > 7 ? 4 : 40;

    for (uint64_t seed = 0; seed < tables; seed++) {
        write_random_table(random_bits(seed, _i));
        free(outcome_in_any_blocks(ways[_i]));
    }
}

TCase *blocks_tests(void)
{
    TCase *tests = tcase_create("blocks");

    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, what_depends_on_other_rows_is_settled_between_blocks, 0,
                        COUNT_OF(ways));
    tcase_add_loop_test(tests, random_tables_read_alike, 0, COUNT_OF(ways));
    return tests;
}
