/* One pass of a model over some rows.
 *
 * The gradient of every built-in model is, layer by layer, a sum over rows of outer products:
 *
 *     weights:  sum of inputs[row]' deltas[row]        bias:  sum of deltas[row]
 *
 * A model only works out these activations and deltas. Whoever accumulates their products
 * (gradient.h) may do so for any part of the weights, on any thread. They are copies, so the
 * weights may change meanwhile. */
#ifndef DROVE_MODELS_PASS_H
#define DROVE_MODELS_PASS_H

#include "base/memory.h"
#include "kernels/precision.h"
#include "models/model.h"

#define ROWS_AHEAD 3

/* The weights of the first layers may lie in panels: one [rows x width] matrix after another, the
 * last perhaps narrower. */
struct panel_layout {
    size_t layers;
    size_t width;
};

/* A row gives one term to the sum; a rating gives two, its user's and its item's. */
struct activations {
    float *inputs[MAX_LAYERS];  /* [terms x widths[layer]] */
    float *deltas[MAX_LAYERS];  /* [terms x widths[layer + 1]] */
    struct sparse_row *entries; /* [terms], in place of inputs[0] where rows are sparse */

    /* For those layers of a network that ask for them; see layers/layer.h. */
    float *kept[MAX_STACK];          /* [terms x the layer's outputs] */
    double *column_sums[MAX_LAYERS]; /* [directions x SUMS_PER_COLUMN x widths[layer + 1]] */
};

#define SUMS_PER_COLUMN ((size_t)2)

enum direction {
    FORWARD,
    BACKWARD,
};

/* Where workers share a batch whose rows are coupled, they make a layer's survey together. All of
 * them must call it, whether or not they have rows. */
struct pass_team {
    void (*survey)(void *context, const struct layer *layer, enum direction direction);
    void *context;
};

struct pass {
    const struct model *model;
    const struct kernels *kernels;
    const struct precision *precision; /* float32 outside training */
    const struct view *view;
    const float *weights;       /* laid out as model->parameters; racy */
    struct embedding embedding; /* where rows are sparse, the embedding is read here instead */

    /* The optimiser rescales each weight's gradient, so under a constraint the gradient has to
     * vanish at the optimum, and not merely point out of bounds. */
    bool wants_tangent;

    struct panel_layout panels; /* of `weights` */
    bool updates_tiles;         /* a hint: each tile's weights are written once it is accumulated */

    /* These are 0 outside training. */
    uint64_t random_key; /* for a model that draws: new in each epoch */
    uint64_t step;
    size_t batch_rows;     /* of all workers and ranks that take this step */
    struct pass_team team; /* {0} where the pass has the whole batch */

    const uint32_t *rows;
    size_t count;
    size_t upcoming; /* rows after these that are worth prefetching */

    const struct activations *activations;
    size_t first;  /* the place of rows[0] among the batch's rows */
    float *room;   /* for the scaled values of these rows, if sparse */
    float *scores; /* [count x outputs] */
    float *losses; /* [count], weighted; NULL where only scores are wanted */
};

/* Whether a step on these rows touches only some rows of the tensor. */
static inline bool is_embedding(const struct tensor *tensor, const struct view *view)
{
    const enum layout layout = view->data->rows.layout;

    return tensor->storage == STORAGE_EMBEDDING &&
           (layout == LAYOUT_SPARSE || layout == LAYOUT_PAIRS);
}

static inline bool has_embedding(const struct model *model, const struct view *view)
{
    return is_embedding(feature_tensor(model), view);
}

/* Whether a layer's weights enter matrix products. Those of any other work in float32. */
static inline bool takes_precision(const struct tensor *tensor, const struct view *view)
{
    return tensor->role == TENSOR_WEIGHTS && tensor->rows > 1 && tensor->width > 1 &&
           !is_embedding(tensor, view);
}

static inline const struct precision *precision_of(const struct pass *pass,
                                                   const struct tensor *tensor)
{
    return takes_precision(tensor, pass->view) ? pass->precision : &drove_float32;
}

static inline bool is_training(const struct pass *pass)
{
    return pass->batch_rows > 0;
}

static inline float *pass_inputs(const struct pass *pass, size_t layer)
{
    return pass->activations->inputs[layer] + pass->first * pass->model->widths[layer];
}

static inline float *pass_outputs(const struct pass *pass, size_t layer)
{
    return layer + 1 == pass->model->layers ? pass->scores : pass_inputs(pass, layer + 1);
}

static inline float *pass_deltas(const struct pass *pass, size_t layer)
{
    const size_t first_term = pass->first * pass->model->terms_per_row;

    return pass->activations->deltas[layer] + first_term * pass->model->widths[layer + 1];
}

static inline float *pass_kept(const struct pass *pass, const struct layer *layer)
{
    float *kept = pass->activations->kept[layer - pass->model->stack];

    return kept != NULL ? kept + pass->first * pass->model->widths[layer->depth + 1] : NULL;
}

static inline double *pass_column_sums(const struct pass *pass, size_t layer,
                                       enum direction direction)
{
    return pass->activations->column_sums[layer] +
           direction * SUMS_PER_COLUMN * pass->model->widths[layer + 1];
}

static inline const struct tensor *layer_tensor(const struct model *model, size_t layer,
                                                enum tensor_role role)
{
    const struct tensor *tensor = model->tensors;

    while (tensor->layer != layer || tensor->role != role) {
        tensor++;
    }
    return tensor;
}

/* Some columns of a tensor that lie together, as one matrix. */
struct panel {
    struct range columns;
    size_t offset; /* into the parameters */
};

/* The panel that starts at a column; or for a tensor that the pass keeps whole, all of it. */
static inline struct panel pass_panel(const struct pass *pass, const struct tensor *tensor,
                                      size_t first_column)
{
    if (tensor->layer >= pass->panels.layers) {
        return (struct panel){{0, tensor->width}, tensor->offset};
    }
    return (struct panel){
        .columns = {first_column, smaller(pass->panels.width, tensor->width - first_column)},
        .offset = tensor->offset + first_column * tensor->rows,
    };
}

/* Call before working on row i. Shuffled rows are otherwise a cache miss each. */
static inline void prefetch_after(const struct pass *pass, size_t i)
{
    if (i + ROWS_AHEAD < pass->count + pass->upcoming) {
        drove_view_prefetch(pass->view, pass->rows[i + ROWS_AHEAD]);
    }
}

/* Room for the activations of `rows` rows, in the pool. */
void drove_activations_take(struct activations *activations, const struct model *model,
                            const struct view *view, size_t rows, struct pool *pool);

/* About how many bytes that is for each row. */
size_t drove_activation_bytes(const struct model *model, const struct view *view);

/* A pass with the model's own weights, and room in the pool for `rows` rows that hold `entries`
 * entries. The caller sets the activations and the rows. */
struct pass drove_pass_take(const struct model *model, const struct view *view,
                            const struct kernels *kernels, size_t rows, size_t entries,
                            struct pool *pool);

/* Copies the rows, dense and scaled, to the first layer's inputs. */
void drove_pass_fetch_dense(const struct pass *pass);

/* Some columns of outputs[count x width] = bias + inputs of the tensor's layer x tensor. They are
 * all of them, or one panel. `bias` may be NULL. */
void drove_pass_multiply(const struct pass *pass, const struct tensor *tensor, const float *bias,
                         struct range columns, float *outputs);

#endif
