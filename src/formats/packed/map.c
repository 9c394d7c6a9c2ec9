/* Opening a packed data set. */
#include "formats/packed/packed.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "formats/safetensors/schema_json.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static bool map_file(struct packed_file *packed, int descriptor, drove_error *error)
{
    struct stat status;

    packed->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (packed->descriptor < 0 || fstat(descriptor, &status) != 0) {
        return FAIL_SYSTEM(error, packed->name, "read");
    }

    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);

    if (bytes == MAP_FAILED) {
        return FAIL_SYSTEM(error, packed->name, "map it into the address space");
    }
    packed->bytes = bytes;
    packed->size = (size_t)status.st_size;
    return true;
}

static bool layout_suits_source(enum layout layout, enum source source)
{
    switch (source) {
    case SOURCE_IDS:
        return layout == LAYOUT_SPARSE;
    case SOURCE_GRID:
        return layout == LAYOUT_DENSE || layout == LAYOUT_BYTES;
    case SOURCE_TABLE:
        return layout == LAYOUT_DENSE || layout == LAYOUT_SPARSE;
    case SOURCE_RATINGS:
        return layout == LAYOUT_PAIRS;
    }
    return false;
}

static bool read_shape(const struct safetensors *file, const struct schema *schema,
                       struct packed_shape *shape)
{
    json_t *object = drove_safetensors_json(file, "rows");
    const char *layout = "";
    json_int_t rows = 0;
    json_int_t block_rows = 0;

    if (object == NULL) {
        return false;
    }

    const bool parsed = json_unpack(object, "{sssIsI!}", "layout", &layout, "count", &rows,
                                    "block_rows", &block_rows) == 0;

    *shape = (struct packed_shape){
        .layout = drove_word_number(layout, drove_layout_names, COUNT_OF(drove_layout_names)),
        .features = schema->features,
        .rows = (size_t)rows,
        .block_rows = (size_t)block_rows,
    };
    json_decref(object);
    return (parsed && layout_suits_source(shape->layout, schema->source) && block_rows > 0 &&
            rows >= block_rows && shape->rows <= MAX_ROWS &&
            (shape->layout == LAYOUT_SPARSE || shape->features > 0)) ||
           DAMAGED(file, "its rows do not match its schema");
}

/* The arrays of `struct rows` are not const, since other formats fill them in. Nothing writes to
 * those of a mapping. */
static void *take_vector(struct safetensors *file, const char *name, enum element element,
                         size_t count)
{
    return (void *)drove_safetensors_take(file, (struct tensor_form){name, element, count, 0});
}

static bool take_starts(struct safetensors *file, struct packed_file *packed)
{
    const size_t count = packed->shape.rows;
    uint64_t *starts = take_vector(file, "starts", ELEMENT_I64, count + 1);

    if (starts == NULL) {
        return false;
    }

    bool sound = starts[0] == 0;

    /* A start that steps back wraps round to a huge length. */
    for (size_t row = 0; row < count; row++) {
        sound &= starts[row + 1] - starts[row] <= packed->shape.features;
    }
    packed->rows.starts = starts;
    packed->shape.entries = starts[count];
    return sound || DAMAGED(file, "a row has an impossible length");
}

static bool take_entries(struct safetensors *file, struct packed_file *packed)
{
    void *arrays[BULK_COUNT] = {0};

    if (packed->shape.layout == LAYOUT_SPARSE && !take_starts(file, packed)) {
        return false;
    }
    for (enum bulk bulk = 0; bulk < BULK_COUNT; bulk++) {
        const struct tensor_form form = drove_bulk_form(&packed->shape, bulk);

        if (form.name == NULL) {
            continue;
        }
        arrays[bulk] = (void *)drove_safetensors_take(file, form);
        if (arrays[bulk] == NULL) {
            return false;
        }
    }
    packed->rows.columns = arrays[BULK_COLUMNS];
    packed->rows.values = arrays[BULK_VALUES];
    packed->rows.bytes = arrays[BULK_BYTES];
    return true;
}

static bool take_targets(struct safetensors *file, const struct schema *schema, struct rows *rows)
{
    bool sound = true;

    if (schema->task == TASK_NONE) {
        return true;
    }
    rows->targets = take_vector(file, "targets", ELEMENT_F32, rows->count);
    if (rows->targets == NULL) {
        return false;
    }
    for (size_t row = 0; row < rows->count; row++) {
        const double target = rows->targets[row];

        sound &=
            schema->task == TASK_CLASSIFY
                ? target >= 0 && target < (double)schema->classes.count && target == floor(target)
                : isfinite(target) != 0;
    }
    return sound || DAMAGED(file, "a row has an impossible target");
}

static bool take_weights(struct safetensors *file, struct rows *rows)
{
    bool sound = true;

    if (!drove_safetensors_has(file, "weights")) {
        return true;
    }
    rows->weights = take_vector(file, "weights", ELEMENT_F32, rows->count);
    if (rows->weights == NULL) {
        return false;
    }
    for (size_t row = 0; row < rows->count; row++) {
        sound &= rows->weights[row] >= 0 && isfinite(rows->weights[row]);
    }
    return sound || DAMAGED(file, "a row has an impossible weight");
}

static bool take_frequencies(struct safetensors *file, const struct packed_shape *shape,
                             struct dataset *dataset)
{
    size_t total = 0;
    size_t largest = 0;

    if (drove_bulk_size(shape->layout, BULK_COLUMNS) == 0) {
        return true;
    }

    const uint32_t *stored = take_vector(file, "frequencies", ELEMENT_U32, shape->features);

    if (stored == NULL) {
        return false;
    }
    for (size_t j = 0; j < shape->features; j++) {
        total += stored[j];
        largest = larger(largest, stored[j]);
    }
    if (largest > shape->rows ||
        total != (shape->layout == LAYOUT_SPARSE ? shape->entries : 2 * shape->rows)) {
        return DAMAGED(file, "its frequencies do not match its rows");
    }
    dataset->frequencies = drove_duplicate(stored, shape->features, sizeof *stored, file->error);
    return dataset->frequencies != NULL;
}

static bool prepare_checks(struct safetensors *file, const struct schema *schema,
                           struct packed_file *packed)
{
    const size_t blocks = block_count(&packed->shape);

    packed->may_lack_numbers = schema->source == SOURCE_TABLE;
    packed->checksums = take_vector(file, "block_checksums", ELEMENT_U32, blocks);
    if (packed->checksums == NULL) {
        return false;
    }
    packed->verdicts = drove_allocate(blocks, sizeof *packed->verdicts, file->error);
    packed->entity_kinds = drove_allocate(schema->entities.count, 1, file->error);
    if (packed->verdicts == NULL || packed->entity_kinds == NULL) {
        return false;
    }
    for (size_t j = 0; j < schema->entities.count; j++) {
        packed->entity_kinds[j] = name_at(&schema->entities, j)[0];
    }
    return true;
}

static bool read_contents(struct safetensors *file, struct packed_file *packed,
                          struct dataset *dataset)
{
    const struct schema *schema = &dataset->schema;

    if (!drove_safetensors_schema(file, &dataset->schema) ||
        !read_shape(file, schema, &packed->shape)) {
        return false;
    }
    packed->mapping.block_rows = packed->shape.block_rows;
    packed->rows = (struct rows){
        .layout = packed->shape.layout,
        .count = packed->shape.rows,
        .mapping = &packed->mapping,
    };
    return take_entries(file, packed) && take_targets(file, schema, &packed->rows) &&
           take_weights(file, &packed->rows) && take_frequencies(file, &packed->shape, dataset) &&
           prepare_checks(file, schema, packed) && drove_safetensors_all_taken(file);
}

bool drove_packed_map(struct dataset *dataset, int descriptor, const char *name, drove_error *error)
{
    struct packed_file *packed = drove_allocate(1, sizeof *packed, error);
    struct safetensors file = {0};

    if (packed == NULL) {
        return false;
    }
    packed->mapping = drove_packed_operations;
    packed->descriptor = -1;
    packed->name = drove_copy_text(name, strlen(name), error);
    dataset->rows.mapping = &packed->mapping;

    const bool mapped =
        packed->name != NULL && map_file(packed, descriptor, error) &&
        drove_safetensors_open(&file, KIND_PACKED, name, packed->bytes, packed->size, error) &&
        read_contents(&file, packed, dataset) && drove_paging_plan(packed, error);

    drove_safetensors_close(&file);
    if (mapped) {
        dataset->rows = packed->rows;
    }
    return mapped;
}
