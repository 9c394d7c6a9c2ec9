/* The gradient check as a public call. */
#include "api/entry.h"
#include "api/handles.h"
#include "study/inspect/gradient_check.h"

#include <math.h>

/* Each rank has checked rows of its own, of which it may have none. */
static bool judge(const struct gradient_check *check, const struct ranks *ranks, drove_error *error)
{
    const struct range place = check->parameters;
    int64_t compared = (int64_t)check->compared;

    sum_over_ranks(ranks, &compared, 1, SUM_INT64S);
    if (compared == 0) {
        return FAIL(error, DROVE_BAD_INPUT,
                    "the gradient cannot be checked: the loss has no measurable slope on the rows "
                    "that were tried");
    }
    return check->compared == 0 || check->passed ||
           FAIL(error, DROVE_BAD_INPUT,
                "the gradient is wrong: along %s[%zu..%zu] it gives a slope of %.6g, and finite "
                "differences give %.6g",
                check->tensor, place.first, place.first + place.count - 1, check->analytic,
                check->numeric);
}

static bool check_data(const struct drove_options *options, const drove_data *data,
                       double *difference, drove_error *error)
{
    struct inputs inputs = {0};
    struct problem problem = {0};
    struct gradient_check check = {0};
    const bool checked = drove_inputs_prepare(&inputs, options, data, NULL, error) &&
                         drove_problem_prepare(&problem, &inputs.job, error) &&
                         drove_check_gradient(&problem, &check, error);

    drove_problem_free(&problem);
    drove_inputs_free(&inputs);
    if (difference != NULL) {
        *difference = checked && check.compared > 0 ? check.error : NAN;
    }
    return ranks_agree(options->ranks, checked, error) &&
           ranks_agree(options->ranks, judge(&check, options->ranks, error), error);
}

drove_status drove_trainer_check_gradient(const drove_trainer *trainer, const drove_data *data,
                                          double *difference, drove_error *error)
{
    struct entry entry;
    const bool done = drove_enter(&entry) && GIVEN(trainer, &entry) && GIVEN(data, &entry) &&
                      check_data(drove_trainer_options(trainer), data, difference, &entry.error);

    return drove_leave(&entry, done, error);
}
