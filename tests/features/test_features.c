#include "base/memory.h"
#include "data/builder.h"
#include "features/features.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define NO_CATEGORY SIZE_MAX
#define CATEGORIES ((size_t)4)
#define RANDOM_ROWS ((size_t)120)

/* Of a table with the columns a and b, which are crossed, and the text t. */
struct example {
    size_t a;
    size_t b;
    char text[64];
};

static drove_error error;
static struct heard heard;

static struct schema new_schema(size_t longest)
{
    struct schema schema = {.source = SOURCE_TABLE, .features = 2 * CATEGORIES, .column_count = 3};

    schema.columns = drove_allocate(3, sizeof *schema.columns, &error);
    for (size_t i = 0; i < 2; i++) {
        schema.columns[i] = (struct column){.name = strdup(i == 0 ? "a" : "b"),
                                            .kind = COLUMN_CATEGORY,
                                            .first_feature = i * CATEGORIES};
        for (size_t k = 0; k < CATEGORIES; k++) {
            drove_names_add(&schema.columns[i].categories, &"0123"[k], 1, &error);
        }
    }
    schema.columns[2] = (struct column){.name = strdup("t"), .kind = COLUMN_TEXT};
    drove_pairs_add(&schema.derived.crosses, (struct pair){0, 1}, &error);
    drove_schema_add_vocabularies(&schema, longest, &error);
    return schema;
}

/* A row's target is its position. */
static struct rows plain_rows(const struct example *examples, size_t count)
{
    struct row_builder builder = {.rows.layout = LAYOUT_SPARSE, .has_targets = true};
    struct rows *rows = &builder.rows;
    size_t entries = 0;

    assert_succeeds(drove_builder_reserve(&builder, count, 2 * count, &error), error);
    for (size_t row = 0; row < count; row++) {
        const size_t categories[] = {examples[row].a, examples[row].b};

        for (size_t i = 0; i < 2; i++) {
            rows->columns[entries] = (uint32_t)(i * CATEGORIES + categories[i]);
            rows->values[entries] = 1;
            entries += categories[i] != NO_CATEGORY;
        }
        drove_texts_add(&rows->texts, examples[row].text, strlen(examples[row].text), &error);
        rows->targets[row] = (float)row;
        rows->starts[++rows->count] = entries;
    }
    return *rows;
}

static void assert_same_row(const struct rows *a, size_t in_a, const struct rows *b, size_t in_b)
{
    const size_t count = a->starts[in_a + 1] - a->starts[in_a];

    ck_assert_uint_eq(count, b->starts[in_b + 1] - b->starts[in_b]);
    ck_assert_mem_eq(a->columns + a->starts[in_a], b->columns + b->starts[in_b],
                     count * sizeof(uint32_t));
    ck_assert_mem_eq(a->values + a->starts[in_a], b->values + b->starts[in_b],
                     count * sizeof(float));
    ck_assert_float_eq(a->targets[in_a], b->targets[in_b]);
}

struct trial {
    size_t longest;
    size_t workers;
    size_t most_terms;
    struct shard shard;
};

/* Also checks that prediction makes the same rows as training. */
static struct dataset derive(const struct example *examples, size_t count, struct trial trial)
{
    const struct warnings warnings = listen_to_warnings(&heard);
    const struct feature_settings settings = {.workers = trial.workers,
                                              .most_terms = trial.most_terms,
                                              .part_bytes = 32,
                                              .name = "data",
                                              .warnings = &warnings};
    struct dataset data = {.schema = new_schema(trial.longest)};
    struct rows plain = plain_rows(examples, count);
    struct rows again;

    assert_succeeds(
        drove_features_learn(&data.rows, &data.schema, &plain, trial.shard, &settings, &error),
        error);
    assert_succeeds(
        drove_features_make(&again, &data.schema, &plain, trial.shard, &settings, &error), error);
    for (size_t row = 0; row < data.rows.count; row++) {
        assert_same_row(&again, row, &data.rows, row);
    }
    drove_rows_free(&again);
    drove_rows_free(&plain);
    return data;
}

/* Words are single letters, with a space before and after each. */
static void draw_examples(struct example *examples)
{
    for (size_t row = 0; row < RANDOM_ROWS; row++) {
        const uint64_t key = random_bits(7, row);
        char *end = stpcpy(examples[row].text, " ");

        examples[row].a = row % 10 == 0 ? NO_CATEGORY : random_below(key, 100, CATEGORIES);
        examples[row].b = random_below(key, 101, CATEGORIES);
        for (size_t i = 0; i < random_below(key, 102, 14); i++) {
            end += sprintf(end, "%c ", 'a' + (int)(12 * pow(random_uniform(key, i), 2)));
        }
    }
}

static size_t count_in(const char *text, const char *term)
{
    size_t count = 0;

    for (const char *at = strstr(text, term); at != NULL; at = strstr(at + 1, term)) {
        count++;
    }
    return count;
}

/* By searching the texts; 0 for an n-gram that only one of them has. */
static double tf_idf(const struct example *examples, size_t row, const char *term)
{
    const size_t count = count_in(examples[row].text, term);
    double rows = 0;

    for (size_t i = 0; i < RANDOM_ROWS; i++) {
        rows += count_in(examples[i].text, term) > 0;
    }
    if (strlen(term) > 1 && rows < 2) {
        return 0;
    }
    return (1 + log((double)count)) * (1 + log((1.0 + RANDOM_ROWS) / (1 + rows)));
}

/* Of all of a text's terms of up to three words, each counted once. */
static double length_of_text(const struct example *examples, size_t row)
{
    const char *text = examples[row].text;
    double squares = 0;

    for (size_t first = 1; first < strlen(text); first += 2) {
        for (size_t size = 1; size <= 5 && first + size < strlen(text); size += 2) {
            char term[8] = "";

            memcpy(term, text + first, size);
            squares += pow(tf_idf(examples, row, term), 2) / (double)count_in(text, term);
        }
    }
    return sqrt(squares);
}

static void check_row(const struct dataset *data, const struct example *examples, size_t row)
{
    const struct rows *rows = &data->rows;
    const double length = length_of_text(examples, row);
    double squares = 0;
    size_t crosses = 0;
    char cross[64];
    char name[64];

    snprintf(cross, sizeof cross, "a=%zu & b=%zu", examples[row].a, examples[row].b);
    for (size_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
        ck_assert(at == rows->starts[row] || rows->columns[at - 1] < rows->columns[at]);
        drove_schema_feature_name(&data->schema, rows->columns[at], name, sizeof name);
        if (name[0] == 't') {
            ck_assert_double_eq_tol(rows->values[at], 4 * tf_idf(examples, row, name + 2) / length,
                                    1e-5);
            squares += pow(rows->values[at], 2);
        } else if (strchr(name, '&') != NULL) {
            ck_assert_str_eq(name, cross);
            crosses++;
        }
    }
    ck_assert_double_eq_tol(squares, length > 0 ? 16 : 0, 1e-4);
    ck_assert_uint_eq(crosses, examples[row].a != NO_CATEGORY);
}

START_TEST(rows_hold_their_cross_and_the_tf_idf_of_every_term)
{
    struct example examples[RANDOM_ROWS];

    draw_examples(examples);

    struct dataset data = derive(examples, RANDOM_ROWS, (struct trial){3, 2, MAX_TERMS, {0}});

    for (size_t row = 0; row < RANDOM_ROWS; row++) {
        check_row(&data, examples, row);
    }
    ck_assert_uint_eq(heard.count, 0);
    drove_dataset_free(&data);
}
END_TEST

static const size_t teams[] = {2, 3, 7, 64};

START_TEST(any_team_and_any_rank_makes_the_same_features)
{
    struct example examples[RANDOM_ROWS];

    draw_examples(examples);

    struct dataset whole = derive(examples, RANDOM_ROWS, (struct trial){3, 1, 10, {0}});
    struct dataset third = derive(examples, RANDOM_ROWS, (struct trial){3, teams[_i], 10, {1, 3}});

    ck_assert(drove_schema_equal(&whole.schema, &third.schema));
    ck_assert_uint_eq(third.rows.count, RANDOM_ROWS / 3);
    for (size_t row = 0; row < third.rows.count; row++) {
        assert_same_row(&third.rows, row, &whole.rows, 3 * row + 1);
    }
    drove_dataset_free(&whole);
    drove_dataset_free(&third);
}
END_TEST

START_TEST(past_the_limit_the_rarest_go_with_a_warning)
{
    static const struct example examples[] = {
        {0, 0, "rare rare rare rare"},
        {1, 1, "some usual"},
        {1, 1, "some usual"},
        {2, 3, "usual"},
        {2, 3, ""},
        {2, 3, ""},
    };
    static const char *const kept[] = {"a=2 & b=3", "a=1 & b=1", "t=usual", "t=some",
                                       "t=some usual"};
    struct dataset data = derive(examples, COUNT_OF(examples), (struct trial){2, 2, 2, {0}});
    char name[64];

    ck_assert_uint_eq(data.schema.features, 2 * CATEGORIES + COUNT_OF(kept));
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        drove_schema_feature_name(&data.schema, 2 * CATEGORIES + i, name, sizeof name);
        ck_assert_str_eq(name, kept[i]);
    }
    assert_contains(heard.text, "3 different pairs of categories, and the limit is 2");
    assert_contains(heard.text, "3 different words in the column \"t\", and the limit is 2");
    drove_dataset_free(&data);
}
END_TEST

TCase *features_tests(void)
{
    TCase *tests = tcase_create("features");

    tcase_add_test(tests, rows_hold_their_cross_and_the_tf_idf_of_every_term);
    tcase_add_loop_test(tests, any_team_and_any_rank_makes_the_same_features, 0, COUNT_OF(teams));
    tcase_add_test(tests, past_the_limit_the_rarest_go_with_a_warning);
    return tests;
}
