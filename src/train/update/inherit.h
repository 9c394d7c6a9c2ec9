/* What an updated model takes over from the old one. */
#ifndef DROVE_TRAIN_UPDATE_INHERIT_H
#define DROVE_TRAIN_UPDATE_INHERIT_H

#include "base/memory.h"
#include "train/settings.h"
#include "train/update/update.h"

/* The old model in the layout of the grown one. {0} where a run is no update. */
struct inheritance {
    const struct predictor *old;
    float *parameters; /* [size], with what is new as it starts in any model */
    bool *is_old;      /* [size] */

    /* NULL where the old evidence has none: */
    struct weight_curvature curvature;
    float *uses;
};

/* All zeros. */
static inline struct weight_curvature take_curvature(const struct model *model, struct pool *pool)
{
    return (struct weight_curvature){drove_pool_take_zeroed(pool, model->size, sizeof(float)),
                                     drove_pool_take_zeroed(pool, model->size, sizeof(float))};
}

/* The number under which a model recorded an option, or 0. */
double drove_recorded_number(const struct predictor *old, const char *option);

/* Gives the objective the old model's scaling, and its L1 penalty and class weights where it names
 * none. L2 depends on the rows; see evidence.h. */
void drove_inherit_objective(struct objective_settings *objective, const struct predictor *old);

/* The old weights need the old scaling. Only new features are measured, on the rows of all ranks.
 */
bool drove_inherit_scaling(struct scaling *scaling, const struct model_update *update,
                           const struct view *view, size_t threads, const struct ranks *ranks,
                           drove_error *error);

/* Puts the old weights into a model that has been started. */
bool drove_inherit_weights(struct inheritance *inheritance, struct model *model,
                           const struct model_update *update, struct pool *pool);

#endif
