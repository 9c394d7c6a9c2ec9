/* Each block of a packed data set is refused, or holds rows that a trainer can trust. */
#include "fuzz/harness.h"

static void check_blocks(const struct dataset *dataset)
{
    struct mapping *mapping = dataset->rows.mapping;
    bool all_admitted = true;
    drove_error error;

    for (size_t first = 0; first < dataset->rows.count; first += mapping->block_rows) {
        const struct range rows = {first,
                                   smaller(mapping->block_rows, dataset->rows.count - first)};

        if (mapping->admit(mapping, first / mapping->block_rows)) {
            require_sound_rows(dataset, rows);
        } else {
            all_admitted = false;
        }
    }
    REQUIRE(mapping->intact(mapping, &error) == all_admitted);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct memory_file file;
    uint8_t *mended = mend_header(bytes, &size);
    const struct read_settings settings = {.format = "packed"};
    const struct read_request request = {.path = fill_file(&file, mended, size),
                                         .settings = &settings};
    struct dataset dataset;
    drove_error error;

    if (drove_read(&request, &dataset, &error)) {
        check_blocks(&dataset);
        drove_dataset_free(&dataset);
    }
    free(mended);
    return 0;
}
