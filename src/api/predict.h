/* Predictions for a caller that can add the targets' offset in double precision. */
#ifndef DROVE_API_PREDICT_H
#define DROVE_API_PREDICT_H

#include <drove.h>

/* 0 unless the model predicts values that lie far from 0 and close together. */
double drove_model_target_offset(const drove_model *model);

/* As drove_model_predict. */
drove_status drove_model_predict_less_offset(const drove_model *model, const drove_data *data,
                                             const drove_options *options, drove_prediction kind,
                                             float *predictions, size_t capacity,
                                             drove_error *error);

#endif
