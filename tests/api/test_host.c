/* The library as a guest in another program. */
#include "api/samples.h"

#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#define SETTINGS "model=mlp hidden=8 epochs=3 batch=32 l2=0.001 threads=2"

struct fit {
    drove_trainer *trainer;
    const drove_data *data;
    drove_model *model;
    drove_status status;
};

static void *run_fit(void *context)
{
    struct fit *fit = context;

    fit->status = drove_trainer_fit(&fit->model, fit->trainer, fit->data, NULL, NULL);
    return NULL;
}

static void fit_in_threads(struct fit fits[2])
{
    pthread_t other;

    ck_assert_int_eq(pthread_create(&other, NULL, run_fit, &fits[1]), 0);
    run_fit(&fits[0]);
    pthread_join(other, NULL);
}

static void fit_in_region(struct fit fits[2])
{
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++) {
        run_fit(&fits[i]);
    }
}

static void fit_in_nested_regions(struct fit fits[2])
{
    omp_set_max_active_levels(2);
    fit_in_region(fits);
}

static void (*const ways[])(struct fit[2]) = {fit_in_threads, fit_in_region, fit_in_nested_regions};

START_TEST(two_trainers_at_once_give_what_each_gives_alone)
{
    static const char *const settings[] = {SETTINGS, SETTINGS " seed=5 reduce=clause threads=1"};
    drove_data *data = sample_data(3);
    struct fit fits[] = {{.trainer = trainer_of(settings[0]), .data = data},
                         {.trainer = trainer_of(settings[1]), .data = data}};

    ways[_i](fits);
    ck_assert(!same_model(fits[0].model, fits[1].model));
    for (size_t i = 0; i < COUNT_OF(fits); i++) {
        drove_model *alone = model_of(settings[i], data);

        ck_assert_int_eq(fits[i].status, DROVE_OK);
        ck_assert(same_model(fits[i].model, alone));
        drove_model_destroy(alone);
        drove_model_destroy(fits[i].model);
        drove_trainer_destroy(fits[i].trainer);
    }
    drove_data_destroy(data);
}
END_TEST

static bool prints_a_comma(void)
{
    char text[8];

    snprintf(text, sizeof text, "%.1f", 0.5);
    return text[1] == ',';
}

/* localedef complains of the categories that are left out, and still writes this one. */
static void enter_comma_locale(void)
{
    write_text("comma.source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\n"
                               "grouping 3\nEND LC_NUMERIC\n");
    ck_assert_int_ne(system("localedef -c -i comma.source ./comma 2>complaints"), -1);
    setenv("LOCPATH", ".", 1);
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    unsetenv("LOCPATH");
    ck_assert(prints_a_comma());
}

static drove_model *model_from_file(void)
{
    drove_data *data = NULL;

    assert_ok(drove_data_read(&data, "rows", NULL, NULL, &error));

    drove_model *model = model_of(SETTINGS " lr=0.25", data);

    drove_data_destroy(data);
    return model;
}

START_TEST(a_decimal_comma_locale_changes_nothing_and_is_kept)
{
    const struct sample sample = make_sample(0, 1);
    drove_model *loaded = NULL;

    write_libsvm("rows", &sample);

    drove_model *expected = model_from_file();

    assert_ok(drove_model_save(expected, "model", &error));
    enter_comma_locale();

    drove_model *model = model_from_file();

    assert_ok(drove_model_load(&loaded, "model", &error));
    ck_assert(same_model(model, expected));
    ck_assert(same_model(model, loaded));
    ck_assert(prints_a_comma());
    drove_model_destroy(loaded);
    drove_model_destroy(model);
    drove_model_destroy(expected);
}
END_TEST

struct thread_state {
    cpu_set_t binding;
    int rounding;
    bool keeps_subnormals;
};

/* Also of the pool thread that training borrows. */
static void observe_threads(struct thread_state states[2])
{
#pragma omp parallel num_threads(2)
    {
        struct thread_state *state = &states[omp_get_thread_num()];
        volatile float smallest = FLT_MIN;

        sched_getaffinity(0, sizeof state->binding, &state->binding);
        state->rounding = fegetround();
        state->keeps_subnormals = smallest / 4 > 0;
    }
}

static const char *const pinned_runs[] = {
    SETTINGS " pin=compact",
    SETTINGS " pin=scatter mode=hogwild",
    "threads=2 pin=compact optimizer=sgd lr=1e6",
};

START_TEST(binding_and_modes_come_back_also_after_a_failure)
{
    drove_data *data = sample_data(0);
    struct fit fit = {.trainer = trainer_of(pinned_runs[_i]), .data = data};
    struct thread_state before[2] = {0};
    struct thread_state after[2] = {0};

    omp_set_num_threads(5);
    fesetround(FE_UPWARD);
    observe_threads(before);
    feclearexcept(FE_ALL_EXCEPT);
    run_fit(&fit);
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
    observe_threads(after);

    ck_assert_int_eq(fit.status, _i == 2 ? DROVE_DIVERGED : DROVE_OK);
    ck_assert_int_eq(omp_get_max_threads(), 5);
    ck_assert_int_eq(after[0].rounding, FE_UPWARD);
    for (int i = 0; i < 2; i++) {
        ck_assert(CPU_EQUAL(&before[i].binding, &after[i].binding));
        ck_assert_int_eq(before[i].rounding, after[i].rounding);
        ck_assert(after[i].keeps_subnormals);
    }
    drove_model_destroy(fit.model);
    drove_trainer_destroy(fit.trainer);
    drove_data_destroy(data);
}
END_TEST

START_TEST(the_callers_rounding_and_traps_do_not_reach_the_model)
{
    const struct sample sample = make_sample(0, 1);

    write_libsvm("rows", &sample);
    fesetround(FE_TOWARDZERO);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);

    drove_model *model = model_from_file();

    fesetenv(FE_DFL_ENV);

    drove_model *expected = model_from_file();

    ck_assert(same_model(model, expected));
    drove_model_destroy(model);
    drove_model_destroy(expected);
}
END_TEST

TCase *host_tests(void)
{
    TCase *tests = tcase_create("host");

    tcase_add_loop_test(tests, two_trainers_at_once_give_what_each_gives_alone, 0, COUNT_OF(ways));
    tcase_add_test(tests, a_decimal_comma_locale_changes_nothing_and_is_kept);
    tcase_add_loop_test(tests, binding_and_modes_come_back_also_after_a_failure, 0,
                        COUNT_OF(pinned_runs));
    tcase_add_test(tests, the_callers_rounding_and_traps_do_not_reach_the_model);
    return tests;
}
