/* A stream is a stack of layers, each drawing bytes from the one below: the file, perhaps a
 * decompressor, perhaps a text decoder. */
#ifndef DROVE_FORMATS_IO_LAYER_H
#define DROVE_FORMATS_IO_LAYER_H

#include "base/error.h"

/* What a layer asks of the one below at a time. */
#define LAYER_CHUNK ((size_t)64 << 10)

/* The first member of each kind of layer. */
struct layer {
    /* Produces at least one byte, or none at the end. */
    bool (*produce)(struct layer *layer, char *buffer, size_t size, size_t *length,
                    drove_error *error);
    void (*release)(struct layer *layer); /* NULL, or frees what the kind holds */
    struct layer *below;
    const char *name;

    /* Bytes produced and not yet used: ahead[first, first + count). */
    char *ahead;
    size_t first;
    size_t count;
    size_t capacity;
    bool ended;
};

/* Gets at least `wanted` bytes ahead, fewer at the end. */
bool drove_layer_look_ahead(struct layer *layer, size_t wanted, drove_error *error);

static inline char *layer_bytes(const struct layer *layer)
{
    return layer->ahead + layer->first;
}

static inline void layer_use(struct layer *layer, size_t count)
{
    layer->first += count;
    layer->count -= count;
}

/* Each of these puts a layer on `*top`, where it also stays after a failure, to be freed with the
 * rest. The first adds none if the bytes are not compressed. */
bool drove_push_decompressor(struct layer **top, drove_error *error);
bool drove_push_decoder(struct layer **top, const char *encoding, drove_error *error);

/* A zeroed layer of `size` bytes, on top of the stack. */
void *drove_layer_push(struct layer **top, size_t size, drove_error *error);

/* Frees the top layer. */
void drove_layer_pop(struct layer **top);

#endif
