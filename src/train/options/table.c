/* A row gives: name, placeholder, help, default, group, the commands that take the option, those
 * that take a list of it, its setting, its values, and whether files record it. */
#include "train/options/table.h"

#include "base/sizes.h"
#include "train/modes/mode.h"
#include "train/options/choices.h"

#include <string.h>

#define AT(setting)                          \
    offsetof(struct drove_options, setting), \
        sizeof(__typeof__(((struct drove_options *)NULL)->setting))

#define FITTING (IN_TRAIN | IN_TUNE | IN_SCALE)
#define STEPPING (FITTING | OF_SGD)
#define LEARNING (FITTING | IN_INSPECT | IN_PACK) /* a schema from the data */
#define SCORING (IN_PREDICT | IN_EVAL)
#define READING (LEARNING | SCORING)

#define MOST_EPOCHS 1e9
#define MOST_ROWS ((double)MAX_ROWS)

static bool has_hidden_layers(const struct train_settings *settings)
{
    return settings->model.hidden.count > 0;
}

static bool uses_momentum(const struct train_settings *settings)
{
    return settings->steps.optimizer->uses_momentum;
}

static bool is_async(const struct train_settings *settings)
{
    return is_asynchronous(settings->parallel.mode);
}

static bool is_sync(const struct train_settings *settings)
{
    return !is_async(settings);
}

// clang-format off
#define UNRECORDED {.when = RECORD_NEVER}
#define RECORDED {.when = RECORD_ALWAYS}
#define RECORDED_IF_SET {.when = RECORD_UNLESS_DEFAULT}

#define TEXT {.kind = VALUE_TEXT}
#define COLUMNS {.kind = VALUE_TEXT, .accumulates = true}
#define SWITCH {.kind = VALUE_SWITCH}
#define NUMBER(...) {.kind = VALUE_NUMBER, .bounds = {__VA_ARGS__}}
#define NUMBER_OR_AUTO(...) {.kind = VALUE_NUMBER, .bounds = {__VA_ARGS__}, .word = "auto"}
#define COUNT(from, to) {.kind = VALUE_COUNT, .bounds = {.least = (from), .most = (to)}}
#define COUNT_OR(name, count, from, to) \
    {.kind = VALUE_COUNT, .bounds = {.least = (from), .most = (to)}, .word = (name), \
     .word_count = (count)}
#define CHOICE(source, store) {.kind = VALUE_CHOICE, .names = (source), .choose = (store)}
#define ENUMERATION(source) CHOICE(source, drove_choose_enumerator)

#define ANY .least = -NO_BOUND, .most = NO_BOUND
#define FROM_ZERO .least = 0, .most = NO_BOUND
#define POSITIVE FROM_ZERO, .open_below = true
#define BELOW_ONE .least = 0, .most = 1, .open_above = true

const struct option_spec drove_option_table[] = {
    {"format", "NAME", "libsvm, csv, ratings, idx, npy or packed; else by content", NULL,
     "Data", READING, 0, AT(read.format), TEXT, UNRECORDED},
    {"labels", "FILE", "the labels of IDX or NPY data", NULL,
     "Data", READING, 0, AT(read.labels_path), TEXT, UNRECORDED},
    {"label", "COLUMN", "the column to predict, by name or by number from 1",
     "label, target, class or y, else the last",
     "Data", READING, 0, AT(read.label), TEXT, UNRECORDED},
    {"drop", "A,B", "columns to leave out", NULL,
     "Data", LEARNING, 0, AT(read.drop), COLUMNS, UNRECORDED},
    {"categorical", "A,B", "columns whose values are categories", NULL,
     "Data", LEARNING, 0, AT(read.categorical), COLUMNS, UNRECORDED},
    {"text", "A,B", "columns of free text, to be read as words", NULL,
     "Data", LEARNING, 0, AT(read.text), COLUMNS, UNRECORDED},
    {"ngrams", "N", "also read runs of up to N words", "1",
     "Data", LEARNING, 0, AT(read.ngrams), COUNT(1, MAX_NGRAM), UNRECORDED},
    {"cross", "A:B,C:D|all", "add the pairs of these columns' categories", NULL,
     "Data", LEARNING, 0, AT(read.cross), COLUMNS, UNRECORDED},
    {"weight", "COLUMN", "the column that holds each row's weight", NULL,
     "Data", LEARNING, 0, AT(read.weight), TEXT, UNRECORDED},
    {"difficulty", "COLUMN", "orders a curriculum", "each row's loss",
     "Data", FITTING, 0, AT(read.difficulty), TEXT, UNRECORDED},
    {"case", "RULE", "the case of categories", "fold",
     "Data", LEARNING, 0, AT(read.letter_case), ENUMERATION(drove_case_names), UNRECORDED},
    {"encoding", "NAME", "of text, as in latin1", "UTF-8 or the model's",
     "Data", READING, 0, AT(read.encoding), TEXT, UNRECORDED},

    {"model", "NAME", "what to fit", "logistic for classes, else linear",
     "Model", LEARNING, IN_TUNE, AT(train.model.kind),
     CHOICE(drove_model_names, drove_choose_model), RECORDED},
    {"loss", "NAME", "what to minimise", "by model",
     "Model", LEARNING, 0, AT(train.model.loss), CHOICE(drove_loss_names, drove_choose_loss),
     RECORDED_IF_SET},
    {"quantile", "Q", "which one --loss quantile predicts", "0.5",
     "Model", LEARNING, 0, AT(train.model.quantile), NUMBER(BELOW_ONE, .open_below = true),
     RECORDED_IF_SET},
    {"implicit", NULL, "rank items from lines of \"user item\" or \"user item count\"", NULL,
     "Model", LEARNING, 0, AT(train.model.is_implicit), SWITCH, UNRECORDED},
    {"task", "TASK", "what labels mean", "auto",
     "Model", LEARNING, 0, AT(read.task), ENUMERATION(drove_task_names), UNRECORDED},
    {"rank", "K", "components for pca, factors for mf", "2, 16",
     "Model", FITTING, IN_TUNE, AT(train.model.rank), COUNT(1, MAX_LAYER_WIDTH), RECORDED_IF_SET},
    {"hidden", "N,N", "the widths of an MLP's hidden layers", "128",
     "Model", FITTING, IN_TUNE, AT(train.model.hidden), {.kind = VALUE_WIDTHS}, RECORDED_IF_SET},
    {"activation", "NAME", "an MLP's units", "relu",
     "Model", FITTING, IN_TUNE, AT(train.model.activation), ENUMERATION(drove_activation_names),
     {.when = RECORD_ALWAYS, .applies = has_hidden_layers}},
    {"batch-norm", NULL, "standardise an MLP's hidden units over each batch", NULL,
     "Model", STEPPING, 0, AT(train.model.batch_norm), SWITCH, RECORDED_IF_SET},
    {"dropout", "P", "in each step, zero this share of an MLP's hidden units", NULL,
     "Model", STEPPING, IN_TUNE, AT(train.model.dropout), NUMBER(BELOW_ONE), RECORDED_IF_SET},
    {"scale", "HOW", "scaling", "auto",
     "Model", FITTING | IN_INSPECT, IN_TUNE, AT(train.objective.scale),
     ENUMERATION(drove_scale_names), RECORDED},
    {"class-weight", "HOW", "weights for classes", "none",
     "Model", FITTING, IN_TUNE, AT(train.objective.balance_classes),
     CHOICE(drove_class_weight_names, drove_choose_truth), RECORDED_IF_SET},
    {"l2", "X", "the penalty (X/2) |w|^2", "auto",
     "Model", FITTING, IN_TUNE, AT(train.objective.l2), NUMBER_OR_AUTO(FROM_ZERO), RECORDED},
    {"l1", "X", "the penalty X |w|_1, which gives exact zeros", "0",
     "Model", FITTING, IN_TUNE, AT(train.objective.l1), NUMBER(FROM_ZERO), RECORDED_IF_SET},

    {"optimizer", "NAME", "the update", NULL,
     "Steps", STEPPING, IN_TUNE, AT(train.steps.optimizer),
     CHOICE(drove_optimizer_names, drove_choose_optimizer), RECORDED},
    {"lr", "X", "the initial learning rate", "auto",
     "Steps", STEPPING, IN_TUNE, AT(train.steps.rate), NUMBER_OR_AUTO(POSITIVE),
     {.when = RECORD_ALWAYS, .as_given = true}},
    {"momentum", "B", "the decay of the gradients' moving average", "0.9",
     "Steps", STEPPING, IN_TUNE, AT(train.steps.momentum), NUMBER(BELOW_ONE),
     {.when = RECORD_ALWAYS, .applies = uses_momentum}},
    {"schedule", "NAME", "how the rate falls", "by model",
     "Steps", STEPPING, IN_TUNE, AT(train.steps.schedule),
     CHOICE(drove_schedule_names, drove_choose_schedule), RECORDED},
    {"warmup", "EPOCHS", "raise the rate from zero over this time", NULL,
     "Steps", STEPPING, IN_TUNE, AT(train.steps.warmup), NUMBER(FROM_ZERO), RECORDED_IF_SET},
    {"weight-decay", "X", "in each step, shrink the weights by the rate times X", NULL,
     "Steps", STEPPING, IN_TUNE, AT(train.steps.weight_decay), NUMBER(FROM_ZERO), RECORDED_IF_SET},
    {"average", NULL, "return an average of the iterates", NULL,
     "Steps", STEPPING, 0, AT(train.steps.average), SWITCH, RECORDED_IF_SET},
    {"clip", "X", "limit the gradient's norm", NULL,
     "Steps", STEPPING, IN_TUNE, AT(train.steps.clip), NUMBER(FROM_ZERO), RECORDED_IF_SET},
    {"noise", "X", "add annealed Gaussian noise to the gradient", NULL,
     "Steps", STEPPING, IN_TUNE, AT(train.steps.noise), NUMBER(FROM_ZERO), RECORDED_IF_SET},
    {"precondition", NULL, "divide by the Hessian's diagonal (linear models)", NULL,
     "Steps", STEPPING, 0, AT(train.steps.precondition), SWITCH, RECORDED_IF_SET},
    {"precision", "NAME", "of MLP products", "float32",
     "Steps", FITTING, 0, AT(train.steps.precision),
     CHOICE(drove_precision_names, drove_choose_precision),
     {.when = RECORD_ALWAYS, .applies = lowers_precision}},
    {"batch", "N|all", "rows in a step; outside sync mode, of one worker", NULL,
     "Steps", STEPPING, IN_TUNE | IN_SCALE, AT(train.steps.batch),
     COUNT_OR("all", BATCH_ALL, 1, MOST_ROWS), RECORDED},
    {"base-batch", "N", "multiply the rate by batch / N", NULL,
     "Steps", STEPPING, IN_TUNE, AT(train.steps.base_batch), COUNT(1, MOST_ROWS), RECORDED_IF_SET},
    {"sampling", "HOW", "the order of rows", "shuffle",
     "Steps", STEPPING, IN_TUNE, AT(train.steps.sampling),
     CHOICE(drove_sampling_names, drove_choose_sampling), RECORDED},
    {"seed", "N", "for every random choice", "1",
     "Steps", FITTING | IN_INSPECT | IN_GENERATE, 0, AT(train.steps.seed), {.kind = VALUE_SEED},
     RECORDED},
    {"init", "MODEL", "start from its weights, and fit these rows alone", NULL,
     "Steps", IN_TRAIN | IN_SCALE | OF_SGD, 0, AT(paths.init), TEXT, RECORDED_IF_SET},
    {"update", "MODEL", "add these rows to what this model has learnt", NULL,
     "Steps", IN_TRAIN, 0, AT(paths.update), TEXT, RECORDED_IF_SET},

    {"tolerance", "X|off", "end with full-batch passes, within this share of the optimum",
     "0.001, or off with options for SGD",
     "Stopping", FITTING, 0, AT(train.stop.tolerance),
     {.kind = VALUE_NUMBER, .bounds = {BELOW_ONE, .open_below = true}, .word = "off"},
     RECORDED_IF_SET},
    {"epochs", "N", "passes over the data", "by data",
     "Stopping", STEPPING, IN_TUNE, AT(train.stop.epochs), COUNT(1, MOST_EPOCHS), RECORDED},
    {"max-seconds", "S", "stop after training this long", NULL,
     "Stopping", FITTING, 0, AT(train.stop.max_seconds), NUMBER(POSITIVE), UNRECORDED},
    {"target-loss", "X", "stop when the objective is this low", NULL,
     "Stopping", STEPPING, 0, AT(train.stop.target_loss), NUMBER(ANY), RECORDED_IF_SET},
    {"validate", "FILE", "score this data after each epoch", NULL,
     "Stopping", FITTING, 0, AT(paths.validate), TEXT, UNRECORDED},
    {"validate-labels", "FILE", "its labels, for IDX or NPY", NULL,
     "Stopping", FITTING, 0, AT(paths.validate_labels), TEXT, UNRECORDED},
    {"holdout", "SHARE", "validate on this share of the rows instead", NULL,
     "Stopping", FITTING, 0, AT(train.stop.holdout), NUMBER(BELOW_ONE), RECORDED_IF_SET},
    {"patience", "N", "stop after N epochs with no gain; keep the best", NULL,
     "Stopping", IN_TRAIN | IN_TUNE | OF_SGD, IN_TUNE, AT(train.stop.patience), COUNT(0, MOST_EPOCHS),
     RECORDED_IF_SET},

    {"threads", "N|auto", "workers", "auto",
     "Parallel", READING | IN_TOPOLOGY | IN_GENERATE, IN_SCALE, AT(train.parallel.threads),
     COUNT_OR("auto", 0, 1, MAX_WORKERS), UNRECORDED},
    {"mode", "MODE", "sharing", NULL,
     "Parallel", STEPPING, IN_TUNE | IN_SCALE, AT(train.parallel.mode),
     CHOICE(drove_mode_names, drove_choose_mode), RECORDED},
    {"reduce", "HOW", "sync mode's sum", "ordered",
     "Parallel", STEPPING, IN_SCALE, AT(train.parallel.reduction),
     ENUMERATION(drove_reduction_names), {.when = RECORD_ALWAYS, .applies = is_sync}},
    {"pin", "HOW", "auto (default), compact, scatter, none, or as in 0,2,8-11", NULL,
     "Parallel", FITTING | IN_TOPOLOGY, IN_SCALE, AT(train.parallel.pinning),
     {.kind = VALUE_PINNING}, UNRECORDED},
    {"hot", "N|auto", "features a Hogwild! worker keeps private", "auto",
     "Parallel", FITTING, IN_TUNE | IN_SCALE, AT(train.parallel.hot),
     COUNT_OR("auto", HOT_AUTO, 0, UINT32_MAX),
     {.when = RECORD_UNLESS_DEFAULT, .as_given = true, .applies = is_async}},
    {"period", "K", "steps between merges of the workers' copies", NULL,
     "Parallel", FITTING, IN_TUNE | IN_SCALE, AT(train.parallel.period), COUNT(1, MOST_ROWS),
     {.when = RECORD_UNLESS_DEFAULT, .applies = is_async}},
    {"elastic", "RHO", "in local mode, pull the copies together (EASGD)", NULL,
     "Parallel", FITTING, IN_TUNE | IN_SCALE, AT(train.parallel.elastic), NUMBER(FROM_ZERO),
     {.when = RECORD_UNLESS_DEFAULT, .applies = is_async}},
    {"fetch", "N", "Downpour's steps between fetches", "by data",
     "Parallel", FITTING, IN_TUNE | IN_SCALE, AT(train.parallel.fetch), COUNT(1, MOST_ROWS),
     {.when = RECORD_UNLESS_DEFAULT, .as_given = true, .applies = is_async}},
    {"push", "N", "and between pushes of gradients", "as --fetch",
     "Parallel", FITTING, IN_TUNE | IN_SCALE, AT(train.parallel.push), COUNT(1, MOST_ROWS),
     {.when = RECORD_UNLESS_DEFAULT, .as_given = true, .applies = is_async}},
    {"simulate", NULL, "interleave the workers on one thread", NULL,
     "Parallel", STEPPING, 0, AT(train.parallel.simulate), SWITCH, UNRECORDED},
    {"isa", "NAME", "kernels", "auto",
     "Parallel", FITTING | SCORING, 0, AT(train.parallel.kernels),
     {.kind = VALUE_ISA, .names = drove_isa_names}, UNRECORDED},

    {"checkpoint", "FILE", "save the run here as it goes, and on Ctrl-C", NULL,
     "Run", IN_TRAIN, 0, AT(paths.checkpoint), TEXT, UNRECORDED},
    {"resume", "FILE", "go on from a checkpoint", NULL,
     "Run", IN_TRAIN, 0, AT(paths.resume), TEXT, UNRECORDED},
    {"gradient-norm", NULL, "report the gradient's norm for each epoch, as --log does", NULL,
     "Run", 0, 0, AT(measures.gradient_norm), SWITCH, UNRECORDED},

    {0},
};
// clang-format on

_Static_assert(COUNT_OF(drove_option_table) <= MAX_OPTIONS, "raise MAX_OPTIONS");

const struct option_spec *drove_option_named(const char *name)
{
    for (const struct option_spec *option = drove_option_table; option->name != NULL; option++) {
        if (strcmp(option->name, name) == 0) {
            return option;
        }
    }
    return NULL;
}
