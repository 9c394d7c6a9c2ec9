/* Top-N lists and their metrics, for a model handle. */
#include "recommend/recommend.h"

#include "api/entry.h"
#include "api/handles.h"
#include "api/report.h"
#include "base/memory.h"

struct caller {
    drove_recommendation_function *take;
    void *context;
};

static bool prepare(struct recommender *recommender, const drove_model *model,
                    const drove_data *seen, const struct drove_options *options, size_t top,
                    drove_error *error)
{
    const struct parallel_settings *parallel = &options->train.parallel;

    *recommender = (struct recommender){
        .predictor = &model->predictor,
        .seen = seen != NULL ? &seen->set : NULL,
        .top = top,
        .kernels =
            parallel->kernels != NULL ? parallel->kernels : drove_kernels_choose(NULL, error),
        .workers = parallel->threads != 0 ? parallel->threads : drove_usable_cores(),
        .warnings = &options->read.warnings,
    };
    return recommender->kernels != NULL && drove_require_built_in(model, error) &&
           (top > 0 || FAIL(error, DROVE_BAD_OPTION, "a list needs at least 1 item"));
}

static bool hand_over(void *context, const char *subject, const char *item, float score,
                      drove_error *error)
{
    const struct caller *caller = context;
    const drove_status status = caller->take(caller->context, subject, item, score);

    return status == DROVE_OK || FAIL(error, status, "the recommending was abandoned");
}

static bool recommend(const struct recommender *recommender, const char *user, const char *item,
                      struct caller caller, drove_error *error)
{
    const struct recommendation_sink sink = {hand_over, &caller};

    if (user != NULL && item != NULL) {
        return FAIL(error, DROVE_BAD_OPTION, "give a user or an item, and not both");
    }
    return item != NULL ? drove_recommend_similar(recommender, item, &sink, error)
                        : drove_recommend(recommender, user, &sink, error);
}

drove_status drove_model_recommend(const drove_model *model, const drove_data *seen,
                                   const drove_options *options, size_t top, const char *user,
                                   const char *item, drove_recommendation_function *take,
                                   void *context, drove_error *error)
{
    const struct drove_options used = options_or_defaults(options);
    struct recommender recommender;
    struct entry entry;
    const bool done =
        drove_enter(&entry) && GIVEN(model, &entry) && GIVEN(take, &entry) &&
        prepare(&recommender, model, seen, &used, top, &entry.error) &&
        recommend(&recommender, user, item, (struct caller){take, context}, &entry.error);

    return drove_leave(&entry, done, error);
}

static bool evaluate(drove_report **report, const struct recommender *recommender,
                     const drove_data *data, drove_error *error)
{
    struct top_evaluation found;

    if (!drove_evaluate_top(&found, recommender, &data->set, error)) {
        return false;
    }
    *report = drove_allocate(1, sizeof **report, error);
    if (*report == NULL) {
        return false;
    }
    drove_report_add_number(*report, "rows", (double)data->set.rows.count);
    drove_report_add_number(*report, "users", (double)found.users);
    drove_report_add_number(*report, "top", (double)recommender->top);
    drove_report_add_number(*report, "precision_at_n", found.model.precision);
    drove_report_add_number(*report, "baseline_precision_at_n", found.popularity.precision);
    drove_report_add_number(*report, "recall_at_n", found.model.recall);
    drove_report_add_number(*report, "baseline_recall_at_n", found.popularity.recall);
    drove_report_add_number(*report, "ndcg_at_n", found.model.ndcg);
    drove_report_add_number(*report, "baseline_ndcg_at_n", found.popularity.ndcg);
    return true;
}

drove_status drove_model_evaluate_top(drove_report **report, const drove_model *model,
                                      const drove_data *data, const drove_data *seen,
                                      const drove_options *options, size_t top, drove_error *error)
{
    const struct drove_options used = options_or_defaults(options);
    struct recommender recommender;
    struct entry entry;
    const bool done = drove_enter(&entry) && CLEARED(report, &entry) && GIVEN(model, &entry) &&
                      GIVEN(data, &entry) &&
                      prepare(&recommender, model, seen, &used, top, &entry.error) &&
                      evaluate(report, &recommender, data, &entry.error);

    return drove_leave(&entry, done, error);
}
