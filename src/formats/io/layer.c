#include "formats/io/layer.h"

#include "base/memory.h"

#include <string.h>

bool drove_layer_look_ahead(struct layer *layer, size_t wanted, drove_error *error)
{
    while (layer->count < wanted && !layer->ended) {
        size_t length = 0;

        if (layer->first > 0) {
            memmove(layer->ahead, layer_bytes(layer), layer->count);
            layer->first = 0;
        }
        if (!drove_reserve(&layer->ahead, &layer->capacity, layer->count + LAYER_CHUNK, 1, error) ||
            !layer->produce(layer, layer->ahead + layer->count, LAYER_CHUNK, &length, error)) {
            return false;
        }
        layer->count += length;
        layer->ended = length == 0;
    }
    return true;
}

void *drove_layer_push(struct layer **top, size_t size, drove_error *error)
{
    struct layer *layer = drove_allocate(1, size, error);

    if (layer != NULL) {
        layer->below = *top;
        layer->name = *top != NULL ? (*top)->name : NULL;
        *top = layer;
    }
    return layer;
}

void drove_layer_pop(struct layer **top)
{
    struct layer *layer = *top;

    *top = layer->below;
    if (layer->release != NULL) {
        layer->release(layer);
    }
    free(layer->ahead);
    free(layer);
}
