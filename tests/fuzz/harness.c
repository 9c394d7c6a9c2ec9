#include "fuzz/harness.h"

#include <jansson.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

/* Takes the place of zlib's, so that mutations get past the checksums to the checks behind them. */
uLong crc32_z(uLong adler, const Bytef *buf, z_size_t len)
{
    (void)buf;
    (void)len;
    return adler;
}

const char *fill_file(struct memory_file *file, const void *bytes, size_t size)
{
    if (file->path[0] == '\0') {
        file->descriptor = memfd_create("input", MFD_CLOEXEC);
        snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    }
    REQUIRE(pwrite(file->descriptor, bytes, size, 0) == (ssize_t)size);
    REQUIRE(ftruncate(file->descriptor, (off_t)size) == 0);
    return file->path;
}

uint8_t *mend_header(const uint8_t *bytes, size_t *size)
{
    const size_t lead = sizeof(uint64_t);
    uint8_t *copy = malloc(*size + lead);
    json_error_t stop;

    memcpy(copy, bytes, *size);
    if (*size <= lead) {
        return copy;
    }
    json_decref(
        json_loadb((const char *)bytes + lead, *size - lead, JSON_DISABLE_EOF_CHECK, &stop));

    const size_t header_end = smaller(lead + (size_t)stop.position, *size);
    const uint64_t length = round_up(header_end - lead, lead);
    size_t tensors_at = header_end;

    while (tensors_at < *size && bytes[tensors_at] == ' ') {
        tensors_at++;
    }
    memcpy(copy, &length, lead);
    memset(copy + header_end, ' ', lead + length - header_end);
    memcpy(copy + lead + length, bytes + tensors_at, *size - tensors_at);
    *size = lead + length + *size - tensors_at;
    return copy;
}

static size_t entries_before(const struct dataset *dataset, size_t row)
{
    const struct rows *rows = &dataset->rows;

    if (rows->layout == LAYOUT_SPARSE) {
        return rows->starts[row];
    }
    return row * (rows->layout == LAYOUT_PAIRS ? 2 : dataset->schema.features);
}

static void require_sound_row(const struct dataset *dataset, size_t row)
{
    const struct schema *schema = &dataset->schema;
    const struct rows *rows = &dataset->rows;
    const size_t end = entries_before(dataset, row + 1);

    REQUIRE(entries_before(dataset, row) <= end);
    for (size_t i = entries_before(dataset, row); i < end; i++) {
        REQUIRE(rows->columns == NULL || rows->columns[i] < schema->features);
        REQUIRE(rows->values == NULL || isfinite(rows->values[i]) ||
                (schema->source == SOURCE_TABLE && isnan(rows->values[i])));
    }

    REQUIRE(rows->weights == NULL || (isfinite(rows->weights[row]) && rows->weights[row] >= 0));
    REQUIRE(schema->task == TASK_NONE || isfinite(rows->targets[row]));
    if (schema->task == TASK_CLASSIFY) {
        const float target = rows->targets[row];

        REQUIRE(target >= 0 && target < (float)schema->classes.count && target == floorf(target));
    }
}

void require_sound_rows(const struct dataset *dataset, struct range range)
{
    for (size_t i = 0; i < range.count; i++) {
        require_sound_row(dataset, range.first + i);
    }
}

static bool same_items(const void *a, const void *b, size_t count, size_t size)
{
    return a == NULL || b == NULL ? a == b : memcmp(a, b, count * size) == 0;
}

void require_same_rows(const struct dataset *a, const struct dataset *b)
{
    const struct rows *left = &a->rows;
    const struct rows *right = &b->rows;

    REQUIRE(drove_schema_equal(&a->schema, &b->schema));
    REQUIRE(left->layout == right->layout && left->count == right->count);
    REQUIRE(same_items(left->starts, right->starts, left->count + 1, sizeof *left->starts));
    REQUIRE(same_items(left->targets, right->targets, left->count, sizeof *left->targets));
    REQUIRE(same_items(left->weights, right->weights, left->count, sizeof *left->weights));

    const size_t entries = entries_before(a, left->count);

    REQUIRE(same_items(left->columns, right->columns, entries, sizeof *left->columns));
    REQUIRE(same_items(left->values, right->values, entries, sizeof *left->values));
    REQUIRE(same_items(left->bytes, right->bytes, entries, sizeof *left->bytes));
}

bool read_soundly(const char *path, const struct read_settings *settings,
                  const struct schema *schema, struct dataset *dataset)
{
    const struct read_request request = {.path = path, .settings = settings, .schema = schema};
    drove_error error = {0};

    if (!drove_read(&request, dataset, &error)) {
        REQUIRE(error.status != DROVE_OK && error.message[0] != '\0');
        return false;
    }
    REQUIRE(dataset->rows.count > 0 && dataset->schema.features > 0);
    require_sound_rows(dataset, (struct range){0, dataset->rows.count});
    return true;
}

void read_twice(const char *path, const struct read_settings *settings)
{
    struct dataset first;
    struct dataset second;

    if (read_soundly(path, settings, NULL, &first)) {
        REQUIRE(read_soundly(path, settings, &first.schema, &second));
        require_same_rows(&first, &second);
        drove_dataset_free(&first);
        drove_dataset_free(&second);
    }
}
