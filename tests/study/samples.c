#include "study/samples.h"

#include "study/generate/generate.h"

#include <string.h>

struct planted_shape sparse_shape(size_t rows, size_t classes)
{
    return (struct planted_shape){PLANTED_SPARSE, .rows = rows, .classes = classes, .features = 60,
                                  .nonzeros = 6,  .skew = 1,    .noise = 0.5};
}

struct planted_shape dense_shape(size_t rows, size_t classes)
{
    return (struct planted_shape){PLANTED_DENSE, .rows = rows,     .classes = classes,
                                  .features = 7, .condition = 100, .noise = 0.5};
}

struct planted_shape ratings_shape(size_t rows)
{
    return (struct planted_shape){PLANTED_RATINGS, .rows = rows, .users = 20, .items = 15,
                                  .rank = 2,       .skew = 0.5,  .noise = 0.5};
}

void write_rows(const char *path, struct planted_shape shape, size_t threads)
{
    FILE *file = fopen(path, "w");
    drove_error error;

    ck_assert_ptr_nonnull(file);
    assert_succeeds(drove_generate(&shape, (struct range){0, shape.rows}, threads, file, &error),
                    error);
    ck_assert_int_eq(fclose(file), 0);
}

void read_sample(struct sample *sample, const char *path, const char *options)
{
    char words[256];
    char *rest = words;
    drove_error error;

    sample->options = drove_default_options();
    snprintf(words, sizeof words, "%s", options);
    while (rest != NULL && *rest != '\0') {
        const char *name = strsep(&rest, "=");

        assert_succeeds(drove_options_assign(&sample->options, name, strsep(&rest, " "), &error),
                        error);
    }

    assert_succeeds(
        drove_data_read(&sample->data, path, NULL, &sample->options, &error) == DROVE_OK, error);
    assert_succeeds(
        drove_inputs_prepare(&sample->inputs, &sample->options, sample->data, NULL, &error), error);
}

void make_sample(struct sample *sample, struct planted_shape shape, const char *options)
{
    write_rows("sample", shape, 1);
    read_sample(sample, "sample", options);
}

void free_sample(struct sample *sample)
{
    drove_inputs_free(&sample->inputs);
    drove_data_destroy(sample->data);
    drove_options_release(&sample->options);
}
