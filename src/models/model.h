/* A model is one flat vector of floats with named tensors in it, and a descriptor that says how to
 * score rows with them. */
#ifndef DROVE_MODELS_MODEL_H
#define DROVE_MODELS_MODEL_H

#include "models/losses/loss.h"

#define MAX_HIDDEN_LAYERS 63
#define MAX_LAYERS (MAX_HIDDEN_LAYERS + 1)
#define MAX_STACK (4 * MAX_LAYERS)
#define MAX_TENSORS (5 * MAX_LAYERS)
#define MAX_LAYER_WIDTH ((size_t)1 << 24)

struct layer_widths {
    size_t count;
    size_t widths[MAX_HIDDEN_LAYERS];
};

/* {0} leaves everything to the defaults. */
struct model_settings {
    const struct model_kind *kind;
    struct layer_widths hidden;
    unsigned activation; /* its place in drove_activations */
    size_t rank;
    const struct loss *loss; /* stays NULL where it is the kind's usual one */
    double quantile;
    bool is_implicit; /* chooses the kind, with or without "mf" */

    /* Of a network's hidden layers, in training. A finished model has neither. */
    bool batch_norm;
    double dropout;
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

    /* Of batch normalisation, each [1 x outputs] and not penalised. */
    TENSOR_GAIN,
    TENSOR_MEAN, /* this and the next are statistics: a step moves them towards its batch's */
    TENSOR_VARIANCE,
};

enum storage {
    STORAGE_DENSE, /* every step reads and writes all of it */

    /* One row a feature, of which a step on sparse rows touches few. It ends the flat vector, so
     * that the dense weights and the most frequent features form one run at the front. */
    STORAGE_EMBEDDING,
};

/* logistic, svm, linear    "bias", "weights"
 * mlp                      "bias.N", "weights.N", N from 0 at the input
 *     with batch norm      "gain.N", "mean.N", "variance.N", until it is finished
 * pca                      "mean", "components" [features x rank]
 * mf, implicit             "mean", "factors" [users and items x (rank + 1)], the bias last */
struct tensor {
    char name[16];
    enum tensor_role role;
    enum storage storage;
    size_t layer;
    size_t offset; /* into the parameters; a multiple of a cache line */
    size_t rows;
    size_t width;
    const struct layer_kind *owner; /* NULL, or the layer that accumulates its gradient */
};

static inline bool is_statistic(const struct tensor *tensor)
{
    return tensor->role == TENSOR_MEAN || tensor->role == TENSOR_VARIANCE;
}

/* An entry of a network's stack: an affine layer, or something applied to that layer's outputs. */
struct layer {
    const struct layer_kind *kind;
    size_t depth; /* the affine layer's number, from 0 at the input */
};

struct model {
    struct model_settings settings;    /* with nothing left to default */
    const struct custom_model *custom; /* NULL for a built-in model */
    const struct loss *loss;

    size_t layers;
    size_t widths[MAX_LAYERS + 1]; /* layer i maps widths[i] numbers to widths[i + 1] */
    size_t outputs;                /* scores a row: 1 for two classes, positive for the second */
    size_t terms_per_row;          /* outer products that a row adds to the gradient */

    struct layer stack[MAX_STACK]; /* of a network, from the input up */
    size_t stack_size;
    bool couples_rows; /* a row's gradient depends on the others, so a batch cannot go in parts */

    /* The last tensor has one row a feature. Gaps between tensors stay zero. */
    struct tensor tensors[MAX_TENSORS];
    size_t tensor_count;
    size_t size;
    float *parameters;
};

/* What a model reads. */
enum model_input {
    INPUT_FEATURES,
    INPUT_RATINGS, /* rows of user, item and rating */
};

struct block_step;
struct curvature_bound;
struct folding;
struct pass;
struct penalty;
struct pool;
struct profile;
struct rate_query;
struct recipe;
struct row_step;

/* What the starting weights may depend on. */
struct start_query {
    const struct view *view;
    const struct profile *profile;
    const struct ranks *ranks;
    uint64_t seed;
    size_t threads; /* that may share the work; 0 for all usable cores */
};

/* A kind of model. It needs `shape`, `recipe` and `choose_rate`, and either `forward` and
 * `backward` or `sum_gradient`. Every other hook may be NULL. */
struct model_kind {
    const char *name;
    enum task task; /* TASK_AUTO takes classes or values */
    enum model_input input;
    bool is_convex;             /* its objective has no minimum but the lowest */
    bool is_principal_subspace; /* its weights are the covariance's leading eigenvectors */

    /* Sets the loss, the widths and the tensors. */
    bool (*shape)(struct model *model, const struct schema *schema, drove_error *error);

    /* Adds to the training rows what the model draws for each, and counts that in the profile. */
    bool (*extend_rows)(struct view *view, struct profile *profile, struct pool *pool);

    /* The starting weights, which are otherwise zero. */
    bool (*start)(struct model *model, const struct start_query *query, drove_error *error);

    /* The defaults that suit this model on such data. */
    struct recipe (*recipe)(const struct model *model, const struct profile *profile);
    bool (*choose_rate)(const struct rate_query *query, double *rate, drove_error *error);

    /* What lets automatic rates allow for delay. Of the query it needs the model and the rows. */
    bool (*bound_curvature)(const struct rate_query *query, struct curvature_bound *bound,
                            drove_error *error);

    /* Averaging takes the noise out of the workers' steps, and dilutes what few of them have
     * learnt. This is the factor by which an automatic, adaptive rate can make up for that. */
    double (*averaging_gain)(double workers, const struct rate_query *query);

    /* Scores and losses; then, for training, the deltas. See pass.h. */
    void (*forward)(const struct pass *pass);
    void (*backward)(const struct pass *pass);

    /* Where `forward` has to make sparse rows dense, this does drove_score's work on them. */
    bool (*score_sparse)(const struct model *model, const struct view *view, struct range positions,
                         float *scores, float *losses, drove_error *error);

    /* In place of `forward` and `backward`: adds the rows' gradients to sums[size], and returns
     * their losses. */
    double (*sum_gradient)(const struct model *model, const float *weights, const uint32_t *rows,
                           size_t count, float *sums);

    /* The penalty on a tensor, for a model that charges it once for each row that uses a feature.
     * Otherwise each weight is charged once. */
    double (*penalize_by_use)(const struct tensor *tensor, const float *values,
                              const struct penalty *penalty, const struct profile *profile);

    /* Plain SGD without the general step's lists; see fused.h. */
    const struct row_step *row_step;
    const struct block_step *block_step;

    /* Restores a constraint after each step. */
    void (*project)(const struct model *model, const struct kernels *kernels, float *parameters);

    /* A last touch after SGD. */
    bool (*finish)(struct model *model, const struct view *view, const struct kernels *kernels,
                   const struct ranks *ranks, drove_error *error);

    /* How its weights are exported in the data's own units; see folded.h. */
    const struct folding *folding;
};

/* Ends with NULL. */
extern const struct model_kind *const drove_model_kinds[];

/* NULL for an unknown name. */
const struct model_kind *drove_model_kind_named(const char *name);

/* The kind that the settings ask for, or NULL if they leave it to the data. Fails if they conflict.
 */
bool drove_kind_asked(const struct model_settings *settings, const struct model_kind **kind,
                      drove_error *error);

/* The same for the loss. */
bool drove_loss_asked(const struct model_settings *settings, const struct loss **loss,
                      drove_error *error);

static inline bool gives_probabilities(const struct model *model)
{
    return model->loss != NULL && model->loss->gives_probabilities;
}

static inline struct comparison comparison_of(const struct model *model,
                                              const struct kernels *kernels)
{
    return (struct comparison){kernels, model->outputs, model->settings.quantile};
}

static inline bool reads_source(const struct model_kind *kind, const struct schema *schema)
{
    return (kind->input == INPUT_RATINGS) == (schema->source == SOURCE_RATINGS);
}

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

/* For a kind's `shape`: appends a tensor to the flat vector, and sets its offset. */
void drove_model_add_tensor(struct model *model, struct tensor tensor);

/* For a kind's `start`: fills a tensor uniformly between -bound and bound. */
bool drove_model_randomize(struct model *model, const struct tensor *tensor, double bound,
                           const struct start_query *query, drove_error *error);

#endif
