/* Two estimates of a weight are best averaged by the rows that each has seen. SGD's result lies in
 * the same valley as its start, so this holds about as well for a network. */
#include "train/update/blend.h"

#include "base/sizes.h"

static void blend_range(struct model *trained, const struct inheritance *inheritance,
                        struct range range, double old_rows, double new_rows)
{
    const float share = new_rows > 0 ? (float)(new_rows / (old_rows + new_rows)) : 0;

    for (size_t i = range.first; i < range.first + range.count; i++) {
        const float old = inheritance->parameters[i];

        if (inheritance->is_old[i]) {
            trained->parameters[i] = old + share * (trained->parameters[i] - old);
        }
    }
}

/* Where the evidence has each feature's own rows, its weights go by those. */
void drove_blend(struct model *trained, const struct inheritance *inheritance,
                 const struct row_counts *counts, const uint32_t *frequencies)
{
    const struct tensor *embedding = feature_tensor(trained);
    const bool is_by_feature = inheritance->uses != NULL && frequencies != NULL;
    const struct range shared = {0, is_by_feature ? embedding->offset : trained->size};

    blend_range(trained, inheritance, shared, counts->old_rows, counts->new_rows);
    for (size_t j = 0; is_by_feature && j < embedding->rows; j++) {
        const struct range row = {embedding->offset + j * embedding->width, embedding->width};

        blend_range(trained, inheritance, row, inheritance->uses[j], frequencies[j]);
    }
}
