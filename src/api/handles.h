/* What is inside the public handles, and the way from them to the trainer's own terms. */
#ifndef DROVE_API_HANDLES_H
#define DROVE_API_HANDLES_H

#include "api/options.h"
#include "data/id_map.h"
#include "train/update/update.h"

#include <stdatomic.h>
#include <string.h>

struct drove_data {
    struct dataset set;
    struct custom_model custom; /* in its place, if `gradient` is set */
    char *name;                 /* for messages: the path, or NULL for arrays */
    uint32_t file_digest;       /* among ranks: see likeness.h */
    double load_seconds;
    drove_model *model; /* NULL, or a share of the model whose schema the set borrows */
};

struct drove_model {
    struct predictor predictor;
    struct id_map index;      /* of its feature ids, if it has any */
    size_t custom_parameters; /* 0 unless it is a caller's own model */
    struct spelling_cache *spellings;
    atomic_size_t shares; /* besides the caller's; drove_model_destroy gives one up */
};

/* Keeps the model alive for a handle that depends on it. */
drove_model *drove_model_share(const drove_model *model);

/* For messages. */
const char *drove_data_name(const drove_data *data);

static inline const char *name_of_input(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

/* The last step in making a model, so that scoring a row costs the row and not the model. */
bool drove_model_index(drove_model *model, drove_error *error);

/* Fails for a caller's own model, which can be neither saved nor applied to rows. */
bool drove_require_built_in(const drove_model *model, drove_error *error);

/* These fill in the request's settings and schema from the options and the model, and read. */
bool drove_read_for_training(struct dataset *set, struct read_request request,
                             const struct drove_options *options, drove_error *error);
bool drove_read_for_model(struct dataset *set, struct read_request request,
                          const drove_model *model, const struct drove_options *options,
                          drove_error *error);

/* Loads the model that --update names, if it can be updated. Free it also after a failure. */
bool drove_load_for_update(struct predictor *old, const struct drove_options *options,
                           drove_error *error);

/* What drove_read_for_training does for --update. */
bool drove_read_for_update(struct dataset *set, struct read_request request,
                           const struct drove_options *options, drove_error *error);

/* As drove_data_stream. `kept` may be NULL. */
bool drove_stream_batches(const char *path, const drove_model *model, const drove_options *options,
                          struct kept_cells *kept,
                          drove_status (*take)(void *context, const drove_data *batch,
                                               drove_error *error),
                          void *context, drove_error *error);

/* Streams a file in a model's terms. With `labelled`, a file without labels is refused. */
bool drove_stream_for_model(const char *path, const drove_model *model,
                            const struct drove_options *options, bool labelled,
                            const struct batch_sink *sink, drove_error *error);

/* Data in the terms that a model or a task needs: the set itself where it fits already. */
struct adapted {
    const struct dataset *set;
    struct dataset conformed; /* owns its rows, and borrows its schema */
    struct dataset retargeted;
};

/* `index` is NULL, or the schema's map of ids. */
bool drove_adapt_to_schema(struct adapted *adapted, const drove_data *data,
                           const struct schema *schema, const struct id_map *index,
                           const struct warnings *warnings, drove_error *error);

/* TASK_AUTO takes the data as it is. */
bool drove_adapt_to_task(struct adapted *adapted, const drove_data *data, enum task task,
                         drove_error *error);

/* Harmless on {0}. */
void drove_adapted_free(struct adapted *adapted);

/* Fails if the schema has a task, and the rows no targets. */
bool drove_require_labels(const struct dataset *set, const char *name, drove_error *error);

/* A job, and what had to be read or adapted for it: --init, --validate, rows for another task.
 * The job points into the inputs, the options and the data, so none may move or end before it. */
struct inputs {
    struct job job;
    struct predictor start;
    struct model_update update;
    struct dataset validation_file;
    struct adapted training;
    struct adapted validation;
};

/* `validation` may be NULL. Free the inputs also after a failure. */
bool drove_inputs_prepare(struct inputs *inputs, const struct drove_options *options,
                          const drove_data *data, const drove_data *validation, drove_error *error);
void drove_inputs_free(struct inputs *inputs);

/* drove_trainer_check_gradient is defined in src/study, which finds the options here. */
const struct drove_options *drove_trainer_options(const drove_trainer *trainer);

#endif
