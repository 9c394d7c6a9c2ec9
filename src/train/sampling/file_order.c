/* Every row once, in the file's order. */
#include "train/sampling/sampling.h"

static void draw(uint64_t key, struct range pool, struct range positions, uint32_t *places)
{
    (void)key;
    (void)pool;
    for (size_t i = 0; i < positions.count; i++) {
        places[i] = (uint32_t)(positions.first + i);
    }
}

const struct sampling drove_file_order = {.name = "file", .draw = draw};
