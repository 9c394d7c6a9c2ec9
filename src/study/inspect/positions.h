/* A reader's rows by their position in its view. */
#ifndef DROVE_STUDY_INSPECT_POSITIONS_H
#define DROVE_STUDY_INSPECT_POSITIONS_H

#include "data/row_reader.h"

/* It may hold zeros, and lacks the intercept's 1. */
static inline struct sparse_row row_at(const struct row_reader *reader, size_t position)
{
    return drove_read_row(reader, view_row(reader->view, position));
}

static inline double weight_at(const struct row_reader *reader, size_t position)
{
    return view_weight(reader->view, view_row(reader->view, position));
}

static inline size_t features_of(const struct row_reader *reader)
{
    return reader->view->data->schema.features;
}

#endif
