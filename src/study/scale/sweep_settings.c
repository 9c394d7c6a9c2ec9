/* From the user's lists to the settings of a scaling study. */
#include "study/scale/sweep.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "train/modes/mode.h"
#include "train/options/of_modes.h"

#include <string.h>

struct thread_counts {
    size_t count;
    size_t values[MAX_WORKERS];
};

bool drove_applies_to_mode(const char *option, const struct mode *mode)
{
    return drove_mode_takes(mode, drove_option_named(option), 1);
}

static bool names_option_of(const struct drove_options *options, const struct mode *mode)
{
    for (size_t i = 0; drove_option_table[i].name != NULL; i++) {
        if (options->given[i] != NULL && drove_mode_lists(mode, &drove_option_table[i], 1)) {
            return true;
        }
    }
    return false;
}

/* Without --mode: the modes whose options were given, and if none were, sync alone or the
 * comparison of sync with Hogwild!. Returns how many. */
static size_t implied_modes(const struct sweep_request *request, bool compares, const char **modes)
{
    size_t count = 0;

    for (const struct mode *const *mode = drove_modes; *mode != NULL; mode++) {
        if (names_option_of(request->options, *mode)) {
            modes[count++] = (*mode)->name;
        }
    }
    if (count > 0) {
        return count;
    }

    if (!request->options->train.parallel.simulate) {
        modes[count++] = "sync";
    }
    if (compares || count == 0) {
        modes[count++] = "hogwild";
    }
    return count;
}

/* The mode comes first, and threads are left out. `modes` has room for every mode. */
static void complete_grid(const struct sweep_request *request, const char **modes,
                          struct grid *grid)
{
    static const char *const reductions[] = {"ordered", "clause"};
    static const char *const hot_counts[] = {"0", "auto"};
    const struct axis *given_modes = drove_grid_axis(&request->grid, "mode");
    bool compares =
        given_modes == NULL && request->row_count_count <= 1 && request->predicted_cores == 0;

    grid->count = 1;
    for (size_t i = 0; i < request->grid.count; i++) {
        const struct axis *axis = &request->grid.axes[i];

        if (axis != given_modes && strcmp(axis->name, "threads") != 0) {
            grid->axes[grid->count++] = *axis;
            compares = compares && axis->count == 1;
        }
    }
    grid->axes[0] = given_modes != NULL
                        ? *given_modes
                        : (struct axis){"mode", implied_modes(request, compares, modes), modes};

    if (compares && drove_grid_axis(grid, "reduce") == NULL) {
        grid->axes[grid->count++] = (struct axis){"reduce", COUNT_OF(reductions), reductions};
    }
    if (compares && drove_grid_axis(grid, "hot") == NULL) {
        grid->axes[grid->count++] = (struct axis){"hot", COUNT_OF(hot_counts), hot_counts};
    }
}

/* Ascending and distinct. Without a list: the powers of two, and all cores. */
static bool list_threads(const struct sweep_request *request, struct thread_counts *threads,
                         drove_error *error)
{
    const struct axis *axis = drove_grid_axis(&request->grid, "threads");
    const size_t cores =
        smaller(request->predicted_cores > 0 ? request->predicted_cores : drove_usable_cores(),
                MAX_WORKERS);
    bool wanted[MAX_WORKERS + 1] = {false};

    for (size_t i = 0; axis != NULL && i < axis->count; i++) {
        size_t count = 0;

        if (!drove_parse_value(axis->name, &drove_option_named(axis->name)->value, axis->values[i],
                               &count, error)) {
            return false;
        }
        wanted[count != 0 ? smaller(count, MAX_WORKERS) : cores] = true;
    }
    for (size_t power = 1; axis == NULL && power < 2 * cores; power *= 2) {
        wanted[smaller(power, cores)] = true;
    }

    threads->count = 0;
    for (size_t count = 1; count <= MAX_WORKERS; count++) {
        if (wanted[count]) {
            threads->values[threads->count++] = count;
        }
    }
    return true;
}

static const struct mode *mode_of(const struct grid *grid, size_t combination)
{
    return drove_mode_named(grid->axes[0].values[drove_grid_place(grid, 0, combination)]);
}

/* Of combinations that differ only in what their mode ignores, the first stands for all. */
static bool repeats_another(const struct grid *grid, size_t combination)
{
    for (size_t i = 1; i < grid->count; i++) {
        if (!drove_applies_to_mode(grid->axes[i].name, mode_of(grid, combination)) &&
            drove_grid_place(grid, i, combination) > 0) {
            return true;
        }
    }
    return false;
}

/* The trainer would warn of another mode's option, and sync has no staleness to simulate. */
static void keep_what_applies(struct train_settings *settings)
{
    drove_drop_other_modes_options(settings);
    settings->parallel.simulate &= is_asynchronous(settings->parallel.mode);
}

/* The critical path is that of `train` with the same options. Where none of them asks for SGD, the
 * mode that was filled in for the table must not either. */
static bool follows_default_run(const struct sweep_request *request, const struct setting *setting)
{
    bool asks_for_sgd = request->options->train.is_experiment;

    for (size_t i = 0; i < request->grid.count; i++) {
        asks_for_sgd |= (drove_option_named(request->grid.axes[i].name)->uses & OF_SGD) != 0;
    }
    return request->predicted_cores > 0 && !asks_for_sgd &&
           setting->options.train.parallel.mode == &drove_sync;
}

/* One combination at each thread count, after a serial setting if that is not among them. */
static bool add_family(const struct sweep_request *request, const struct grid *grid,
                       size_t combination, const struct thread_counts *threads, size_t row_count,
                       struct sweep *sweep, drove_error *error)
{
    const size_t serial = sweep->count;
    const size_t unlisted = threads->values[0] != 1;

    if (!drove_reserve(&sweep->settings, &sweep->capacity, serial + unlisted + threads->count,
                       sizeof *sweep->settings, error)) {
        return false;
    }

    for (size_t i = 0; i < unlisted + threads->count; i++) {
        struct setting *setting = &sweep->settings[sweep->count++];

        *setting =
            (struct setting){.row_count = row_count, .serial = serial, .listed = i >= unlisted};
        if (!drove_grid_options(grid, combination, request->options, &setting->options, error)) {
            return false;
        }
        setting->options.train.parallel.threads =
            setting->listed ? threads->values[i - unlisted] : 1;
        setting->options.train.is_experiment = !follows_default_run(request, setting);
        keep_what_applies(&setting->options.train);

        setting->timings = drove_allocate(sweep->repeats, sizeof *setting->timings, error);
        if (setting->timings == NULL) {
            return false;
        }
    }
    return true;
}

bool drove_sweep_plan(const struct sweep_request *request, struct sweep *sweep, drove_error *error)
{
    const size_t sizes = larger(request->row_count_count, 1);
    const char *modes[MAX_MODES];
    struct thread_counts threads;
    struct grid grid;

    *sweep =
        (struct sweep){.repeats = request->repeats, .by_validation = request->weak || sizes > 1};
    complete_grid(request, modes, &grid);
    if (!list_threads(request, &threads, error)) {
        return false;
    }

    const double combinations = drove_grid_size(&grid);

    if (combinations * (double)(sizes * threads.count) > MAX_COMBINATIONS) {
        return FAIL(error, DROVE_BAD_OPTION, "the lists make more than %d combinations",
                    MAX_COMBINATIONS);
    }
    for (size_t i = 0; i < (size_t)combinations * sizes; i++) {
        const size_t row_count = request->row_count_count > 0 ? request->row_counts[i % sizes] : 0;

        if (!repeats_another(&grid, i / sizes) &&
            !add_family(request, &grid, i / sizes, &threads, row_count, sweep, error)) {
            return false;
        }
    }
    return true;
}

void drove_sweep_free(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->count; i++) {
        struct setting *setting = &sweep->settings[i];

        for (size_t r = 0; setting->timings != NULL && r < sweep->repeats; r++) {
            free(setting->timings[r].moments);
        }
        free(setting->timings);
        drove_options_release(&setting->options);
    }
    free(sweep->settings);
    *sweep = (struct sweep){0};
}
