#include "store/checkpoint_file.h"
#include "store/model_file.h"
#include "support/support.h"

#include <stdlib.h>

struct run_state {
    struct facts options;
    struct facts data;
    float weights[3];
    double losses[2];
    int64_t step;
    struct checkpoint_part parts[4];
    struct checkpoint checkpoint;
};

static void start_run(struct run_state *run, const char *rate, size_t rows)
{
    *run = (struct run_state){
        .parts = {{"weights", PART_FLOATS, 3, run->weights},
                  {"losses", PART_DOUBLES, 2, run->losses},
                  {"nothing", PART_FLOATS, 0, NULL},
                  {"step", PART_INT64S, 1, &run->step}},
        .checkpoint = {.options = &run->options,
                       .data = &run->data,
                       .parts = run->parts,
                       .part_count = COUNT_OF(run->parts)},
    };
    drove_facts_add(&run->options, "optimizer", "adam");
    drove_facts_add(&run->options, "lr", "%s", rate);
    drove_facts_add(&run->data, "rows", "%zu", rows);
}

static void save_run(struct run_state *run)
{
    drove_error error;

    start_run(run, "0.5", 100);
    run->weights[2] = 1e-42F;
    run->losses[1] = 0.1;
    run->step = INT64_MIN;
    assert_succeeds(drove_checkpoint_save(&run->checkpoint, "checkpoint", &error), error);
}

static bool resume(const struct run_state *run, drove_error *error)
{
    struct open_checkpoint file;
    const bool is_read = drove_checkpoint_open(&file, "checkpoint", error) &&
                         drove_checkpoint_matches(&file, &run->options, &run->data) &&
                         drove_checkpoint_read(&file, run->parts, COUNT_OF(run->parts));

    drove_checkpoint_close(&file);
    return is_read;
}

static void assert_not_resumed(const struct run_state *run, const char *cause)
{
    drove_error error;

    ck_assert(!resume(run, &error));
    ck_assert_int_eq(error.status, DROVE_BAD_INPUT);
    assert_contains(error.message, cause);
}

START_TEST(every_part_comes_back_bit_for_bit)
{
    struct run_state saved;
    struct run_state resumed;
    drove_error error;

    save_run(&saved);
    start_run(&resumed, "0.5", 100);
    assert_succeeds(resume(&resumed, &error), error);
    ck_assert_mem_eq(resumed.weights, saved.weights, sizeof saved.weights);
    ck_assert_mem_eq(resumed.losses, saved.losses, sizeof saved.losses);
    ck_assert_int_eq(resumed.step, INT64_MIN);
}
END_TEST

START_TEST(a_refusal_names_each_difference_with_both_values)
{
    struct run_state run;

    save_run(&run);
    start_run(&run, "0.25", 100);
    assert_not_resumed(&run, ": --lr was 0.5 and is now 0.25");

    start_run(&run, "0.5", 101);
    drove_facts_add(&run.options, "clip", "2");
    assert_not_resumed(&run, "rows was 100 and is now 101; --clip was not set and is now 2");

    start_run(&run, "0.5", 100);
    run.options.count--;
    assert_not_resumed(&run, "--lr was 0.5 and is now not set");
}
END_TEST

START_TEST(a_part_of_another_size_is_refused)
{
    struct run_state run;

    save_run(&run);
    run.parts[0].count = 2;
    assert_not_resumed(&run, "\"weights\"");
}
END_TEST

START_TEST(a_truncated_or_altered_checkpoint_is_refused)
{
    struct run_state run;
    size_t size = 0;

    save_run(&run);

    char *bytes = read_bytes("checkpoint", &size);

    write_bytes("checkpoint", bytes, size - 1);
    assert_not_resumed(&run, "truncated");
    bytes[size - 1] ^= 1;
    write_bytes("checkpoint", bytes, size);
    assert_not_resumed(&run, "checksum");
    free(bytes);
}
END_TEST

START_TEST(a_checkpoint_is_not_taken_for_a_model)
{
    struct run_state run;
    struct predictor predictor;
    drove_error error;

    save_run(&run);
    ck_assert(!drove_is_model_file("checkpoint"));
    ck_assert(!drove_predictor_load(&predictor, "checkpoint", &error));
    ck_assert_str_eq(error.message, "checkpoint: this is a checkpoint, not a model");
}
END_TEST

TCase *checkpoint_file_tests(void)
{
    TCase *tests = tcase_create("checkpoint_file");

    tcase_add_test(tests, every_part_comes_back_bit_for_bit);
    tcase_add_test(tests, a_refusal_names_each_difference_with_both_values);
    tcase_add_test(tests, a_part_of_another_size_is_refused);
    tcase_add_test(tests, a_truncated_or_altered_checkpoint_is_refused);
    tcase_add_test(tests, a_checkpoint_is_not_taken_for_a_model);
    return tests;
}
