#include "models/layers/layer.h"

#include <string.h>

/* One line an activation: the name of its descriptor. */
#define ACTIVATIONS(X) \
    X(drove_relu)      \
    X(drove_tanh)      \
    X(drove_gelu)

#define DECLARE(name) extern const struct layer_kind name;
#define POINT_TO(name) &(name),

ACTIVATIONS(DECLARE)

const struct layer_kind *const drove_activations[] = {ACTIVATIONS(POINT_TO) NULL};

unsigned drove_activation_number(const char *name)
{
    unsigned number = 0;

    while (drove_activations[number] != NULL &&
           strcmp(drove_activations[number]->name, name) != 0) {
        number++;
    }
    return number;
}
