/* A table is refused or gives sound rows. Against the schema learnt from it, the names of the
 * columns may point to another header; if not, the rows are the same. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct read_settings all_settings[] = {
        {.format = "csv"},
        {.format = "csv", .task = TASK_NONE},
        {.format = "csv", .label = "1", .categorical = "2"},
        {.format = "csv", .weight = "2"},
    };
    static struct memory_file file;
    const struct read_settings *settings = &all_settings[size % COUNT_OF(all_settings)];
    const char *path = fill_file(&file, bytes, size);
    struct dataset learnt;
    struct dataset again = {0};
    const struct read_request request = {
        .path = path, .settings = settings, .schema = &learnt.schema};
    drove_error error;

    if (read_soundly(path, settings, NULL, &learnt) && drove_read(&request, &again, &error) &&
        again.rows.count == learnt.rows.count) {
        require_same_rows(&learnt, &again);
    }
    drove_dataset_free(&learnt);
    drove_dataset_free(&again);
    return 0;
}
