#include "study/inspect/heaviest.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "store/export.h"

#include <math.h>

static int by_falling_size(const void *left, const void *right)
{
    const struct heavy_weight *a = left;
    const struct heavy_weight *b = right;

    if (fabs(a->scaled) != fabs(b->scaled)) {
        return fabs(a->scaled) > fabs(b->scaled) ? -1 : 1;
    }
    if (a->feature != b->feature) {
        return a->feature < b->feature ? -1 : 1;
    }
    return (a->output > b->output) - (a->output < b->output);
}

static void keep_heaviest(struct heaviest *heaviest, size_t most)
{
    qsort(heaviest->weights, heaviest->count, sizeof *heaviest->weights, by_falling_size);
    heaviest->count = smaller(heaviest->count, most);
}

/* There is room for twice `most`, and the lighter half is dropped whenever it fills. */
static void offer(struct heaviest *heaviest, size_t most, struct heavy_weight weight)
{
    heaviest->total++;
    if (weight.scaled == 0) {
        return;
    }
    heaviest->nonzeros++;
    heaviest->weights[heaviest->count++] = weight;
    if (heaviest->count == 2 * most) {
        keep_heaviest(heaviest, most);
    }
}

static double length_of(const float *weights, size_t count)
{
    double squares = 0;

    for (size_t k = 0; k < count; k++) {
        squares += (double)weights[k] * weights[k];
    }
    return sqrt(squares);
}

bool drove_heaviest(const struct predictor *predictor, size_t most, struct heaviest *heaviest,
                    drove_error *error)
{
    const struct model *model = &predictor->model;
    const struct tensor *first_layer = feature_tensor(model);
    const bool is_network = model->layers > 1;
    struct folded folded = {0};

    most = clamp(most, 1, larger(first_layer->rows * first_layer->width, 1));
    *heaviest =
        (struct heaviest){.weights = drove_allocate(2 * most, sizeof *heaviest->weights, error)};
    if (heaviest->weights == NULL ||
        (!is_network && !drove_fold_weights(&folded, predictor, error))) {
        return false;
    }

    for (size_t j = 0; j < first_layer->rows; j++) {
        const float *scaled = model->parameters + first_layer->offset + j * first_layer->width;

        if (is_network) {
            offer(heaviest, most,
                  (struct heavy_weight){j, 0, NAN, length_of(scaled, first_layer->width)});
        }
        for (size_t k = folded.first_readable; k < folded.outputs; k++) {
            offer(heaviest, most,
                  (struct heavy_weight){j, k, folded.weights[j * folded.outputs + k], scaled[k]});
        }
    }
    keep_heaviest(heaviest, most);

    heaviest->outputs = folded.outputs;
    heaviest->intercepts = folded.intercepts;
    folded.intercepts = NULL;
    drove_folded_weights_free(&folded);
    return true;
}

void drove_heaviest_free(struct heaviest *heaviest)
{
    free(heaviest->weights);
    free(heaviest->intercepts);
    *heaviest = (struct heaviest){0};
}
