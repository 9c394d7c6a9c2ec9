#include "api/likeness.h"

#include "base/sizes.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define END_BYTES 16384

/* The options follow, in the order of their table. */
enum subject {
    SUBJECT_TRAINING,
    SUBJECT_VALIDATION,
    SUBJECT_START,
    SUBJECT_COUNT,
};

static uint32_t digest_more(uint32_t digest, const void *bytes, size_t size)
{
    return bytes != NULL ? (uint32_t)crc32_z(digest, bytes, size) : digest;
}

uint32_t drove_file_digest(const char *path)
{
    struct stat status;

    if (path == NULL || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return 0;
    }

    const size_t size = smaller((size_t)status.st_size, END_BYTES);
    const off_t ends[] = {0, status.st_size - (off_t)size};
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    uint32_t digest = digest_more(0, &status.st_size, sizeof status.st_size);
    char bytes[END_BYTES];

    if (file < 0) {
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (pread(file, bytes, size, ends[i]) == (ssize_t)size) {
            digest = digest_more(digest, bytes, size);
        }
    }
    close(file);
    return digest;
}

static uint32_t digest_rows(uint32_t digest, const struct rows *rows, size_t features)
{
    const size_t width = rows->layout == LAYOUT_PAIRS ? 2 : features;
    const size_t entries =
        rows->layout == LAYOUT_SPARSE ? rows->starts[rows->count] : rows->count * width;

    digest = digest_more(digest, rows->columns, entries * sizeof *rows->columns);
    digest = digest_more(digest, rows->values, entries * sizeof *rows->values);
    digest = digest_more(digest, rows->bytes, entries);
    digest = digest_more(digest, rows->targets, rows->count * sizeof *rows->targets);
    return digest_more(digest, rows->weights, rows->count * sizeof *rows->weights);
}

/* Each rank's shard is different, and mapped rows may be too many to hash. For those, the file's
 * digest is compared instead. */
static uint32_t digest_data(uint32_t digest, const struct dataset *data)
{
    if (data == NULL) {
        return digest;
    }

    const struct schema *schema = &data->schema;
    const size_t shape[] = {data->sharded, schema->task, schema->features, schema->classes.count};

    digest = digest_more(digest, shape, sizeof shape);
    digest = digest_more(digest, schema->ids, schema->features * sizeof *schema->ids);
    digest = digest_more(digest, schema->classes.text, schema->classes.text_size);
    digest = digest_more(digest, schema->entities.text, schema->entities.text_size);
    if (data->sharded || data->rows.mapping != NULL) {
        return digest;
    }
    return digest_rows(digest, &data->rows, schema->features);
}

static uint32_t digest_start(const struct job *job)
{
    if (job->custom != NULL) {
        const size_t shape[] = {job->custom->parameters, job->custom->rows};

        return digest_more(digest_more(0, shape, sizeof shape), job->custom->start,
                           job->custom->parameters * sizeof(float));
    }
    if (job->start == NULL) {
        return 0;
    }
    return digest_more(0, job->start->model.parameters, job->start->model.size * sizeof(float));
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names != NULL && strcmp(*names, name) != 0) {
        names++;
    }
    return *names != NULL;
}

/* Hosts may differ in their cores, and in where they keep a file. */
static uint32_t digest_option(const char *name, const char *value)
{
    static const char *const own[] = {"threads", "pin", "isa", NULL};
    static const char *const paths[] = {
        "labels", "init", "update", "validate", "validate-labels", "checkpoint", "resume", NULL,
    };

    if (value == NULL || is_among(name, own)) {
        return 0;
    }
    return is_among(name, paths) ? 1 : digest_more(0, value, strlen(value) + 1);
}

static bool refuse(size_t subject, drove_error *error)
{
    static const char *const subjects[] = {
        [SUBJECT_TRAINING] = "training data",
        [SUBJECT_VALIDATION] = "validation data",
        [SUBJECT_START] = "models to start from",
    };

    if (subject >= SUBJECT_COUNT) {
        return FAIL(error, DROVE_BAD_OPTION, "--%s is not the same on all ranks",
                    drove_option_table[subject - SUBJECT_COUNT].name);
    }
    return FAIL(error, DROVE_BAD_INPUT,
                "the ranks have different %s; each needs a whole copy of the same",
                subjects[subject]);
}

bool drove_check_ranks_alike(const struct job *job, const struct drove_options *options,
                             const drove_data *data, drove_error *error)
{
    if (rank_count(job->ranks) == 1) {
        return true;
    }

    /* Each digest and then its negative, so that one exchange finds the largest and the least. */
    double digests[2][SUBJECT_COUNT + MAX_OPTIONS] = {{
        [SUBJECT_TRAINING] = digest_data(data->file_digest, job->training.data),
        [SUBJECT_VALIDATION] =
            digest_data(drove_file_digest(options->paths.validate), job->validation.data),
        [SUBJECT_START] = digest_start(job),
    }};
    const size_t count = COUNT_OF(digests[0]);

    for (size_t i = 0; drove_option_table[i].name != NULL; i++) {
        digests[0][SUBJECT_COUNT + i] =
            digest_option(drove_option_table[i].name, options->given[i]);
    }
    for (size_t i = 0; i < count; i++) {
        digests[1][i] = -digests[0][i];
    }
    sum_over_ranks(job->ranks, digests, 2 * count, LARGEST_OF_DOUBLES);

    /* Options first, since one that differs can make the data differ too. */
    for (size_t i = 0; i < count; i++) {
        const size_t subject = (SUBJECT_COUNT + i) % count;

        if (digests[0][subject] != -digests[1][subject]) {
            return refuse(subject, error);
        }
    }
    return true;
}
