/* A model that loads can be saved again, and can read and score data of its kind. */
#include "fuzz/harness.h"
#include "models/score.h"
#include "store/model_file.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
    const char *bytes;
    size_t size;
} samples[] = {
    [SOURCE_IDS] = {BYTES("1 1:1 2:2 3:3 9:4 40:5\n")},
    [SOURCE_GRID] = {BYTES("\0\0\11\2\0\0\0\1\0\0\0\6\1\0\1\1\0\1")},
    [SOURCE_TABLE] = {BYTES("age,colour,income,count,label\n30,red,,1,small\n")},
    [SOURCE_RATINGS] = {BYTES("1 2 3\n99 0 1\n")},
};

static void score_a_sample(const struct predictor *predictor)
{
    static struct memory_file file;
    const enum source source = predictor->schema.source;
    const struct read_settings settings = {.ratings = source == SOURCE_RATINGS};
    const struct read_request request = {
        .path = fill_file(&file, samples[source].bytes, samples[source].size),
        .settings = &settings,
        .schema = &predictor->schema,
        .labels_optional = true,
    };
    struct dataset data;
    drove_error error;

    if (drove_read(&request, &data, &error)) {
        const struct view view = drove_view_of(&data, predictor->scaling);
        float *scores = calloc(view.count * predictor->model.outputs, sizeof *scores);

        REQUIRE(drove_score(&predictor->model, &view, drove_kernels_choose("scalar", &error),
                            (struct range){0, view.count}, scores, NULL, &error));
        free(scores);
        drove_dataset_free(&data);
    }
}

static void save_again(const struct predictor *predictor)
{
    struct predictor copy;
    void *bytes = NULL;
    size_t size = 0;
    drove_error error;

    REQUIRE(drove_predictor_encode(predictor, &bytes, &size, &error));
    REQUIRE(drove_predictor_decode(&copy, bytes, size, &error));
    REQUIRE(drove_schema_equal(&copy.schema, &predictor->schema));
    drove_predictor_free(&copy);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint8_t *mended = mend_header(bytes, &size);
    struct predictor predictor;
    drove_error error;

    if (drove_predictor_decode(&predictor, mended, size, &error)) {
        save_again(&predictor);
        score_a_sample(&predictor);
        drove_predictor_free(&predictor);
    }
    free(mended);
    return 0;
}
