/* The forms in which one table is saved, and the faults that it can have. */
#include "support/datasets.h"

#include <stdio.h>
#include <stdlib.h>

/* The features are a, kind=x, kind=z and b. */
#define CLEAN_ROWS "yes 1.5 1 0 -2\nno 0.25 0 1 1200\nyes 3 1 0 7\n"

static const char *const forms[] = {
    "a,kind,b,label\n1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\n",
    "a,kind,b,label\r\n1.5,x,-2,yes\r\n0.25,z,1200,no\r\n3,x,7,yes",
    "a,kind,b,label\r1.5,x,-2,yes\r0.25,z,1200,no\r3,x,7,yes\r",
    "\uFEFFa,kind,b,label\n1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\n",
    "a\tkind\tb\tlabel\n1.5\tx\t-2\tyes\n0.25\tz\t1200\tno\n3\tx\t7\tyes\n",
    "   a kind     b label\n 1.5    x    -2   yes\n0.25 \"z\"\t1200    no\n   3    x     7   yes\n",
    "a, kind, b, label\n1.5, x, -2, yes\n0.25, \"z\", 1200, no\n3, x , 7, yes \n",
    "\"a\",\"kind\",\"b\",\"label\"\n\"1.5\",\"x\",\"-2\",\"yes\"\n0.25,z,1200,no\n3,x,7,yes\n",
    "a;kind;b;label\n1,5;x;-2;yes\n0,25;z;1200;no\n3;x;7;yes\n",
    "a;kind;b;label\n1,5;x;-2;yes\n0,25;z;1.200;no\n3;x;7;yes\n",
    "a,kind,b,label\n\"1,5\",x,-2,yes\n\"0,25\",z,1200,no\n3,x,7,yes\n",
    "a,kind,b,label\n$1.50,x,(2),yes\n$0.25,z,\"1,200\",no\n$3.00,x,7,yes\n",
    "a,kind,b,label\n1.5e0,x,\u22122,yes\n.25,z,1\u00A0200,no\n+3.,x,7.0,yes\n",
    "a,kind,b,label\n'1.5',x,'-2,yes\n'0.25',z,1'200,no\n'3',x,'7,yes\n",
    "a,kind,b,label\n１．５,x,－２,yes\n0.25,z,１２００,no\n3,x,7,yes\n",
    "sep=;\na;kind;b;label\n1.5;x;-2;yes\n0.25;z;1200;no\n3;x;7;yes\n",
    "a,kind,b,label,\n1.5,x,-2,yes,\n\n,,,,\n  \n0.25,z,1200,no,\n3,x,7,yes,\n,,,,\n",
    "Plants, 2020\n\na,kind,b,label\n1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\n",
    "Plants,,,\nSaved:,2020-01-31,,\na,kind,b,label\n1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\n",
    "one,two,three,four\na,kind,b,label\n1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\n",
    "a,kind,b,label\n1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\nTotal,,1205,\nSource: a survey\n",
    "a,kind,b,label\n1.5,x,-2,yes\na,kind,b,label\n0.25,z,1200,no\n# a remark\n3,x,7,yes\n",
    "a,kind,b,label\n1.5,x,-2,yes\n0.25,z,1200,no\n3,X.,7,YES\n",
    "a|kind|b|label\n---|---|---|---\n1.5|x|-2|yes\n0.25|z|1200|no\n3|x|7|yes\n",
    ",a,kind,b,label\n4,1.5,x,-2,yes\n0,0.25,z,1200,no\n9,3,x,7,yes\n",
    "a kind b label\n1 1.5 x -2 yes\n2 0.25 z 1200 no\n3 3 x 7 yes\n",
    "# a,kind,b,label\n1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\n",
    "0,1,2,3\n1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\n",
    "label,a,kind,b\nyes,1.5,x,-2\nno,0.25,z,1200\nyes,3,x,7\n",
    "1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\n",
    "Plants\n1.5,x,-2,yes\n0.25,z,1200,no\n3,x,7,yes\n",
};

START_TEST(every_form_gives_the_same_rows)
{
    write_text("data", forms[_i]);
    assert_reads_as("data", NULL, NULL, CLEAN_ROWS);
}

/* Packing reads a file once to learn, and again by what it has learnt. */
START_TEST(every_form_reads_the_same_against_its_own_schema)
{
    write_text("data", forms[_i]);

    struct dataset learnt = read_dataset("data", NULL, NULL);

    assert_reads_as("data", NULL, &learnt.schema, CLEAN_ROWS);
    drove_dataset_free(&learnt);
}

START_TEST(a_value_that_is_also_a_name_does_not_move_the_header)
{
    static const char rows[] = "0 0 1\n1 1 0\n0 1 0\n";

    write_text("data", "# by,won\nwon,0\nlot,1\nlot,0\n");
    assert_reads_as("data", NULL, NULL, rows);

    struct dataset learnt = read_dataset("data", NULL, NULL);

    assert_reads_as("data", NULL, &learnt.schema, rows);
    drove_dataset_free(&learnt);
}

/* Names are matched without their hyphens, and columns without names are called by position. */
START_TEST(a_word_like_a_position_is_not_taken_for_a_header)
{
    write_text("data", "--1,5,0\nb,6,1\nb,7,0\nb,8,1\n");
    write_text("unlabelled", "--1,5\nb,6\n");

    struct dataset learnt = read_dataset("data", NULL, NULL);
    struct dataset again = read_dataset("data", NULL, &learnt.schema);
    const struct read_request request = {.path = "unlabelled",
                                         .settings = &(struct read_settings){0},
                                         .schema = &learnt.schema,
                                         .labels_optional = true};
    struct dataset unlabelled;
    drove_error error;

    ck_assert_msg(drove_read(&request, &unlabelled, &error), "%s", error.message);
    ck_assert_uint_eq(learnt.rows.count, 4);
    ck_assert_uint_eq(again.rows.count, 4);
    ck_assert_uint_eq(unlabelled.rows.count, 2);
    drove_dataset_free(&learnt);
    drove_dataset_free(&again);
    drove_dataset_free(&unlabelled);
}

START_TEST(a_fault_is_named_with_its_line)
{
    static const char *const faults[][2] = {
        {"a,b,y\n1,2,0\n3,1\n5,6,1\n", "data:3: this row has 2 columns, but the table has 3"},
        {"a,b,y\r1,2,0\r\r3,4,5,1\r5,6,1\r", "data:4: this row has 4 columns"},
        {"1,2\n3,4,1\n5,6,1\n7,8,0\n", "data:1: this row has 2 columns"},
        {"a,y\n1,5,0\n2,5,1\n3,5,1\n", "data:1: this row has 2 columns, but the table has 3"},
        {"a,b,y\n1,\"p\nq\",0\n3,r,inf\n", "data:4: the label \"inf\""},
        {"a,b,y\n1,\"p,0\n3,\"r\",1\n", "data:2: a quote opens a cell on this line"},
        {"a,b,y\n1,2,0\n3,4,1\n5,\"6", "data:4: a quote opens a cell on this line"},
        {"a,b,y\n1,2,0\nPart two\n5,6,1\n", "data:3: this row has text in only the first"},
        {"a,y\n1,0\ninf,1\n", "data:3: \"inf\" in the column \"a\" is not a finite number"},
        {"a,y\n1,0\n1e39,1\n", "data:3: \"1e39\" in the column \"a\" is not a finite number"},
        {"a\ty\n7\t0\n1,200\t1\n", "data:3: cannot tell whether the comma in \"1,200\""},
        {"a;y\n1.5;0\n2,5;1\n1,200;1\n", "data:4: \"1,200\" leaves it unclear"},
        {"a,y\n1,0\nK\xF6ln,1\n", "data:3: this is not UTF-8 text; name the file's encoding"},
        {"{\"a\": 1, \"y\": 0}\n{\"a\": 2, \"y\": 1}\n", "data: this is JSON"},
        {"% Plants\n@RELATION plants\n@data\n1,p\n2,q\n", "data: this is ARFF"},
        {"%%MatrixMarket matrix\n2 2 1\n1 2 5\n", "data: this is a Matrix Market file"},
        {"<!DOCTYPE html>\n<p>Not found</p>\n", "data: this is a web page"},
        {"a,b,y\n", "data: the file has no rows"},
        {"\n,,\n", "data: the file has no rows"},
        {"y\n0\n1\n", "data: there is no column to learn from"},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text("data", faults[i][0]);
        assert_read_fails("data", NULL, NULL, faults[i][1]);
    }
}

START_TEST(a_first_row_that_is_data_is_not_taken_for_a_header)
{
    static const char *const files[][2] = {
        {"p,u,n\nq,u,y\np,v,n\nq,v,y\nq,u,n\n",
         "n 0 1 1 0\ny 1 0 1 0\nn 0 1 0 1\ny 1 0 0 1\nn 1 0 1 0\n"},
        {"0,1,2\n0,0,1\n1,1,2\n", "2 0 1\n1 0 0\n2 1 1\n"},
        {"NA,?,p\n1,2,q\n3,4,p\n", "p nan nan\nq 1 2\np 3 4\n"},
        {"1,y\n0,n\n1,y\n", "y 1\nn 0\ny 1\n"},
        {"p,y\nq,n\np,y\n", "y 1 0\nn 0 1\ny 1 0\n"},
        {"shop,sales\nTarget,3\nCorner,4\n", "3 1 0\n4 0 1\n"},
        {"7,,,,1\n1,2,3,4,0\n", "1 7 nan nan nan\n0 1 2 3 4\n"},
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text("data", files[i][0]);
        assert_reads_as("data", NULL, NULL, files[i][1]);
    }
}

START_TEST(a_header_is_found_above_words_and_among_years)
{
    write_text("data", "cap,taste\nflat,sour\nbell,mild\n");
    assert_reads_as("data", NULL, NULL, "sour 1 0\nmild 0 1\n");
    write_text("data", "a,y\np,q\na,y\n1,r\n2,q\n3,r\n");
    assert_reads_as("data", NULL, NULL, "q 1 0 0 0\nr 0 1 0 0\nq 0 0 1 0\nr 0 0 0 1\n");
    write_text("data", "2019,2020,2021,rose\n5,3,8,0\n2,9,4,1\n");
    assert_reads_as("data", NULL, NULL, "0 5 3 8\n1 2 9 4\n");
}

START_TEST(quotes_protect_separators_line_ends_and_quotes)
{
    write_text("data", "a,y\n\"p,q\",0\n\"r\r\ns\",1\n\"t\"\"u\",0\n5'10\",1\n");

    struct dataset data = read_dataset("data", NULL, NULL);
    const struct names *categories = &data.schema.columns[0].categories;

    assert_rows(&data.schema, &data.rows, "0 1 0 0 0\n1 0 1 0 0\n0 0 0 1 0\n1 0 0 0 1\n");
    ck_assert_str_eq(name_at(categories, 0), "p,q");
    ck_assert_str_eq(name_at(categories, 1), "r\ns");
    ck_assert_str_eq(name_at(categories, 2), "t\"u");
    ck_assert_str_eq(name_at(categories, 3), "5'10\"");
    drove_dataset_free(&data);
}

START_TEST(total_is_a_value_unless_it_ends_the_table)
{
    write_text("data", "loss,y\nTotal,1\npart,0\nTotal,1\n");
    assert_reads_as("data", NULL, NULL, "1 1 0\n0 0 1\n1 1 0\n");
}

START_TEST(other_numbers_decide_what_a_mark_means)
{
    static const char *const files[][3] = {
        {"a;y\n1,250;0\n0,5;1\n", "0 1.25\n1 0.5\n", ""},
        {"a;y\n1,250;0\n2;1\n", "0 1.25\n1 2\n", ""},
        {"a;y\n1,250;0\n0.5;1\n", "0 1250\n1 0.5\n", ""},
        {"a;y\n1.250;0\n1.000.000;1\n", "0 1250\n1 1e+06\n", ""},
        {"a;y\n1.250;0,5\n3;1.000\n", "0.5 1250\n1000 3\n", ""},
        {"a;y\n1.250;0\n3;1\n", "0 1.25\n1 3\n", "data:2: \"1.250\" is read as 1.250"},
        {"a,y\n\"1,250\",0\n3,1\n", "0 1250\n1 3\n", "data:2: \"1,250\" is read as 1250"},
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct heard heard = {0};
        const struct read_settings settings = {.warnings = listen_to_warnings(&heard)};

        write_text("data", files[i][0]);
        assert_reads_as("data", &settings, NULL, files[i][1]);
        assert_contains(heard.text, files[i][2]);
        ck_assert_uint_eq(heard.count, files[i][2][0] != '\0');
    }
}

START_TEST(an_encoding_is_converted)
{
    const struct read_settings settings = {.encoding = "windows-1252", .label = "größe"};

    write_text("data", "Gr\xF6\xDF"
                       "e;a\r\nm\xE4ssig;1\r\nklein;2\r\n");
    assert_reads_as("data", &settings, NULL, "mässig 1\nklein 2\n");
}

/* Far more than is looked at to find the separator and the header. */
START_TEST(a_row_may_be_very_wide)
{
    const size_t width = 30000;
    FILE *file = fopen("data", "w");

    for (size_t row = 0; row < 3; row++) {
        for (size_t column = 0; column < width; column++) {
            fprintf(file, row == 0 ? "gene%zu," : "%zu,", column + row);
        }
        fprintf(file, "%s\n", row == 0 ? "ill" : row == 1 ? "0" : "1");
    }
    fclose(file);

    struct dataset data = read_dataset("data", NULL, NULL);

    ck_assert_uint_eq(data.schema.features, width);
    ck_assert_uint_eq(data.rows.count, 2);
    ck_assert_float_eq(data.rows.values[2 * width - 1], (float)width + 1);
    drove_dataset_free(&data);
}

TCase *table_tests(void)
{
    TCase *tests = tcase_create("table");

    tcase_add_loop_test(tests, every_form_gives_the_same_rows, 0, COUNT_OF(forms));
    tcase_add_loop_test(tests, every_form_reads_the_same_against_its_own_schema, 0,
                        COUNT_OF(forms));
    tcase_add_test(tests, a_value_that_is_also_a_name_does_not_move_the_header);
    tcase_add_test(tests, a_word_like_a_position_is_not_taken_for_a_header);
    tcase_add_test(tests, a_fault_is_named_with_its_line);
    tcase_add_test(tests, a_first_row_that_is_data_is_not_taken_for_a_header);
    tcase_add_test(tests, a_header_is_found_above_words_and_among_years);
    tcase_add_test(tests, quotes_protect_separators_line_ends_and_quotes);
    tcase_add_test(tests, total_is_a_value_unless_it_ends_the_table);
    tcase_add_test(tests, other_numbers_decide_what_a_mark_means);
    tcase_add_test(tests, an_encoding_is_converted);
    tcase_add_test(tests, a_row_may_be_very_wide);
    return tests;
}
