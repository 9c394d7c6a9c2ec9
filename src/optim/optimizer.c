#include "optim/optimizer.h"

#include <math.h>
#include <string.h>

/* One line an optimiser: the name of its descriptor. */
#define OPTIMIZERS(X) \
    X(drove_sgd)      \
    X(drove_momentum) \
    X(drove_nesterov) \
    X(drove_adagrad)  \
    X(drove_rmsprop)  \
    X(drove_adadelta) \
    X(drove_adam)     \
    X(drove_nadam)    \
    X(drove_adarevision)

#define DECLARE(name) extern const struct optimizer name;
#define POINT_TO(name) &(name),

OPTIMIZERS(DECLARE)

const struct optimizer *const drove_optimizers[] = {OPTIMIZERS(POINT_TO) NULL};

const struct optimizer *drove_optimizer_named(const char *name)
{
    const struct optimizer *const *optimizer = drove_optimizers;

    while (*optimizer != NULL && strcmp((*optimizer)->name, name) != 0) {
        optimizer++;
    }
    return *optimizer;
}

static float bias_correction(double decay, uint64_t number)
{
    /* decay^t < exp(-(1 - decay) t), which is soon below a float's precision. */
    if (decay == 0 || (1 - decay) * (double)number > 20) {
        return 1;
    }
    return (float)(1 / (1 - pow(decay, (double)number)));
}

struct step drove_step(const struct optimizer *optimizer, uint64_t number, double rate,
                       double momentum)
{
    return (struct step){
        .number = number,
        .rate = (float)rate,
        .momentum = (float)momentum,
        .mean_correction = bias_correction(optimizer->uses_momentum ? momentum : 0, number),
        .square_correction = bias_correction(optimizer->square_decay, number),
    };
}
