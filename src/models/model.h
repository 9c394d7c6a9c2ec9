/* A model is one flat vector of floats with named tensors in it, and a descriptor that says how to
 * score rows with them. */
#ifndef DROVE_MODELS_MODEL_H
#define DROVE_MODELS_MODEL_H

#include "data/view.h"

#define MAX_HIDDEN_LAYERS 63
#define MAX_LAYERS (MAX_HIDDEN_LAYERS + 1)
#define MAX_LAYER_WIDTH ((size_t)1 << 24)

enum activation {
    ACTIVATION_RELU,
    ACTIVATION_TANH,
};

struct layer_widths {
    size_t count;
    size_t widths[MAX_HIDDEN_LAYERS];
};

/* {0} leaves everything to the defaults. */
struct model_settings {
    const struct model_kind *kind;
    struct layer_widths hidden;
    enum activation activation;
    size_t rank;
};

/* A model of the caller's own. `gradient` adds the gradients of the rows' losses to `sums`, and
 * returns the sum of those losses. Workers call it at the same time. */
struct custom_model {
    size_t parameters;
    size_t rows;
    const float *start; /* NULL for zeros */
    double (*gradient)(void *context, const float *weights, const uint32_t *rows, size_t count,
                       float *sums);
    void *context;
};

enum tensor_role {
    TENSOR_WEIGHTS, /* [inputs x outputs], penalised */
    TENSOR_BIAS,    /* [1 x outputs], not penalised */
    TENSOR_FIXED,   /* set before training, and left alone */
};

/* logistic, svm, linear    "bias", "weights"
 * mlp                      "bias.N", "weights.N", N from 0 at the input
 * pca                      "mean", "components" [features x rank]
 * mf                       "mean", "factors" [users and items x (rank + 1)], the bias last */
struct tensor {
    char name[16];
    enum tensor_role role;
    size_t layer;
    size_t offset; /* into the parameters; a multiple of a cache line */
    size_t rows;
    size_t width;
};

struct model {
    struct model_settings settings; /* with nothing left to default */
    const struct custom_model *custom;
    const struct loss *loss;

    size_t layers;
    size_t widths[MAX_LAYERS + 1]; /* layer i maps widths[i] numbers to widths[i + 1] */
    size_t outputs;                /* scores a row: 1 for two classes, positive for the second */

    /* The last tensor has one row a feature. Gaps between tensors stay zero. */
    struct tensor tensors[2 * MAX_LAYERS];
    size_t tensor_count;
    size_t size;
    float *parameters;
};

struct pass;
struct profile;
struct rate_query;
struct recipe;

struct model_kind {
    const char *name;
    enum task task;  /* TASK_AUTO takes classes or values */
    bool on_ratings; /* reads pairs, and nothing else does */
    bool densifies;  /* treats a sparse row as a dense one */
    bool is_linear;
    bool gives_probabilities; /* by the sigmoid of one score, or the softmax of several */

    /* Sets the loss, the widths and the tensors. */
    bool (*shape)(struct model *model, const struct schema *schema, drove_error *error);

    /* The defaults that suit this model on such data. */
    struct recipe (*recipe)(const struct model *model, const struct profile *profile);
    bool (*choose_rate)(const struct rate_query *query, double *rate, drove_error *error);

    /* Optional: the starting weights, which are otherwise zero. */
    bool (*start)(struct model *model, const struct view *view, uint64_t seed,
                  const struct ranks *ranks, drove_error *error);

    /* Scores and losses; then, for training, the factors of the gradient. See pass.h. */
    void (*forward)(const struct pass *pass);
    void (*backward)(const struct pass *pass);

    /* Optional: restores a constraint after each step. */
    void (*project)(const struct model *model, const struct kernels *kernels, float *parameters);

    /* Optional: a last touch after training. */
    bool (*finish)(struct model *model, const struct view *view, const struct kernels *kernels,
                   const struct ranks *ranks, drove_error *error);
};

/* Ends with NULL. */
extern const struct model_kind *const drove_model_kinds[];

/* NULL for an unknown name. */
const struct model_kind *drove_model_kind_named(const char *name);

/* Lays out a model for the schema, with all parameters zero. */
bool drove_model_create(struct model *model, const struct model_settings *settings,
                        const struct schema *schema, drove_error *error);
void drove_model_free(struct model *model);

/* The same for a caller's own model, with its starting weights. */
bool drove_model_create_custom(struct model *model, const struct custom_model *custom,
                               drove_error *error);

/* NULL for an unknown name. */
const struct tensor *drove_model_tensor(const struct model *model, const char *name);

static inline const struct tensor *feature_tensor(const struct model *model)
{
    return &model->tensors[model->tensor_count - 1];
}

/* For a kind's `shape`: appends a tensor to the flat vector. */
void drove_model_add_tensor(struct model *model, const char *name, enum tensor_role role,
                            size_t layer, size_t rows, size_t width);

/* For a kind's `start`: fills a tensor uniformly between -bound and bound. */
void drove_model_randomize(struct model *model, const struct tensor *tensor, uint64_t seed,
                           double bound);

#endif
