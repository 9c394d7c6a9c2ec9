#include "data/row_reader.h"

bool drove_row_reader_open(struct row_reader *reader, const struct view *view, struct pool *pool)
{
    const size_t features = view->data->schema.features;
    const size_t dense_features = has_whole_rows(view) ? features : 0;

    *reader = (struct row_reader){
        .view = view,
        .kernels = drove_kernels_choose(NULL, pool->error),
        .every_column = drove_pool_take(pool, dense_features, sizeof(uint32_t)),
        .values = drove_pool_take(pool, features, sizeof(float)),
    };
    if (pool->failed) {
        return false;
    }
    for (size_t j = 0; j < dense_features; j++) {
        reader->every_column[j] = (uint32_t)j;
    }
    return true;
}

static struct sparse_row read_pair(const struct view *view, size_t row)
{
    static const float ones[2] = {1, 1};
    const uint32_t *pair = drove_view_pair(view, row);
    const bool has_user = pair[0] != UNSEEN_ENTITY;
    const bool has_item = pair[1] != UNSEEN_ENTITY;

    return (struct sparse_row){(size_t)has_user + has_item, has_user ? pair : pair + 1, ones};
}

struct sparse_row drove_read_row(const struct row_reader *reader, size_t row)
{
    const struct view *view = reader->view;

    switch (view->data->rows.layout) {
    case LAYOUT_SPARSE:
        return view_sparse(view, row, reader->values);
    case LAYOUT_PAIRS:
        return read_pair(view, row);
    default:
        drove_view_dense(view, reader->kernels, row, reader->values);
        return (struct sparse_row){view->data->schema.features, reader->every_column,
                                   reader->values};
    }
}
