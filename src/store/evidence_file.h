/* A model file's part for updates. */
#ifndef DROVE_STORE_EVIDENCE_FILE_H
#define DROVE_STORE_EVIDENCE_FILE_H

#include "formats/safetensors/safetensors.h"
#include "models/predictor.h"

void drove_draft_evidence(struct draft *draft, const struct predictor *predictor);

/* The predictor has its model. A file without evidence leaves {0}. */
bool drove_read_evidence(struct safetensors *file, struct predictor *predictor);

#endif
