#include "train/record.h"

#include "data/row_reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void add_number(struct facts *facts, const char *name, double value)
{
    if (!isnan(value) && value != 0) {
        drove_facts_add(facts, name, "%.9g", value);
    }
}

static void add_switch(struct facts *facts, const char *name, bool is_on)
{
    if (is_on) {
        drove_facts_add(facts, name, "true");
    }
}

static void add_chosen(struct facts *facts, const char *name, double given)
{
    if (isnan(given)) {
        drove_facts_add(facts, name, "auto");
    } else {
        drove_facts_add(facts, name, "%.9g", given);
    }
}

static void record_model(const struct model_settings *model, struct facts *options)
{
    char widths[sizeof options->items[0].value] = "";

    drove_facts_add(options, "model", "%s", model->kind->name);
    add_number(options, "rank", (double)model->rank);
    for (size_t i = 0; i < model->hidden.count; i++) {
        const size_t used = strlen(widths);

        snprintf(widths + used, sizeof widths - used, "%s%zu", i > 0 ? "," : "",
                 model->hidden.widths[i]);
    }
    if (model->hidden.count > 0) {
        drove_facts_add(options, "hidden", "%s", widths);
        drove_facts_add(options, "activation", "%s", drove_activation_words[model->activation]);
    }
}

static void record_steps(const struct step_settings *steps, double given_rate,
                         struct facts *options)
{
    drove_facts_add(options, "optimizer", "%s", steps->optimizer->name);
    add_chosen(options, "lr", given_rate);
    if (steps->optimizer->uses_momentum) {
        drove_facts_add(options, "momentum", "%.9g", steps->momentum);
    }
    drove_facts_add(options, "schedule", "%s", steps->schedule->name);
    add_number(options, "warmup", steps->warmup);
    add_switch(options, "average", steps->average);
    add_number(options, "clip", steps->clip);
    add_number(options, "noise", steps->noise);
    add_switch(options, "precondition", steps->precondition);
    drove_facts_add(options, "batch", "%zu", steps->batch);
    add_number(options, "base-batch", (double)steps->base_batch);
    drove_facts_add(options, "sampling", "%s", drove_sampling_words[steps->sampling]);
    drove_facts_add(options, "seed", "%" PRIu64, steps->seed);
}

static void record_sharing(const struct parallel_settings *given, struct facts *options)
{
    drove_facts_add(options, "mode", "%s", given->mode->name);
    if (!given->mode->asynchronous) {
        drove_facts_add(options, "reduce", "%s", drove_reduction_words[given->reduction]);
        return;
    }
    if (given->hot != HOT_AUTO) {
        drove_facts_add(options, "hot", "%zu", given->hot);
    }
    add_number(options, "period", (double)given->period);
    add_number(options, "elastic", given->elastic);
}

void drove_record_options(const struct problem *problem, const struct job *job,
                          struct facts *options)
{
    const struct train_settings *settings = &problem->settings;

    options->count = 0;
    record_model(&settings->model, options);
    drove_facts_add(options, "scale", "%s", drove_scale_words[settings->objective.scale]);
    if (settings->objective.balance_classes) {
        drove_facts_add(options, "class-weight", "balanced");
    }
    drove_facts_add(options, "l2", "%.9g", settings->objective.l2);
    add_number(options, "l1", settings->objective.l1);

    record_steps(&settings->steps, job->settings.steps.rate, options);
    if (job->start != NULL) {
        drove_facts_add(options, "init", "a model");
    }

    drove_facts_add(options, "epochs", "%zu", settings->stop.epochs);
    if (!isnan(settings->stop.target_loss)) {
        drove_facts_add(options, "target-loss", "%.9g", settings->stop.target_loss);
    }
    add_number(options, "holdout", settings->stop.holdout);
    add_number(options, "patience", (double)settings->stop.patience);
    record_sharing(&job->settings.parallel, options);
}

static uint64_t hash_number(uint64_t hash, float number)
{
    uint32_t bits = 0;

    memcpy(&bits, &number, sizeof bits);
    return random_bits(hash, bits);
}

static uint64_t hash_row(const struct row_reader *reader, size_t row)
{
    const struct dataset *data = reader->view->data;
    const struct sparse_row entries = drove_read_row(reader, row);
    uint64_t hash = 0;

    for (size_t i = 0; i < entries.count; i++) {
        const uint32_t column = entries.columns[i];
        const uint64_t id = data->schema.ids != NULL ? data->schema.ids[column] : column;

        hash += hash_number(id, entries.values[i]);
    }
    hash = hash_number(hash, data->rows.targets != NULL ? data->rows.targets[row] : 0);
    return hash_number(hash, data->rows.weights != NULL ? data->rows.weights[row] : 1);
}

/* Ranks add the rows' hashes in two halves, so that their sum cannot overflow. */
static bool add_fingerprint(struct facts *data, const char *name, const struct view *view,
                            const struct ranks *ranks, drove_error *error)
{
    struct pool pool = {.error = error};
    struct view raw = *view;
    struct row_reader reader;
    uint64_t sum = 0;

    raw.scaling = NO_SCALING;

    const bool ready = ranks_agree(ranks, drove_row_reader_open(&reader, &raw, &pool), error);

    for (size_t position = 0; ready && position < raw.count; position++) {
        const size_t row = view_row(&raw, position);
        const size_t place = raw.data->dealt ? row * rank_count(ranks) + rank_index(ranks) : row;

        /* The same rows in another order make other batches. */
        sum += random_bits(hash_row(&reader, row), place);
    }
    if (ready) {
        int64_t halves[2] = {(int64_t)(sum >> 32), (int64_t)(sum & UINT32_MAX)};

        sum_over_ranks(ranks, halves, 2, SUM_INT64S);
        drove_facts_add(data, name, "%016" PRIx64,
                        ((uint64_t)halves[0] << 32) + (uint64_t)halves[1]);
    }
    drove_pool_free(&pool);
    return ready;
}

bool drove_record_data(const struct problem *problem, const struct ranks *ranks, struct facts *data,
                       drove_error *error)
{
    data->count = 0;
    drove_facts_add(data, "rows", "%zu", problem->profile.rows);
    if (problem->model.custom != NULL) {
        drove_facts_add(data, "parameters", "%zu", problem->model.size);
        return true;
    }

    drove_facts_add(data, "features", "%zu", problem->training.data->schema.features);
    drove_facts_add(data, "scale factor", "%.9g", problem->scaling.factor);
    return add_fingerprint(data, "fingerprint", &problem->training, ranks, error) &&
           (!problem->validates ||
            add_fingerprint(data, "validation fingerprint", &problem->validation, ranks, error));
}
