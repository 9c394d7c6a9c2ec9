/* PCA's scores of sparse rows, at the cost of their entries. */
#ifndef DROVE_MODELS_KINDS_PCA_SPARSE_H
#define DROVE_MODELS_KINDS_PCA_SPARSE_H

#include "models/model.h"

bool drove_pca_score_sparse(const struct model *model, const struct view *view,
                            struct range positions, float *scores, float *losses,
                            drove_error *error);

#endif
