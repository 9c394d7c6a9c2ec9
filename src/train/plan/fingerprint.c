#include "train/plan/fingerprint.h"

#include "data/row_reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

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
    if (data->rows.difficulties != NULL) {
        hash = hash_number(hash, data->rows.difficulties[row]);
    }
    hash = hash_number(hash, data->rows.targets != NULL ? data->rows.targets[row] : 0);
    return hash_number(hash, data->rows.weights != NULL ? data->rows.weights[row] : 1);
}

static uint64_t hash_model(const struct model *model)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < model->size; i++) {
        hash = hash_number(hash, model->parameters[i]);
    }
    return hash;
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
        const size_t place = raw.data->sharded ? row * rank_count(ranks) + rank_index(ranks) : row;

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
    if (problem->inheritance.old != NULL) {
        drove_facts_add(data, "updated model", "%016" PRIx64,
                        hash_model(&problem->inheritance.old->model));
    }
    return add_fingerprint(data, "fingerprint", &problem->training, ranks, error) &&
           (!problem->validates ||
            add_fingerprint(data, "validation fingerprint", &problem->validation, ranks, error));
}
