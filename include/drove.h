/* drove: data-parallel training by stochastic gradient descent.
 *
 *     cc program.c $(pkg-config --static --cflags --libs drove)
 *
 * Failures.  A call that can fail returns a status and, unless `error` is NULL, fills it in. It
 *     then sets any handle that it would have made to NULL, leaks nothing, and leaves its other
 *     handles, and any file that it would have replaced, as they were; only a fit's report and
 *     checkpoint follow it as it goes. A NULL where none is allowed is DROVE_BAD_OPTION; a call
 *     that cannot fail answers it with 0, NaN or NULL.
 *
 * Ownership.  A call makes a handle through its first argument, and the caller ends it with the
 *     matching _destroy, which accepts NULL. Text and arrays are copied, except by
 *     drove_data_borrow, and no handle depends on another. A const pointer that a handle returns
 *     lives as long as the handle.
 *
 * Threads.  Any number of threads may pass one handle as const at once. Data and models never
 *     change, so they can always be shared. Calls work inside the caller's own OpenMP region.
 *
 * The host.  The library never prints, exits, handles signals or keeps global state. It computes,
 *     and calls back, in the "C" locale and a floating-point mode of its own, and leaves the
 *     caller's locale, floating-point mode, CPU binding and OpenMP settings as it found them.
 *     A callback must return: it may not throw or jump out. A team that the system would not allow
 *     is refused before OpenMP, which would end the process, tries to start it; library.md has the
 *     cases that this cannot catch. */
#ifndef DROVE_H
#define DROVE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef enum drove_status {
    DROVE_OK = 0,
    DROVE_BAD_OPTION = 1, /* an option, a combination of options or an argument is wrong */
    DROVE_BAD_INPUT = 2,  /* data, a model or a checkpoint is malformed or does not fit */
    DROVE_SYSTEM = 3,     /* the operating system refused: a read, a write, a thread */
    DROVE_NO_MEMORY = 4,  /* the job does not fit in memory */
    DROVE_DIVERGED = 5,   /* the loss blew up; the message suggests a rate */
    DROVE_INTERRUPTED = 6 /* a callback abandoned the work */
} drove_status;

typedef struct drove_error {
    drove_status status;
    char message[1020];
} drove_error;

typedef struct drove_options drove_options;
typedef struct drove_data drove_data;
typedef struct drove_trainer drove_trainer;
typedef struct drove_model drove_model;
typedef struct drove_report drove_report;

/* As in "1.0.0". */
const char *drove_version(void);

/* Options ------------------------------------------------------------------------------------
 * Wherever a call reads options, NULL stands for the defaults. These are the command line's,
 * except that "pin" is "none": the host owns its cores. */

drove_status drove_options_new(drove_options **options, drove_error *error);
void drove_options_destroy(drove_options *options);

/* Name and value are as in `drove train --help`, without the dashes: ("l2", "1e-4"). A switch
 * takes "true" or "false". */
drove_status drove_options_set(drove_options *options, const char *name, const char *value,
                               drove_error *error);

/* Warnings are dropped unless a function is set to hear them. A trainer copies both with the
 * options, so `context` must outlive it. */
void drove_options_on_warning(drove_options *options,
                              void (*hear)(void *context, const char *message), void *context);

/* Data ---------------------------------------------------------------------------------------
 * A model of arrays or LIBSVM rows takes any of those, and a model of a table takes tables: files,
 * or named columns. In arrays, every number must be finite, and `targets` and `weights` have one
 * entry a row or are NULL. */

/* values[rows x width], row after row. */
drove_status drove_data_from_dense(drove_data **data, size_t rows, size_t width,
                                   const float *values, const float *targets, const float *weights,
                                   drove_error *error);

/* Row i has the entries from starts[i] up to starts[i + 1]. An id is any number that names a
 * feature, once a row at most and in any order. */
drove_status drove_data_from_csr(drove_data **data, size_t rows, const size_t *starts,
                                 const uint32_t *ids, const float *values, const float *targets,
                                 const float *weights, drove_error *error);

/* Either of the two, without a copy of `values`: dense where `starts` is NULL, else sparse, with
 * `width` unused. `values` is only read, and must stay as it is until the handle is destroyed; the
 * other arrays are copied. So are sparse values, if a row has a zero or its ids do not ascend.
 *
 * `classes` is NULL, or labels in UTF-8 that end with NULL. Each target is then an index into them,
 * and a model has those classes in that order. */
drove_status drove_data_borrow(drove_data **data, size_t rows, size_t width, const size_t *starts,
                               const uint32_t *ids, const float *values, const float *targets,
                               const float *weights, const char *const *classes,
                               drove_error *error);

/* Reads a file of any format; "-" is standard input. For training, `model` is NULL. For scoring,
 * it is the model, whose columns and categories are then used, and labels may be absent. */
drove_status drove_data_read(drove_data **data, const char *path, const drove_model *model,
                             const drove_options *options, drove_error *error);

/* One of `numbers` and `texts` has an entry for each row, and the other is NULL. A missing entry is
 * NaN or NULL. Text is UTF-8. */
typedef struct drove_column {
    const char *name;
    const double *numbers;
    const char *const *texts;
} drove_column;

/* As drove_data_read, for a table in memory: the same options name the label and the categories,
 * and a cell means what it would in a file. Every row is data, and messages count them from 1. For
 * a model, the cost follows the cells and not the model. A factorisation takes its columns in
 * order: users, items, and any ratings or counts. */
drove_status drove_data_from_columns(drove_data **data, size_t rows, size_t count,
                                     const drove_column *columns, const drove_model *model,
                                     const drove_options *options, drove_error *error);

/* Reads a file for scoring in bounded memory. `take` gets the rows in order, in batches that live
 * until it returns. To end the reading, it fills in the error and returns its status. */
drove_status
drove_data_stream(const char *path, const drove_model *model, const drove_options *options,
                  drove_status (*take)(void *context, const drove_data *batch, drove_error *error),
                  void *context, drove_error *error);

/* A model of the caller's own, over rows that the caller keeps. The function adds the gradient of
 * each listed row's loss to sums[parameters], and returns the sum of those losses. Workers call it
 * at the same time, each with its own `sums`. */
typedef double drove_gradient_function(void *context, const float *weights, const uint32_t *rows,
                                       size_t count, float *sums);

/* Stands in for data in training and in the gradient check. `start` is the first weights, or NULL
 * for zeros. `context` must outlive the handle. */
drove_status drove_data_from_function(drove_data **data, size_t rows, size_t parameters,
                                      const float *start, drove_gradient_function *gradient,
                                      void *context, drove_error *error);

size_t drove_data_rows(const drove_data *data);
void drove_data_destroy(drove_data *data);

/* Reports ------------------------------------------------------------------------------------
 * Named results, under the keys of the command line's --json and --log. */

/* NaN for a name that is absent or holds text. */
double drove_report_number(const drove_report *report, const char *name);

/* NULL for a name that is absent or holds a number. */
const char *drove_report_text(const drove_report *report, const char *name);

/* The names in order, from 0; NULL after the last. */
const char *drove_report_name(const drove_report *report, size_t index);

void drove_report_destroy(drove_report *report);

/* Training ----------------------------------------------------------------------------------- */

drove_status drove_trainer_new(drove_trainer **trainer, const drove_options *options,
                               drove_error *error);
void drove_trainer_destroy(drove_trainer *trainer);

/* Each call trains afresh. `validation` may be NULL. */
drove_status drove_trainer_fit(drove_model **model, drove_trainer *trainer, const drove_data *data,
                               const drove_data *validation, drove_error *error);

/* The result of the last fit, until the next; NULL if that failed. During a fit, its progress:
 * "epoch" (from 1), "epoch_ended" (0 or 1), "fraction", "seconds", "rate", "momentum" and the
 * chosen settings, and at the end of an epoch "loss", "examples_per_second" and the like. */
const drove_report *drove_trainer_report(const drove_trainer *trainer);

typedef enum drove_verdict {
    DROVE_CONTINUE = 0,
    DROVE_STOP = 1,     /* the fit succeeds with the model as it is */
    DROVE_INTERRUPT = 2 /* any checkpoint is saved, and the fit fails with DROVE_INTERRUPTED */
} drove_verdict;

/* `watch` runs on the thread that called fit: once with an "epoch" of 0 when all input has been
 * read, then after each epoch and some twenty times a second within one. */
void drove_trainer_on_progress(drove_trainer *trainer,
                               drove_verdict (*watch)(void *context, drove_trainer *trainer),
                               void *context);

/* From the progress callback: changes "lr" or "momentum" for the rest of this fit. The schedule
 * still applies to the new rate. */
drove_status drove_trainer_steer(drove_trainer *trainer, const char *name, double value,
                                 drove_error *error);

/* Compares the gradient with finite differences on some of the rows, without training, and fails
 * with DROVE_BAD_INPUT if they disagree. `difference`, unless NULL, gets the largest relative
 * difference either way. */
drove_status drove_trainer_check_gradient(const drove_trainer *trainer, const drove_data *data,
                                          double *difference, drove_error *error);

/* Models ------------------------------------------------------------------------------------- */

/* "-" is standard input or output. */
drove_status drove_model_load(drove_model **model, const char *path, drove_error *error);
drove_status drove_model_save(const drove_model *model, const char *path, drove_error *error);
void drove_model_destroy(drove_model *model);

/* The file's bytes in memory. The caller releases `*bytes` with free(). */
drove_status drove_model_from_bytes(drove_model **model, const void *bytes, size_t size,
                                    drove_error *error);
drove_status drove_model_to_bytes(const drove_model *model, void **bytes, size_t *size,
                                  drove_error *error);

/* The weights of a model of the caller's own, which is all that it offers; NULL for any other.
 * `count` may be NULL. */
const float *drove_model_weights(const drove_model *model, size_t *count);

/* The label of a class, counting from 0; NULL after the last. */
const char *drove_model_label(const drove_model *model, size_t index);

/* Reports "model" and "task" as the options spell them, or a "task" of "none"; "input", which is
 * "sparse", "dense", "table" or "ratings"; the number of "features"; "tensors", the names that
 * drove_model_copy_tensor takes, separated by commas; and where the loss is not the model's usual
 * one, "loss_function" and its "quantile". */
drove_status drove_model_describe(drove_report **report, const drove_model *model,
                                  drove_error *error);

/* Sets shape[2] to a tensor's rows and columns and, unless `values` is NULL, fills that row after
 * row; it has room for `capacity` numbers. The tensors are the model file's, which act on scaled
 * rows, and these where the model has them:
 *     "coefficients"  [features x outputs]  the weights in the data's own units
 *     "intercepts"    [1 x outputs]         what is added to a row's products with them
 *     "ids"           [features x 1]        each feature's id, for sparse input */
drove_status drove_model_copy_tensor(const drove_model *model, const char *name, size_t shape[2],
                                     double *values, size_t capacity, drove_error *error);

/* Writes the name of a feature, counting from 0: "17", "age", "sex=female" or "user 42", cut off to
 * fit in `size` bytes. Returns the length that it wrote, which is 0 after the last feature. */
size_t drove_model_feature_name(const drove_model *model, size_t index, char *name, size_t size);

typedef enum drove_prediction {
    DROVE_VALUES = 0,        /* a target in the data's units, a numeric label, PCA's projections */
    DROVE_CLASSES = 1,       /* the index of the class, for drove_model_label */
    DROVE_PROBABILITIES = 2, /* one for each class */
    DROVE_SCORES = 3         /* one for each class, or for two just the second's: its margin */
} drove_prediction;

/* How many numbers of that kind a row gets; 0 if the model gives none. */
size_t drove_model_width(const drove_model *model, drove_prediction kind);

/* Fills predictions[rows x width], which has room for `capacity` numbers; a failure leaves them
 * unspecified. Large data is spread over "threads" workers, with the same result. */
drove_status drove_model_predict(const drove_model *model, const drove_data *data,
                                 const drove_options *options, drove_prediction kind,
                                 float *predictions, size_t capacity, drove_error *error);

/* Reports "rows", "loss" and, as they fit the model, "accuracy", "auc", "average_precision",
 * "precision", "recall", "f1", "calibration_error", "rmse", "r2", "mae" and "explained_variance".
 * Beside each, "baseline_loss" and so on is what the best constant guess would get. The second
 * form reads a file in bounded memory. */
drove_status drove_model_evaluate(drove_report **report, const drove_model *model,
                                  const drove_data *data, const drove_options *options,
                                  drove_error *error);
drove_status drove_model_evaluate_file(drove_report **report, const drove_model *model,
                                       const char *path, const drove_options *options,
                                       drove_error *error);

/* Recommending -------------------------------------------------------------------------------
 * For a factorisation. `seen` is NULL, or pairs of user and item that are never listed. Pairs that
 * were read without the model also keep the users and items that it does not know. */

/* Any status but DROVE_OK ends the work, which then fails with it. */
typedef drove_status drove_recommendation_function(void *context, const char *user,
                                                   const char *item, float score);

/* Gives `take` the `top` best items in turn, on the calling thread: those of `user`, or of every
 * user for NULL. An unknown user gets the most popular, with a warning. If `item` is given instead,
 * it takes the user's place, and its list has the items most like it. */
drove_status drove_model_recommend(const drove_model *model, const drove_data *seen,
                                   const drove_options *options, size_t top, const char *user,
                                   const char *item, drove_recommendation_function *take,
                                   void *context, drove_error *error);

/* How well the lists find the pairs of `data`. Reports "rows", "users", "top", "precision_at_n",
 * "recall_at_n" and "ndcg_at_n", and as "baseline_ndcg_at_n" and so on, those of the popular items.
 */
drove_status drove_model_evaluate_top(drove_report **report, const drove_model *model,
                                      const drove_data *data, const drove_data *seen,
                                      const drove_options *options, size_t top, drove_error *error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
