#include "study/tune/tune.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"
#include "train/plan/problem.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The search for l2, in powers of ten from the default. */
#define FIRST_REACH 2
#define FARTHEST_REACH 6
#define REFINEMENTS 3
#define LEAST_GAIN 1e-4       /* as a share of the loss; less means that it is flat in l2 */
#define FALLBACK_PENALTY 1e-4 /* the centre for a model whose default is none */

static struct trial *add_trial(const struct search *search, size_t combination,
                               struct tuning *tuning, drove_error *error)
{
    if (!drove_reserve(&tuning->trials, &tuning->capacity, tuning->count + 1,
                       sizeof *tuning->trials, error)) {
        return NULL;
    }

    struct trial *trial = &tuning->trials[tuning->count++];

    *trial = (struct trial){0};
    return drove_grid_options(&search->grid, combination, search->options, &trial->options, error)
               ? trial
               : NULL;
}

/* Rounded as it will be shown, so that the number a user copies trains the same model. */
static bool assign_number(struct trial *trial, const char *name, double value, drove_error *error)
{
    char text[32];

    snprintf(text, sizeof text, "%.3g", value);
    return drove_options_assign(&trial->options, name, text, error);
}

/* Lower is better. */
static double badness(const struct search *search, const struct tuning *tuning, size_t index)
{
    const struct trial *trial = &tuning->trials[index];
    const bool has_classes = search->validation.job->training.data->schema.task == TASK_CLASSIFY;

    if (trial->outcome.status != DROVE_OK) {
        return INFINITY;
    }
    if (search->validation.criterion.text != NULL) {
        return search->validation.criterion.is_gain ? -trial->metric.mean : trial->metric.mean;
    }
    if (!tuning->by_score) {
        return trial->loss.mean;
    }
    return has_classes ? -trial->score.mean : trial->score.mean;
}

/* Runs the trials from `first` on. Of equals, the earliest is best. A search that goes on does so
 * next to the best, whose models it therefore keeps to start from. */
static bool run_new_trials(const struct search *search, size_t first, bool goes_on,
                           struct tuning *tuning, drove_error *error)
{
    const struct trial *best = &tuning->trials[tuning->best];
    const struct round round = {
        .trials = tuning->trials + first,
        .count = tuning->count - first,
        .keeps_models = goes_on,
        .near = best->models != NULL && best->outcome.status == DROVE_OK ? best : NULL,
    };

    if (!drove_run_trials(&search->validation, &round, error)) {
        return false;
    }
    for (size_t i = first; i < tuning->count; i++) {
        if (badness(search, tuning, i) < badness(search, tuning, tuning->best)) {
            tuning->best = i;
        }
    }
    for (size_t i = 0; i < tuning->count; i++) {
        if (i != tuning->best) {
            drove_drop_models(&tuning->trials[i]);
        }
    }
    return true;
}

static bool is_range(const struct axis *axis, double ends[2])
{
    if (axis->count != 2 || drove_option_named(axis->name)->value.kind != VALUE_NUMBER) {
        return false;
    }
    for (size_t i = 0; i < 2; i++) {
        char *end = NULL;

        ends[i] = strtod(axis->values[i], &end);
        if (*end != '\0') {
            return false;
        }
    }
    return true;
}

static bool has_range(const struct grid *grid)
{
    double ends[2];

    for (size_t i = 0; i < grid->count; i++) {
        if (is_range(&grid->axes[i], ends)) {
            return true;
        }
    }
    return false;
}

/* Each axis on its own. A range is even in the logarithm, unless it reaches zero. */
static bool draw_values(const struct grid *grid, uint64_t key, struct trial *trial,
                        drove_error *error)
{
    bool drawn = true;

    for (size_t i = 0; drawn && i < grid->count; i++) {
        const struct axis *axis = &grid->axes[i];
        const double share = random_uniform(key, i);
        double ends[2];

        if (!is_range(axis, ends)) {
            drawn = drove_options_assign(&trial->options, axis->name,
                                         axis->values[random_below(key, i, axis->count)], error);
        } else if (ends[0] > 0 && ends[1] > 0) {
            drawn =
                assign_number(trial, axis->name, ends[0] * pow(ends[1] / ends[0], share), error);
        } else {
            drawn = assign_number(trial, axis->name, ends[0] + share * (ends[1] - ends[0]), error);
        }
    }
    return drawn;
}

/* Trials are silent, so this is where an option that has no effect in any of them is warned of.
 * Whatever fails here fails again in the trials, which report it. */
static void rehearse(const struct search *search)
{
    static const char *const deciding[] = {"model", "mode", "optimizer"};
    struct problem problem = {0};
    drove_error ignored;

    for (size_t i = 0; i < COUNT_OF(deciding); i++) {
        if (drove_grid_axis(&search->grid, deciding[i]) != NULL) {
            return;
        }
    }
    drove_problem_prepare(&problem, search->validation.job, &ignored);
    drove_problem_free(&problem);
}

static bool search_grid(const struct search *search, struct tuning *tuning, drove_error *error)
{
    const uint64_t key = random_key(search->options->train.steps.seed, FOR_SEARCH, 0);
    const double size = drove_grid_size(&search->grid);
    const size_t asked = search->random_trials;
    const bool draws_axes = asked > 0 && (has_range(&search->grid) || size > INT32_MAX);
    const bool takes_all = !draws_axes && (asked == 0 || (double)asked >= size);

    if (takes_all && size > MAX_COMBINATIONS) {
        return FAIL(
            error, DROVE_BAD_OPTION,
            "the lists make %.0f combinations, and the limit is %d: sample them with --trials",
            size, MAX_COMBINATIONS);
    }

    const struct permutation order = drove_permutation(key, draws_axes ? 1 : (size_t)size);

    for (size_t i = 0; i < (takes_all ? (size_t)size : asked); i++) {
        const size_t combination = takes_all || draws_axes ? i : drove_permute(&order, i);
        struct trial *trial = add_trial(search, combination, tuning, error);

        if (trial == NULL ||
            (draws_axes && !draw_values(&search->grid, random_bits(key, i), trial, error))) {
            return false;
        }
    }
    rehearse(search);
    return run_new_trials(search, 0, false, tuning, error);
}

static bool find_default_penalty(const struct job *job, double *penalty, drove_error *error)
{
    struct problem problem = {0};
    const bool found =
        drove_problem_prepare(&problem, job, error) &&
        (problem.settings.model.kind->project == NULL ||
         FAIL(error, DROVE_BAD_OPTION, "%s has no --l2 to search: give other options as lists",
              problem.settings.model.kind->name));

    *penalty = problem.settings.objective.l2 > 0 ? problem.settings.objective.l2 : FALLBACK_PENALTY;
    drove_problem_free(&problem);
    return found;
}

static bool add_penalty(const struct search *search, double penalty, struct tuning *tuning,
                        drove_error *error)
{
    struct trial *trial = add_trial(search, 0, tuning, error);

    return trial != NULL && assign_number(trial, "l2", penalty, error);
}

static bool try_penalties(const struct search *search, const double *penalties, size_t count,
                          struct tuning *tuning, drove_error *error)
{
    const size_t first = tuning->count;

    for (size_t i = 0; i < count; i++) {
        if (!add_penalty(search, penalties[i], tuning, error)) {
            return false;
        }
    }
    return run_new_trials(search, first, true, tuning, error);
}

static double l2_of(const struct trial *trial)
{
    return trial->options.train.objective.l2;
}

/* Powers of ten around the centre, further out while the best is at an end, and then ever finer
 * steps to both sides of the best. */
static bool close_in(const struct search *search, double centre, struct tuning *tuning,
                     drove_error *error)
{
    const double first[] = {centre, centre / 100, centre / 10, centre * 10, centre * 100};
    bool tried = try_penalties(search, first, COUNT_OF(first), tuning, error);

    for (int reach = FIRST_REACH; tried && reach < FARTHEST_REACH; reach++) {
        const double best = l2_of(&tuning->trials[tuning->best]);
        const double loss = tuning->trials[tuning->best].loss.mean;
        const double further = best > centre ? best * 10 : best / 10;

        if (fabs(log10(best / centre)) < reach - 0.5) {
            break;
        }
        tried = try_penalties(search, &further, 1, tuning, error);
        if (tried && fabs(tuning->trials[tuning->count - 1].loss.mean - loss) < LEAST_GAIN * loss) {
            return true;
        }
    }

    for (int level = 1; tried && level <= REFINEMENTS; level++) {
        const double best = l2_of(&tuning->trials[tuning->best]);
        const double factor = pow(10, ldexp(1, -level));

        tried =
            try_penalties(search, (const double[]){best / factor, best * factor}, 2, tuning, error);
    }
    return tried;
}

static int by_rising_penalty(const void *left, const void *right)
{
    return (l2_of(left) > l2_of(right)) - (l2_of(left) < l2_of(right));
}

static bool search_penalty(const struct search *search, struct tuning *tuning, drove_error *error)
{
    const uint64_t key = random_key(search->options->train.steps.seed, FOR_SEARCH, 0);
    double centre = 0;
    bool searched = find_default_penalty(search->validation.job, &centre, error);

    for (size_t i = 0; searched && i < search->random_trials; i++) {
        searched =
            add_penalty(search, centre * pow(10, FIRST_REACH * (2 * random_uniform(key, i) - 1)),
                        tuning, error);
    }
    if (!searched || !(search->random_trials > 0 ? run_new_trials(search, 0, false, tuning, error)
                                                 : close_in(search, centre, tuning, error))) {
        return false;
    }

    const double best = l2_of(&tuning->trials[tuning->best]);

    qsort(tuning->trials, tuning->count, sizeof *tuning->trials, by_rising_penalty);
    for (size_t i = 0; i < tuning->count; i++) {
        if (l2_of(&tuning->trials[i]) == best) {
            tuning->best = i;
        }
    }
    return true;
}

bool drove_tune(const struct search *search, struct tuning *tuning, drove_error *error)
{
    const struct grid *grid = &search->grid;
    const bool on_penalty = grid->count == 0 && isnan(search->options->train.objective.l2);
    const size_t rows = search->validation.job->training.count;

    if (search->validation.folds > rows) {
        return FAIL(error, DROVE_BAD_OPTION, "--folds %zu needs as many rows, and there are %zu",
                    search->validation.folds, rows);
    }

    tuning->by_score =
        drove_grid_axis(grid, "model") != NULL || drove_grid_axis(grid, "class-weight") != NULL;
    for (size_t i = 0; i < grid->count; i++) {
        tuning->searched[tuning->searched_count++] = grid->axes[i].name;
    }
    if (grid->count == 0) {
        tuning->searched[tuning->searched_count++] = "l2";
    }

    if (!(on_penalty ? search_penalty(search, tuning, error)
                     : search_grid(search, tuning, error))) {
        return false;
    }

    const drove_error *outcome = &tuning->trials[tuning->best].outcome;

    return outcome->status == DROVE_OK ||
           FAIL(error, outcome->status, "no trial succeeded: %s", outcome->message);
}

bool drove_refit(const struct search *search, const struct tuning *tuning,
                 struct predictor *predictor, drove_error *error)
{
    struct job job = *search->validation.job;
    struct report report;

    job.settings = tuning->trials[tuning->best].options.train;
    if (job.settings.stop.patience == 0) {
        job.settings.stop.holdout = 0;
    }
    return drove_train(&job, predictor, &report, error);
}

void drove_tuning_free(struct tuning *tuning)
{
    for (size_t i = 0; i < tuning->count; i++) {
        drove_drop_models(&tuning->trials[i]);
        drove_options_release(&tuning->trials[i].options);
    }
    free(tuning->trials);
    *tuning = (struct tuning){0};
}
