#include "models/predictor.h"

void drove_predictor_free(struct predictor *predictor)
{
    drove_schema_free(&predictor->schema);
    drove_scaling_free(&predictor->scaling);
    drove_model_free(&predictor->model);
}
