#include "store/samples.h"

#include "base/random.h"
#include "models/layers/layer.h"
#include "models/score.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#define CHECKSUM_AT 43
#define SIGNED_FROM 51

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "wb");

    ck_assert_ptr_nonnull(file);
    return file;
}

void write_sparse(const char *path, size_t rows, size_t classes, uint64_t seed)
{
    FILE *file = create(path);

    for (size_t row = 0; row < rows; row++) {
        const uint64_t key = random_bits(seed, row);

        if (classes > 0) {
            fprintf(file, "%d", 2 * (int)(row % classes) - 1);
        } else {
            fprintf(file, "%.3f", 100 + 20 * drove_random_normal(key, 0));
        }
        for (size_t id = 1 + random_below(key, 0, 9); id <= 40;
             id += 1 + random_below(key, id, 9)) {
            fprintf(file, " %zu:%.3f", id, 50 * drove_random_normal(key, id));
        }
        fputc('\n', file);
    }
    ck_assert_int_eq(fclose(file), 0);
}

void write_table(const char *path, size_t rows)
{
    const char *const colours[] = {"red", "grün", "\"blue, dark\""};
    const char *const sizes[] = {"small", "medium", "large", "small"};
    FILE *file = create(path);

    fputs("age,colour,income,count,label\n", file);
    for (size_t row = 0; row < rows; row++) {
        fprintf(file, "%.2f,%s,", 40 + 9 * drove_random_normal(1, row), colours[row % 3]);
        if (row % 7 != 3) {
            fprintf(file, "%.1f", 30000 + 5000 * drove_random_normal(2, row));
        }
        fprintf(file, ",%zu,%s\n", 1 + row % 2, sizes[row % 4]);
    }
    ck_assert_int_eq(fclose(file), 0);
}

void write_ratings(const char *path, size_t rows)
{
    FILE *file = create(path);

    for (size_t row = 0; row < rows; row++) {
        fprintf(file, "%zu %zu %zu\n", random_below(1, row, 6), random_below(2, row, 5),
                1 + random_below(3, row, 5));
    }
    ck_assert_int_eq(fclose(file), 0);
}

void write_images(const char *path, const char *labels_path, size_t rows)
{
    const uint32_t image_header[] = {htobe32(0x803), htobe32(rows), htobe32(2), htobe32(3)};
    const uint32_t label_header[] = {htobe32(0x801), htobe32(rows)};
    FILE *images = create(path);
    FILE *labels = create(labels_path);

    fwrite(image_header, sizeof image_header, 1, images);
    fwrite(label_header, sizeof label_header, 1, labels);
    for (size_t i = 0; i < 6 * rows; i++) {
        fputc((int)random_below(4, i, 256), images);
    }
    for (size_t row = 0; row < rows; row++) {
        fputc((int)(row % 3), labels);
    }
    ck_assert_int_eq(fclose(images), 0);
    ck_assert_int_eq(fclose(labels), 0);
}

struct dataset read_data(const char *path, struct read_settings settings,
                         const struct schema *schema)
{
    const struct read_request request = {.path = path, .settings = &settings, .schema = schema};
    struct dataset data;
    drove_error error;

    assert_succeeds(drove_read(&request, &data, &error), error);
    return data;
}

struct predictor *random_predictor(const struct dataset *data, const char *kind,
                                   enum scale_method scale)
{
    struct predictor *predictor = calloc(1, sizeof *predictor);
    struct model_settings settings = {.kind = drove_model_kind_named(kind)};
    const struct view view = drove_view_of(data, NO_SCALING);
    drove_error error;

    if (strcmp(kind, "mlp") == 0) {
        settings.hidden = (struct layer_widths){2, {3, 2}};
        settings.activation = drove_activation_number("tanh");
    } else if (!settings.kind->is_convex) {
        settings.rank = 2;
    }
    assert_succeeds(drove_schema_copy(&predictor->schema, &data->schema, &error), error);
    assert_succeeds(drove_scaling_fit(&predictor->scaling, scale, &view, 1, NULL, &error), error);
    assert_succeeds(drove_model_create(&predictor->model, &settings, &data->schema, &error), error);
    drove_facts_add(&predictor->options, "model", "%s", kind);
    drove_facts_add(&predictor->options, "l2", "0.001");

    for (size_t i = 0; i < predictor->model.tensor_count; i++) {
        const struct tensor *tensor = &predictor->model.tensors[i];

        for (size_t j = 0; j < tensor->rows * tensor->width; j++) {
            predictor->model.parameters[tensor->offset + j] = (float)drove_random_normal(i, j);
        }
    }
    return predictor;
}

void free_predictor(struct predictor *predictor)
{
    drove_predictor_free(predictor);
    free(predictor);
}

float *scores_of(const struct predictor *predictor, const struct dataset *data)
{
    const struct view view = drove_view_of(data, predictor->scaling);
    const struct range all = {0, view.count};
    float *scores = calloc(view.count * predictor->model.outputs, sizeof *scores);
    drove_error error;

    assert_succeeds(drove_score(&predictor->model, &view, drove_kernels_choose("scalar", &error),
                                all, scores, NULL, &error),
                    error);
    return scores;
}

static json_t *header_of(const char *file, size_t size, size_t *data_at)
{
    uint64_t length = 0;

    memcpy(&length, file, sizeof length);
    *data_at = sizeof length + length;
    return length <= size - sizeof length ? json_loadb(file + sizeof length, length, 0, NULL)
                                          : NULL;
}

static struct range place_of(json_t *entry, size_t data_at, size_t size)
{
    json_int_t start = 0;
    json_int_t end = 0;

    if (json_unpack(entry, "{s[II]}", "data_offsets", &start, &end) != 0 || start < 0 ||
        end < start || (size_t)end > size - data_at) {
        return (struct range){0};
    }
    return (struct range){data_at + (size_t)start, (size_t)(end - start)};
}

struct range find_tensor(const char *file, size_t size, const char *name)
{
    size_t data_at = 0;
    json_t *header = header_of(file, size, &data_at);
    const struct range place = place_of(json_object_get(header, name), data_at, size);

    json_decref(header);
    return place;
}

void sign_again(char *file, size_t size)
{
    size_t data_at = 0;
    json_t *header = header_of(file, size, &data_at);
    char digits[24];

    if (header == NULL) {
        return;
    }

    uLong checksum = crc32_z(0, (Bytef *)file + SIGNED_FROM, data_at - SIGNED_FROM);

    for (void *at = json_object_iter(header); at != NULL; at = json_object_iter_next(header, at)) {
        const struct range place = place_of(json_object_iter_value(at), data_at, size);

        if (strncmp(json_object_iter_key(at), "blocks.", strlen("blocks.")) != 0) {
            checksum = crc32_z(checksum, (Bytef *)file + place.first, place.count);
        }
    }
    snprintf(digits, sizeof digits, "%08lx", checksum);
    memcpy(file + CHECKSUM_AT, digits, SIGNED_FROM - CHECKSUM_AT);
    json_decref(header);
}

void replace_text(char *file, size_t size, const char *old, const char *new)
{
    const size_t length = strlen(old);
    char *place = memmem(file, size, old, length);

    ck_assert_msg(place != NULL, "%s is not in the file", old);
    ck_assert_uint_eq(strlen(new), length);
    memcpy(place, new, length);
}
