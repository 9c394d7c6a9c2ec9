#include "formats/read.h"
#include "recommend/recommend.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* More than one task and one panel, and a multiple of neither. */
#define USERS ((size_t)110)
#define ITEMS ((size_t)301)
#define RANK ((size_t)5)
#define TOP ((size_t)7)

struct listing {
    size_t count;
    size_t subjects[USERS * TOP];
    size_t items[USERS * TOP];
    float scores[USERS * TOP];
};

static drove_error error;
static struct heard heard;
static struct warnings warnings;
static struct predictor predictor;
static struct dataset seen;
static struct listing listing;

static bool has_seen(size_t user, size_t item)
{
    return random_below(user + 1, item, 3) == 0;
}

static struct dataset read_pairs(const char *path)
{
    const struct read_settings settings = {.ratings = true};
    struct dataset data;

    assert_succeeds(
        drove_read(&(struct read_request){.path = path, .settings = &settings}, &data, &error),
        error);
    return data;
}

/* One more user than the model has. */
static void write_seen(void)
{
    FILE *file = fopen("seen", "w");

    for (size_t item = ITEMS; item-- > 0;) {
        for (size_t user = 0; user <= USERS; user++) {
            if (has_seen(user, item)) {
                fprintf(file, "%zu %zu 1\n", user, item);
            }
        }
    }
    fclose(file);
}

/* Items come first, in the order of their ids, which is therefore that of their popularity. */
static struct recommender set_up(size_t workers)
{
    const struct model_settings settings = {.kind = drove_model_kind_named("mf"), .rank = RANK};
    char name[16];

    predictor.schema =
        (struct schema){.source = SOURCE_RATINGS, .task = TASK_REGRESS, .features = ITEMS + USERS};
    for (size_t i = 0; i < ITEMS + USERS; i++) {
        snprintf(name, sizeof name, "%c%zu", i < ITEMS ? ITEM_PREFIX : USER_PREFIX,
                 i < ITEMS ? i : i - ITEMS);
        drove_names_add(&predictor.schema.entities, name, strlen(name), &error);
    }
    predictor.scaling = (struct scaling){.factor = 1, .target_shift = 3, .target_scale = 2};
    assert_succeeds(drove_model_create(&predictor.model, &settings, &predictor.schema, &error),
                    error);
    ck_assert(drove_model_randomize(&predictor.model, feature_tensor(&predictor.model), 1,
                                    &(struct start_query){.seed = 1}, &error));
    predictor.model.parameters[0] = 0.25F;

    write_seen();
    seen = read_pairs("seen");
    warnings = listen_to_warnings(&heard);
    listing.count = 0;
    return (struct recommender){&predictor, &seen,    TOP, drove_kernels_choose(NULL, &error),
                                workers,    &warnings};
}

static void tear_down(void)
{
    drove_predictor_free(&predictor);
    drove_dataset_free(&seen);
}

static float *row_of(size_t entity)
{
    return predictor.model.parameters + feature_tensor(&predictor.model)->offset +
           entity * (RANK + 1);
}

static double dot(size_t a, size_t b)
{
    double sum = 0;

    for (size_t k = 0; k < RANK; k++) {
        sum += (double)row_of(a)[k] * row_of(b)[k];
    }
    return sum;
}

static double unseen_score(size_t user, size_t item)
{
    const double score =
        0.25 + dot(ITEMS + user, item) + row_of(ITEMS + user)[RANK] + row_of(item)[RANK];

    return has_seen(user, item) ? -INFINITY : 3 + 2 * score;
}

static double cosine(size_t a, size_t b)
{
    return a == b ? -INFINITY : dot(a, b) / sqrt(dot(a, a) * dot(b, b));
}

static bool take(void *context, const char *subject, const char *item, float score,
                 drove_error *unused)
{
    (void)context;
    (void)unused;
    ck_assert_uint_lt(listing.count, USERS * TOP);
    listing.subjects[listing.count] = strtoul(subject, NULL, 10);
    listing.items[listing.count] = strtoul(item, NULL, 10);
    listing.scores[listing.count++] = score;
    return true;
}

static const struct recommendation_sink sink = {take, NULL};

/* Each listed item must have as many better ones as its place says. */
static void check_listing(double (*score_of)(size_t subject, size_t item))
{
    for (size_t i = 0; i < listing.count; i++) {
        const double score = score_of(listing.subjects[i], listing.items[i]);
        size_t better = 0;

        for (size_t item = 0; item < ITEMS; item++) {
            better += score_of(listing.subjects[i], item) > score;
        }
        ck_assert_uint_eq(better, i % TOP);
        ck_assert_double_eq_tol(listing.scores[i], score, 1e-5);
    }
}

static const size_t teams[] = {1, 3, 7, 64};

START_TEST(every_user_gets_the_best_unseen_items)
{
    const struct recommender recommender = set_up(teams[_i]);

    assert_succeeds(drove_recommend(&recommender, NULL, &sink, &error), error);
    ck_assert_uint_eq(listing.count, USERS * TOP);
    ck_assert_uint_eq(listing.subjects[listing.count - 1], USERS - 1);
    check_listing(unseen_score);
    ck_assert_uint_eq(heard.count, 0);
    tear_down();
}
END_TEST

START_TEST(similar_items_are_the_others_by_cosine)
{
    const struct recommender recommender = set_up(2);

    assert_succeeds(drove_recommend_similar(&recommender, "260", &sink, &error), error);
    ck_assert_uint_eq(listing.count, TOP);
    check_listing(cosine);
    ck_assert(!drove_recommend_similar(&recommender, "301", &sink, &error));
    assert_contains(error.message, "never saw the item \"301\"");
    tear_down();
}
END_TEST

/* The first is new to the model, and the second has the same score for every item. */
START_TEST(without_a_preference_all_unseen_items_come_by_popularity)
{
    struct recommender recommender = set_up(2);
    size_t place = 0;

    for (size_t item = 0; item < ITEMS; item++) {
        memset(row_of(item), 0, (RANK + 1) * sizeof(float));
    }
    recommender.top = 1000000;
    assert_succeeds(drove_recommend(&recommender, _i == 0 ? "110" : "109", &sink, &error), error);
    for (size_t item = 0; item < ITEMS; item++) {
        if (!has_seen(USERS - (size_t)_i, item)) {
            ck_assert_uint_eq(listing.items[place++], item);
        }
    }
    ck_assert_uint_eq(listing.count, place);
    ck_assert_uint_eq(heard.count, _i == 0);
    tear_down();
}
END_TEST

START_TEST(metrics_match_a_worked_example)
{
    struct recommender recommender = set_up(2);
    struct top_evaluation found;

    /* The model lists 300, 299 and 298, and popularity 0, 1 and 2. */
    for (size_t item = 0; item < ITEMS; item++) {
        memset(row_of(item), 0, RANK * sizeof(float));
        row_of(item)[RANK] = (float)item;
    }
    write_text("held", "5 299 1\n5 299 1\n5 999 1\n6 300 1\n6 298 1\n6 2 1\n6 7 1\n");

    struct dataset held_out = read_pairs("held");
    const double second = 1 / log2(3);

    recommender.seen = NULL;
    recommender.top = 3;
    assert_succeeds(drove_evaluate_top(&found, &recommender, &held_out, &error), error);
    ck_assert_uint_eq(found.users, 2);
    ck_assert_double_eq_tol(found.model.precision, (1.0 / 3 + 2.0 / 3) / 2, 1e-12);
    ck_assert_double_eq_tol(found.model.recall, (1.0 / 2 + 2.0 / 4) / 2, 1e-12);
    ck_assert_double_eq_tol(found.model.ndcg, (second / (1 + second) + 1.5 / (1.5 + second)) / 2,
                            1e-12);
    ck_assert_double_eq_tol(found.popularity.precision, 1.0 / 6, 1e-12);
    ck_assert_double_eq_tol(found.popularity.recall, 1.0 / 8, 1e-12);
    ck_assert_double_eq_tol(found.popularity.ndcg, 0.5 / (1.5 + second) / 2, 1e-12);
    drove_dataset_free(&held_out);
    tear_down();
}
END_TEST

TCase *recommend_tests(void)
{
    TCase *tests = tcase_create("recommend");

    tcase_add_loop_test(tests, every_user_gets_the_best_unseen_items, 0, COUNT_OF(teams));
    tcase_add_test(tests, similar_items_are_the_others_by_cosine);
    tcase_add_loop_test(tests, without_a_preference_all_unseen_items_come_by_popularity, 0, 2);
    tcase_add_test(tests, metrics_match_a_worked_example);
    return tests;
}
