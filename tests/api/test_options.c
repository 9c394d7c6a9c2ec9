#include "api/options.h"
#include "api/samples.h"
#include "train/modes/mode.h"

#include <string.h>

static const struct {
    const char *name;
    const char *value;
    const char *message;
} refusals[] = {
    {"epoch", "3", "did you mean epochs?"},
    {"zzzz", "3", "unknown option 'zzzz'"},
    {"l2", "0,5", "--l2 takes a decimal number from 0, or auto, not '0,5'"},
    {"l2", "-1", "from 0"},
    {"l2", "nan", "not 'nan'"},
    {"l2", "", "not ''"},
    {"lr", "0", "above 0"},
    {"lr", "1e99", "not '1e99'"},
    {"lr", "0x10", "not '0x10'"},
    {"momentum", "1", "and below 1"},
    {"epochs", "2.5", "a whole number"},
    {"epochs", "0", "from 1"},
    {"threads", "4097", "up to 4096"},
    {"seed", "18446744073709551616", "below 2^64"},
    {"seed", "-1", "not '-1'"},
    {"optimizer", "adagard", "did you mean adagrad?"},
    {"mode", "fast", "sync, hogwild"},
    {"hidden", "64,", "as in 256,128"},
    {"hidden", "64,0", "as in 256,128"},
    {"pin", "cores", "compact, scatter, none"},
    {"average", "yes", "true or false"},
    {"label", "", "needs a value"},
};

START_TEST(a_bad_option_is_named_and_changes_nothing)
{
    drove_options *options = options_of("l2=0.5 lr=2 hidden=3 epochs=7");
    unsigned char before[sizeof *options];

    memcpy(before, options, sizeof before);
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        assert_fails(drove_options_set(options, refusals[i].name, refusals[i].value, &error),
                     DROVE_BAD_OPTION, refusals[i].message);
        ck_assert_mem_eq(before, options, sizeof before);
    }
    drove_options_destroy(options);
}
END_TEST

START_TEST(values_reach_their_settings)
{
    drove_options *options = options_of("l2=1e-3 epochs=1e3 batch=all hidden=8,4 mode=Hogwild "
                                        "seed=18446744073709551615 pin=0,2-3 average=true");
    const struct train_settings *train = &options->train;

    ck_assert_double_eq(train->objective.l2, 1e-3);
    ck_assert_uint_eq(train->stop.epochs, 1000);
    ck_assert_uint_eq(train->steps.batch, BATCH_ALL);
    ck_assert_uint_eq(train->model.hidden.count, 2);
    ck_assert_uint_eq(train->model.hidden.widths[1], 4);
    ck_assert_str_eq(train->parallel.mode->name, "hogwild");
    ck_assert_uint_eq(train->steps.seed, UINT64_MAX);
    ck_assert_str_eq(train->parallel.pinning.list, "0,2-3");
    ck_assert(train->steps.average);
    drove_options_destroy(options);
}
END_TEST

START_TEST(the_library_does_not_pin_until_asked)
{
    drove_options *options = options_of("");

    ck_assert_int_eq(options->train.parallel.pinning.policy, PIN_NONE);
    drove_options_destroy(options);
}
END_TEST

START_TEST(no_two_options_share_a_name_or_a_setting)
{
    for (const struct option_spec *a = drove_option_table; a->name != NULL; a++) {
        for (const struct option_spec *b = a + 1; b->name != NULL; b++) {
            ck_assert_msg(strcmp(a->name, b->name) != 0 && a->offset != b->offset, "%s and %s",
                          a->name, b->name);
        }
    }
}
END_TEST

static void count_warning(void *count, const char *message)
{
    assert_contains(message, "the arrays");
    ++*(int *)count;
}

START_TEST(warnings_go_to_the_function_that_is_set)
{
    drove_options *options = options_of("epochs=1");
    drove_data *data = sample_data(2);
    drove_data *with_another_class = sample_data(3);
    drove_trainer *trainer = NULL;
    drove_model *model = NULL;
    int count = 0;

    drove_options_on_warning(options, count_warning, &count);
    assert_ok(drove_trainer_new(&trainer, options, &error));
    drove_options_destroy(options);
    assert_ok(drove_trainer_fit(&model, trainer, data, with_another_class, &error));
    ck_assert_int_eq(count, 1);

    drove_model_destroy(model);
    drove_trainer_destroy(trainer);
    drove_data_destroy(with_another_class);
    drove_data_destroy(data);
}
END_TEST

TCase *options_tests(void)
{
    TCase *tests = tcase_create("options");

    tcase_add_test(tests, a_bad_option_is_named_and_changes_nothing);
    tcase_add_test(tests, values_reach_their_settings);
    tcase_add_test(tests, the_library_does_not_pin_until_asked);
    tcase_add_test(tests, no_two_options_share_a_name_or_a_setting);
    tcase_add_test(tests, warnings_go_to_the_function_that_is_set);
    return tests;
}
