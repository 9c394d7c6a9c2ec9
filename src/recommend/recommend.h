/* Top-N lists from a factorisation, and how good they are. */
#ifndef DROVE_RECOMMEND_RECOMMEND_H
#define DROVE_RECOMMEND_RECOMMEND_H

#include "models/predictor.h"

struct recommender {
    const struct predictor *predictor;
    const struct dataset *seen; /* NULL, or the pairs that are not to be recommended */
    size_t top;                 /* at least 1 */
    const struct kernels *kernels;
    size_t workers;
    const struct warnings *warnings;
};

/* Takes each subject's items in turn, the best first. Returning false ends the work. */
struct recommendation_sink {
    bool (*take)(void *context, const char *subject, const char *item, float score,
                 drove_error *error);
    void *context;
};

/* For NULL, every user of the model. One that it never saw gets the popular items. */
bool drove_recommend(const struct recommender *recommender, const char *user,
                     const struct recommendation_sink *sink, drove_error *error);

/* The items most like `item`, whoever has seen them. */
bool drove_recommend_similar(const struct recommender *recommender, const char *item,
                             const struct recommendation_sink *sink, drove_error *error);

/* Means over the users. Of a list's N places:
 *     precision    the share that hold one of the user's items;
 *     recall       the share of the user's items that are listed;
 *     ndcg         the sum of 1 / log2(1 + place) over those, as a share of the most possible. */
struct top_metrics {
    double precision;
    double recall;
    double ndcg;
};

struct top_evaluation {
    size_t users;
    struct top_metrics model;
    struct top_metrics popularity;
};

/* Every pair of `held_out` is an item that its user should be recommended. */
bool drove_evaluate_top(struct top_evaluation *evaluation, const struct recommender *recommender,
                        const struct dataset *held_out, drove_error *error);

#endif
