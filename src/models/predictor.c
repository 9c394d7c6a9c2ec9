#include "models/predictor.h"

#include <stdlib.h>

void drove_predictor_free(struct predictor *predictor)
{
    drove_schema_free(&predictor->schema);
    drove_scaling_free(&predictor->scaling);
    drove_model_free(&predictor->model);
    free(predictor->evidence.curvature.diagonal);
    free(predictor->evidence.curvature.couplings);
    free(predictor->evidence.uses);
    predictor->evidence = (struct evidence){0};
}
