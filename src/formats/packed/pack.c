/* Writing a packed data set in bounded memory. A first reading keeps no row and learns the schema.
 * A second sends each array to a temporary file of its own, since the header, which gives their
 * sizes, must come before them. */
#include "formats/packed/packed.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/sizes.h"
#include "formats/format.h"
#include "formats/safetensors/schema_json.h"

#include <string.h>

/* Large enough for a disk to read at speed, and small enough that a window mixes many. */
#define BLOCK_BYTES 131072.0

/* They follow those of enum bulk. */
enum spool {
    SPOOL_STARTS = BULK_COUNT,
    SPOOL_TARGETS,
    SPOOL_WEIGHTS,
    SPOOL_COUNT,
};

struct packer {
    const char *input;
    const char *output;
    struct dataset learnt;
    struct packed_shape shape;
    FILE *spools[SPOOL_COUNT]; /* each made when first written */
    uint32_t *frequencies;
    uint32_t *checksums;
};

static bool append(struct packer *packer, size_t spool, const void *bytes, size_t size,
                   drove_error *error)
{
    if (packer->spools[spool] == NULL) {
        packer->spools[spool] = drove_output_scratch(packer->output);
    }
    return (packer->spools[spool] != NULL &&
            (size == 0 || fwrite(bytes, size, 1, packer->spools[spool]) == 1)) ||
           FAIL_SYSTEM(error, packer->output, "write");
}

/* A batch's starts count from its own first entry. */
static bool append_starts(struct packer *packer, const struct rows *rows, drove_error *error)
{
    for (size_t row = packer->shape.rows == 0 ? 0 : 1; row <= rows->count; row++) {
        const uint64_t start = packer->shape.entries + rows->starts[row];

        if (!append(packer, SPOOL_STARTS, &start, sizeof start, error)) {
            return false;
        }
    }
    return true;
}

static bool append_entries(struct packer *packer, const struct rows *rows, drove_error *error)
{
    const void *const arrays[] = {rows->columns, rows->values, rows->bytes};
    const size_t entries =
        rows->layout == LAYOUT_SPARSE
            ? rows->starts[rows->count]
            : rows->count * entries_in_a_row(rows->layout, packer->shape.features);

    for (size_t i = 0; rows->columns != NULL && i < entries; i++) {
        if (rows->columns[i] >= packer->shape.features) {
            return FAIL_AT(error, packer->input, 0, "the file changed while it was being packed");
        }
        packer->frequencies[rows->columns[i]]++;
    }
    for (enum bulk bulk = 0; bulk < BULK_COUNT; bulk++) {
        const size_t size = drove_bulk_size(rows->layout, bulk);

        if (size > 0 && !append(packer, bulk, arrays[bulk], entries * size, error)) {
            return false;
        }
    }
    packer->shape.entries += entries;
    return true;
}

static bool take_batch(void *context, const struct dataset *batch, drove_error *error)
{
    struct packer *packer = context;
    const struct rows *rows = &batch->rows;
    const size_t size = rows->count * sizeof(float);

    if (rows->count == 0) {
        return true;
    }
    if (rows->count > MAX_ROWS - packer->shape.rows) {
        return FAIL_AT(error, packer->input, 0, "more than %zu rows, which is the limit", MAX_ROWS);
    }
    if ((rows->layout == LAYOUT_SPARSE && !append_starts(packer, rows, error)) ||
        !append_entries(packer, rows, error) ||
        (rows->targets != NULL && !append(packer, SPOOL_TARGETS, rows->targets, size, error)) ||
        (rows->weights != NULL && !append(packer, SPOOL_WEIGHTS, rows->weights, size, error))) {
        return false;
    }
    packer->shape.layout = rows->layout;
    packer->shape.rows += rows->count;
    return true;
}

static bool learn_schema(struct packer *packer, struct stream *stream,
                         struct read_settings settings, drove_error *error)
{
    const struct read_request request = {.path = packer->input, .settings = &settings};

    settings.shard = (struct shard){.index = 1, .count = 1};
    if (!drove_stream_keep(stream, error) ||
        !drove_read_stream(stream, &request, &packer->learnt, error)) {
        return false;
    }
    if (packer->learnt.rows.mapping != NULL) {
        return FAIL_AT(error, packer->input, 0, "this data is packed already");
    }
    packer->shape.features = packer->learnt.schema.features;
    packer->frequencies = drove_allocate(packer->shape.features, sizeof(uint32_t), error);
    return packer->frequencies != NULL;
}

static bool spool_rows(struct packer *packer, struct stream *stream, struct read_settings settings,
                       drove_error *error)
{
    const struct batch_sink sink = {take_batch, packer};
    const struct read_request request = {
        .path = packer->input,
        .settings = &settings,
        .schema = &packer->learnt.schema,
        .sink = &sink,
    };
    struct dataset nothing = {0};

    /* The first reading has said all that there is to say. */
    settings.warnings = (struct warnings){0};
    settings.shard = (struct shard){0};

    const bool read =
        drove_stream_rewind(stream, error) && drove_read_stream(stream, &request, &nothing, error);

    drove_dataset_free(&nothing);
    for (size_t i = 0; i < SPOOL_COUNT && read; i++) {
        if (packer->spools[i] != NULL && fseeko(packer->spools[i], 0, SEEK_SET) != 0) {
            return FAIL_SYSTEM(error, packer->output, "write");
        }
    }
    return read &&
           (packer->shape.rows > 0 || FAIL_AT(error, packer->input, 0, "there are no rows"));
}

static size_t choose_block_rows(const struct packed_shape *shape)
{
    double bytes = 1;

    for (enum bulk bulk = 0; bulk < BULK_COUNT; bulk++) {
        bytes += (double)shape->entries * (double)drove_bulk_size(shape->layout, bulk);
    }
    return clamp((size_t)(BLOCK_BYTES * (double)shape->rows / bytes), 1, shape->rows);
}

/* A failure shows in the spool's ferror, which the writing checks. */
static size_t entries_before(const struct packer *packer, size_t row)
{
    FILE *starts = packer->spools[SPOOL_STARTS];
    uint64_t start = 0;

    if (starts == NULL) {
        return row * entries_in_a_row(packer->shape.layout, packer->shape.features);
    }
    fseeko(starts, (off_t)(row * sizeof start), SEEK_SET);
    return fread(&start, sizeof start, 1, starts) == 1 ? start : 0;
}

static bool sum_blocks(struct packer *packer, drove_error *error)
{
    struct packed_shape *shape = &packer->shape;
    size_t first = 0;

    shape->block_rows = choose_block_rows(shape);
    packer->checksums = drove_allocate(block_count(shape), sizeof *packer->checksums, error);
    if (packer->checksums == NULL) {
        return false;
    }

    for (size_t block = 0; block < block_count(shape); block++) {
        const size_t end =
            entries_before(packer, smaller((block + 1) * shape->block_rows, shape->rows));

        for (enum bulk bulk = 0; bulk < BULK_COUNT; bulk++) {
            if (packer->spools[bulk] != NULL) {
                packer->checksums[block] =
                    drove_spool_checksum(packer->checksums[block], packer->spools[bulk],
                                         (end - first) * drove_bulk_size(shape->layout, bulk));
            }
        }
        first = end;
    }
    return true;
}

static bool write_file(const struct packer *packer, drove_error *error)
{
    const struct packed_shape *shape = &packer->shape;
    const struct tensor_form checksums = {"block_checksums", ELEMENT_U32, block_count(shape), 0};
    const struct tensor_form frequencies = {"frequencies", ELEMENT_U32, shape->features, 0};
    const struct tensor_form forms[] = {
        [BULK_COLUMNS] = drove_bulk_form(shape, BULK_COLUMNS),
        [BULK_VALUES] = drove_bulk_form(shape, BULK_VALUES),
        [BULK_BYTES] = drove_bulk_form(shape, BULK_BYTES),
        [SPOOL_STARTS] = {"starts", ELEMENT_I64, shape->rows + 1, 0},
        [SPOOL_TARGETS] = {"targets", ELEMENT_F32, shape->rows, 0},
        [SPOOL_WEIGHTS] = {"weights", ELEMENT_F32, shape->rows, 0},
    };
    struct draft draft = drove_draft_new(KIND_PACKED, error);

    drove_draft_json(&draft, "rows",
                     json_pack("{sssIsI}", "layout", drove_layout_names[shape->layout], "count",
                               (json_int_t)shape->rows, "block_rows",
                               (json_int_t)shape->block_rows));
    drove_draft_schema(&draft, &packer->learnt.schema);
    drove_draft_tensor(&draft, checksums, packer->checksums);
    if (packer->spools[BULK_COLUMNS] != NULL) {
        drove_draft_tensor(&draft, frequencies, packer->frequencies);
    }
    for (size_t i = 0; i < SPOOL_COUNT; i++) {
        if (packer->spools[i] != NULL) {
            drove_draft_spooled(&draft, forms[i], packer->spools[i]);
        }
    }

    const bool saved = drove_draft_save(&draft, packer->output);

    drove_draft_free(&draft);
    return saved;
}

bool drove_pack(const char *input, const struct read_settings *settings, const char *output,
                drove_error *error)
{
    struct packer packer = {.input = input, .output = output};
    struct stream *stream = drove_stream_open(input, error);
    const bool spooled = stream != NULL && learn_schema(&packer, stream, *settings, error) &&
                         spool_rows(&packer, stream, *settings, error);

    drove_stream_close(stream);

    const bool packed = spooled && sum_blocks(&packer, error) && write_file(&packer, error);

    for (size_t i = 0; i < SPOOL_COUNT; i++) {
        if (packer.spools[i] != NULL) {
            fclose(packer.spools[i]);
        }
    }
    drove_dataset_free(&packer.learnt);
    free(packer.frequencies);
    free(packer.checksums);
    return packed;
}
