/* What a model keeps of its rows: those of this run, and of all that it has inherited. */
#ifndef DROVE_TRAIN_UPDATE_EVIDENCE_H
#define DROVE_TRAIN_UPDATE_EVIDENCE_H

#include "data/profile.h"
#include "train/update/inherit.h"

/* Rows are counted in units of the mean weight of the model's first rows. */
struct row_counts {
    double old_rows; /* 0 unless the run is an update */
    double new_rows;
    double row_weight;
    bool has_default_l2;
};

/* `old` is NULL, or the model that is updated. Warns of whatever has to be assumed about that. */
struct row_counts drove_count_rows(const struct predictor *old, const struct view *view,
                                   size_t rows, bool is_l2_given, const struct warnings *warnings);

/* The --l2 that training on all the rows would have had. */
double drove_l2_of_all_rows(const struct predictor *old, const struct row_counts *counts);

struct evidence_sources {
    const struct model *model;
    const struct row_counts *counts;
    const struct inheritance *inheritance;
    const uint32_t *frequencies; /* of this run's rows */
    size_t threads;

    struct weight_curvature
        curvature; /* of the mean loss of this run's rows, at the final weights */
};

/* Free the evidence also after a failure. */
bool drove_gather_evidence(struct evidence *evidence, const struct evidence_sources *sources,
                           drove_error *error);

#endif
