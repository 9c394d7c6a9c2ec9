#include "formats/safetensors/safetensors.h"
#include "store/model_file.h"
#include "store/samples.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const struct sample {
    const char *kind;
    const char *path;
    struct read_settings reading;
} samples[] = {
    {"logistic", "sparse", {0}},
    {"mlp", "table", {0}},
    {"pca", "images", {.task = TASK_NONE}},
    {"mf", "ratings", {.ratings = true, .task = TASK_REGRESS}},
};

enum {
    SPARSE_SAMPLE,
    TABLE_SAMPLE,
    IMAGE_SAMPLE,
    RATINGS_SAMPLE
};

struct encoded {
    struct dataset data;
    struct predictor *predictor;
    char *bytes;
    size_t size;
};

static struct encoded encode_sample(size_t index)
{
    struct encoded sample;
    drove_error error;
    void *bytes = NULL;

    write_sparse("sparse", 4, 2, 1);
    write_table("table", 40);
    write_images("images", "labels", 9);
    write_ratings("ratings", 30);
    sample.data = read_data(samples[index].path, samples[index].reading, NULL);
    sample.predictor = random_predictor(&sample.data, samples[index].kind, SCALE_AUTO);
    assert_succeeds(drove_predictor_encode(sample.predictor, &bytes, &sample.size, &error), error);
    sample.bytes = bytes;
    return sample;
}

static void free_sample(struct encoded *sample)
{
    drove_dataset_free(&sample->data);
    free_predictor(sample->predictor);
    free(sample->bytes);
}

static void assert_refused(const char *bytes, size_t size, const char *cause)
{
    struct predictor loaded;
    drove_error error;

    ck_assert(!drove_predictor_decode(&loaded, bytes, size, &error));
    ck_assert_int_eq(error.status, DROVE_BAD_INPUT);
    ck_assert_ptr_null(loaded.model.parameters);
    assert_contains(error.message, cause);
}

START_TEST(a_loaded_model_scores_and_saves_the_same_bits)
{
    struct encoded sample = encode_sample(_i);
    const size_t count = sample.data.rows.count * sample.predictor->model.outputs;
    struct predictor loaded;
    drove_error error;
    size_t size = 0;

    assert_succeeds(drove_predictor_save(sample.predictor, "model", &error), error);
    assert_succeeds(drove_predictor_load(&loaded, "model", &error), error);
    assert_succeeds(drove_predictor_save(&loaded, "again", &error), error);

    char *again = read_bytes("again", &size);
    float *before = scores_of(sample.predictor, &sample.data);
    float *after = scores_of(&loaded, &sample.data);

    ck_assert(drove_schema_equal(&loaded.schema, &sample.data.schema));
    ck_assert_str_eq(drove_facts_find(&loaded.options, "l2"), "0.001");
    ck_assert_mem_eq(after, before, count * sizeof *after);
    ck_assert_uint_eq(size, sample.size);
    ck_assert_mem_eq(again, sample.bytes, size);
    ck_assert(drove_is_model_file("model"));
    ck_assert(!drove_is_model_file(samples[_i].path));

    free(again);
    free(before);
    free(after);
    drove_predictor_free(&loaded);
    free_sample(&sample);
}
END_TEST

/* Each prefix is a block of its own, so that a sanitizer sees a read past its end. */
START_TEST(every_prefix_and_an_extra_byte_are_refused)
{
    struct encoded sample = encode_sample(_i);

    for (size_t size = 1; size <= sample.size + 1; size++) {
        char *copy = calloc(size, 1);

        memcpy(copy, sample.bytes, smaller(size, sample.size));
        if (size != sample.size) {
            assert_refused(copy, size, "damaged");
        }
        free(copy);
    }
    assert_refused("", 0, "not a drove model");
    free_sample(&sample);
}
END_TEST

START_TEST(every_change_of_one_byte_is_refused)
{
    struct encoded sample = encode_sample(SPARSE_SAMPLE);
    struct predictor loaded;
    drove_error error;
    size_t accepted = 0;

    for (size_t at = 0; at < sample.size; at++) {
        const char original = sample.bytes[at];

        /* A CRC sees any change of one byte under it, so there each bit is tried, not each value.
         */
        for (int flip = 1; flip < 256; flip = at < 64 ? flip + 1 : 2 * flip) {
            sample.bytes[at] = (char)(original ^ flip);
            accepted += drove_predictor_decode(&loaded, sample.bytes, sample.size, &error);
        }
        sample.bytes[at] = original;
    }
    ck_assert_uint_eq(accepted, 0);
    free_sample(&sample);
}
END_TEST

/* A change that keeps the file consistent, as of a weight or a name, gives another model. */
START_TEST(a_changed_file_with_a_right_checksum_is_refused_or_usable)
{
    struct encoded sample = encode_sample(_i);
    char *copy = malloc(sample.size);
    size_t refused = 0;

    for (size_t at = 0; at < sample.size; at++) {
        struct predictor loaded;
        drove_error error;

        memcpy(copy, sample.bytes, sample.size);
        copy[at] ^= 1;
        sign_again(copy, sample.size);
        if (!drove_predictor_decode(&loaded, copy, sample.size, &error)) {
            refused++;
            continue;
        }
        ck_assert_uint_eq(loaded.schema.features, sample.data.schema.features);
        ck_assert_uint_eq(loaded.model.size, sample.predictor->model.size);
        free(scores_of(&loaded, &sample.data));
        drove_predictor_free(&loaded);
    }
    ck_assert_uint_gt(refused, sample.size / 3);
    ck_assert_uint_lt(refused, sample.size);
    free(copy);
    free_sample(&sample);
}
END_TEST

static const struct {
    size_t sample;
    const char *old;
    const char *new;
    const char *cause;
} forgeries[] = {
    {SPARSE_SAMPLE, "\"version\":\"1\"", "\"version\":\"9\"", "format version 9"},
    {SPARSE_SAMPLE, "\"version\":\"1\"", "\"version\":\"0\"", "no format version"},
    {SPARSE_SAMPLE, "\\\"logistic\\\"", "\\\"linear\\\"  ", "architecture"},
    {SPARSE_SAMPLE, "\\\"logistic\\\"", "\\\"mf\\\"      ", "architecture"},
    {SPARSE_SAMPLE, "\\\"-1\\\"", "\\\"1\\\" ", "a name twice"},
    {SPARSE_SAMPLE, "\"bias\"", "\"bios\"", "\"bias\" is missing"},
    {SPARSE_SAMPLE, "\"U32\"", "\"F32\"", "another type or shape"},
    {TABLE_SAMPLE, "[3,2]", "[3,1]", "another type or shape"},
    {TABLE_SAMPLE, "[3,2]", "[999]", "architecture"},
    {TABLE_SAMPLE, "first_feature\\\":1", "first_feature\\\":2", "columns do not match"},
    {TABLE_SAMPLE, "scaling.scale", "scaling.other", "does not belong"},
    {IMAGE_SAMPLE, "features\\\":6", "features\\\":7", "another type or shape"},
    {RATINGS_SAMPLE, "u3", "x3", "neither a user's nor an item's"},
    {RATINGS_SAMPLE, "u3", "u4", "a name twice"},
};

START_TEST(an_inconsistent_header_is_refused_by_its_cause)
{
    struct encoded sample = encode_sample(forgeries[_i].sample);

    replace_text(sample.bytes, sample.size, forgeries[_i].old, forgeries[_i].new);
    sign_again(sample.bytes, sample.size);
    assert_refused(sample.bytes, sample.size, forgeries[_i].cause);
    free_sample(&sample);
}
END_TEST

static const struct {
    const char *tensor;
    float value;
    const char *cause;
} impossible_values[] = {
    {"weights", NAN, "not finite"},
    {"scaling.target_shift", -5, "does not suit its targets"},
    {"schema.ids", 1, "an id twice"},
};

START_TEST(an_impossible_value_is_refused_by_its_cause)
{
    struct encoded sample = encode_sample(SPARSE_SAMPLE);
    const struct range place = find_tensor(sample.bytes, sample.size, impossible_values[_i].tensor);

    for (size_t at = 0; at < place.count; at += sizeof(float)) {
        memcpy(sample.bytes + place.first + at, &impossible_values[_i].value, sizeof(float));
    }
    sign_again(sample.bytes, sample.size);
    assert_refused(sample.bytes, sample.size, impossible_values[_i].cause);
    free_sample(&sample);
}
END_TEST

START_TEST(a_failed_save_leaves_the_old_file)
{
    struct encoded sample = encode_sample(SPARSE_SAMPLE);
    struct rlimit limit;
    drove_error error;

    write_text("model", "old");
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sample.size - 1, limit.rlim_max});

    const bool saved = drove_predictor_save(sample.predictor, "model", &error);

    setrlimit(RLIMIT_FSIZE, &limit);

    char *text = read_bytes("model", NULL);

    ck_assert(!saved);
    assert_contains(error.message, "model: cannot write");
    ck_assert_str_eq(text, "old");
    free(text);
    free_sample(&sample);
}
END_TEST

START_TEST(a_callers_own_model_is_not_saved)
{
    const struct model_kind custom = {.name = "custom"};
    const struct predictor predictor = {.model.settings.kind = &custom};
    drove_error error;

    ck_assert(!drove_predictor_save(&predictor, "model", &error));
    assert_contains(error.message, "caller's own cannot be saved");
}
END_TEST

START_TEST(a_schema_that_would_make_the_header_too_long_becomes_a_tensor)
{
    static const size_t limit = 504; /* a length that a header can have */
    char name[600] = "";
    size_t moved = 0;
    drove_error error;

    for (size_t letters = 300; letters < sizeof name; letters += 20) {
        struct draft draft = drove_draft_new(KIND_MODEL, &error);
        struct safetensors file;
        uint64_t *bytes = NULL;
        size_t size = 0;

        draft.max_header_bytes = limit;
        drove_draft_json(&draft, SCHEMA_KEY, json_pack("{ss}", "name", memset(name, 'n', letters)));
        assert_succeeds(drove_draft_encode(&draft, (void **)&bytes, &size), error);
        ck_assert_uint_le(bytes[0], limit);
        ck_assert_int_eq(draft.version, size > sizeof *bytes + bytes[0] ? 2 : 1);
        moved += draft.version == 2;

        assert_succeeds(drove_safetensors_open(&file, KIND_MODEL, "m", bytes, size, &error), error);
        assert_succeeds(drove_safetensors_all_taken(&file), error);

        json_t *schema = drove_safetensors_json(&file, SCHEMA_KEY);

        ck_assert_str_eq(json_string_value(json_object_get(schema, "name")), name);
        json_decref(schema);
        drove_safetensors_close(&file);
        drove_draft_free(&draft);
        free(bytes);
    }
    ck_assert(moved > 0 && moved < 15);
}
END_TEST

START_TEST(a_stored_model_with_its_schema_in_a_tensor_is_the_same_model)
{
    static const char *const paths[] = {"tests/store/version-1/table.model",
                                        "tests/store/version-2/schema-in-tensor.model"};
    void *bytes[2];
    size_t sizes[2];
    drove_error error;

    for (size_t i = 0; i < 2; i++) {
        struct predictor predictor;

        assert_succeeds(drove_predictor_load(&predictor, source_path(paths[i]), &error), error);
        assert_succeeds(drove_predictor_encode(&predictor, &bytes[i], &sizes[i], &error), error);
        drove_predictor_free(&predictor);
    }
    ck_assert_uint_eq(sizes[0], sizes[1]);
    ck_assert_mem_eq(bytes[0], bytes[1], sizes[0]);
    free(bytes[0]);
    free(bytes[1]);
}
END_TEST

TCase *model_file_tests(void)
{
    TCase *tests = tcase_create("model_file");

    tcase_add_loop_test(tests, a_loaded_model_scores_and_saves_the_same_bits, 0, COUNT_OF(samples));
    tcase_add_loop_test(tests, every_prefix_and_an_extra_byte_are_refused, 0, COUNT_OF(samples));
    tcase_add_test(tests, every_change_of_one_byte_is_refused);
    tcase_add_loop_test(tests, a_changed_file_with_a_right_checksum_is_refused_or_usable, 0,
                        COUNT_OF(samples));
    tcase_add_loop_test(tests, an_inconsistent_header_is_refused_by_its_cause, 0,
                        COUNT_OF(forgeries));
    tcase_add_loop_test(tests, an_impossible_value_is_refused_by_its_cause, 0,
                        COUNT_OF(impossible_values));
    tcase_add_test(tests, a_failed_save_leaves_the_old_file);
    tcase_add_test(tests, a_callers_own_model_is_not_saved);
    tcase_add_test(tests, a_schema_that_would_make_the_header_too_long_becomes_a_tensor);
    tcase_add_test(tests, a_stored_model_with_its_schema_in_a_tensor_is_the_same_model);
    return tests;
}
