/* The container, with its header's length as the input gives it, and the schema in it. */
#include "formats/safetensors/schema_json.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const kinds[] = {KIND_MODEL, KIND_CHECKPOINT, KIND_PACKED};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct safetensors file;
        struct schema schema = {0};
        drove_error error;

        if (drove_safetensors_open(&file, kinds[i], "input", bytes, size, &error)) {
            REQUIRE(file.data > bytes && file.data + file.data_size == bytes + size);
            drove_safetensors_schema(&file, &schema);
        }
        drove_schema_free(&schema);
        drove_safetensors_close(&file);
    }
    return 0;
}
