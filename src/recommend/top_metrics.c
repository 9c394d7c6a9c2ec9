/* Precision, recall and NDCG of a model's lists, and of the popular items. */
#include "recommend/recommend.h"

#include "recommend/rounds.h"

#include <math.h>

struct judge {
    struct list_maker maker;
    struct history held_out;
    size_t top;
    size_t unseen_users;
    struct top_evaluation sums;
};

static double discount(size_t position)
{
    return 1 / log2((double)position + 2);
}

static void add_list(struct top_metrics *sums, const struct top_list *list, struct item_set wanted,
                     size_t top)
{
    double hits = 0;
    double gain = 0;
    double best_gain = 0;

    for (size_t i = 0; i < list->count; i++) {
        if (has_item(wanted, list->choices[i].item)) {
            hits++;
            gain += discount(i);
        }
    }
    for (size_t i = 0; i < smaller(wanted.count, top); i++) {
        best_gain += discount(i);
    }
    sums->precision += hits / (double)top;
    sums->recall += hits / (double)wanted.count;
    sums->ndcg += gain / best_gain;
}

static bool judge_list(void *context, const char *user, struct top_list *list, drove_error *error)
{
    struct judge *judge = context;
    const struct item_set wanted = drove_history_of(&judge->held_out, user);

    (void)error;
    if (wanted.count > 0) {
        judge->sums.users++;
        judge->unseen_users += list->subject == UNSEEN_ENTITY;
        add_list(&judge->sums.model, list, wanted, judge->top);
        drove_list_popular(&judge->maker.search, list);
        add_list(&judge->sums.popularity, list, wanted, judge->top);
    }
    return true;
}

static struct top_metrics mean_of(struct top_metrics sums, size_t users)
{
    const double count = (double)users;

    return (struct top_metrics){sums.precision / count, sums.recall / count, sums.ndcg / count};
}

bool drove_evaluate_top(struct top_evaluation *evaluation, const struct recommender *recommender,
                        const struct dataset *held_out, drove_error *error)
{
    struct judge judge = {.top = recommender->top};
    const bool done =
        drove_list_maker_open(&judge.maker, recommender, LIKED_BY_USER, error) &&
        drove_history_make(&judge.held_out, held_out, &judge.maker.catalogue, error) &&
        drove_make_lists(&judge.maker, &held_out->schema.entities, judge_list, &judge, error);

    *evaluation = (struct top_evaluation){
        .users = judge.sums.users,
        .model = mean_of(judge.sums.model, judge.sums.users),
        .popularity = mean_of(judge.sums.popularity, judge.sums.users),
    };
    if (done && judge.unseen_users > 0) {
        drove_warn(recommender->warnings,
                   "%zu user%s new to the model, and get%s the most popular items",
                   judge.unseen_users, judge.unseen_users == 1 ? " is" : "s are",
                   judge.unseen_users == 1 ? "s" : "");
    }
    drove_history_free(&judge.held_out);
    drove_list_maker_close(&judge.maker);
    return done;
}
