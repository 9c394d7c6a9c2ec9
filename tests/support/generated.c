#include "support/generated.h"

#include "base/random.h"
#include "support/support.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define HIDDEN_KEY 0x5EED
#define HIDDEN_RANK 2

struct block {
    struct block *earlier;
    max_align_t room[];
};

/* Keeps every block within reach, so that a leak that is reported is the library's. */
static _Atomic(struct block *) latest;

void *lasting(size_t count, size_t size)
{
    struct block *block = calloc(1, sizeof *block + count * size);

    if (block == NULL) {
        abort();
    }
    block->earlier = atomic_exchange(&latest, block);
    return block->room;
}

static void add_names(struct names *names, char prefix, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char name[32];
        drove_error error;
        const int length = snprintf(name, sizeof name, "%c%04zu", prefix, i);

        assert_succeeds(drove_names_add(names, name, (size_t)length, &error) != NO_NAME, error);
    }
}

static struct schema make_schema(const struct data_shape *shape)
{
    struct schema schema = {
        .source = SOURCE_GRID,
        .features = shape->features,
        .task = shape->classes > 0 ? TASK_CLASSIFY : TASK_REGRESS,
    };

    add_names(&schema.classes, 'c', shape->classes);
    if (shape->layout == LAYOUT_PAIRS) {
        schema.source = SOURCE_RATINGS;
        add_names(&schema.entities, USER_PREFIX, shape->features / 2);
        add_names(&schema.entities, ITEM_PREFIX, shape->features - shape->features / 2);
    } else if (shape->layout == LAYOUT_SPARSE) {
        schema.source = SOURCE_IDS;
        schema.ids = lasting(shape->features, sizeof *schema.ids);
        for (uint32_t j = 0; j < shape->features; j++) {
            schema.ids[j] = j;
        }
    }
    return schema;
}

static struct dataset *make_room(const struct data_shape *shape)
{
    const enum layout layout = shape->layout;
    const size_t entries = shape->rows * (layout == LAYOUT_PAIRS ? 2 : shape->features);
    const bool has_columns = layout == LAYOUT_SPARSE || layout == LAYOUT_PAIRS;
    const bool has_values = layout == LAYOUT_SPARSE || layout == LAYOUT_DENSE;
    struct dataset *data = lasting(1, sizeof *data);

    data->schema = make_schema(shape);
    data->rows = (struct rows){
        .layout = layout,
        .count = shape->rows,
        .starts = layout == LAYOUT_SPARSE ? lasting(shape->rows + 1, sizeof(uint64_t)) : NULL,
        .columns = has_columns ? lasting(entries, sizeof(uint32_t)) : NULL,
        .values = has_values ? lasting(entries, sizeof(float)) : NULL,
        .bytes = layout == LAYOUT_BYTES ? lasting(entries, 1) : NULL,
        .targets = lasting(shape->rows, sizeof(float)),
        .weights = shape->weighted ? lasting(shape->rows, sizeof(float)) : NULL,
    };
    return data;
}

/* Has variance 1, and is far cheaper than a normal draw. */
static double spread(uint64_t key, uint64_t position)
{
    return sqrt(12) * (random_uniform(key, position) - 0.5);
}

static double hidden_weight(size_t feature, size_t output)
{
    return spread(random_bits(HIDDEN_KEY, output), feature);
}

/* Stores one feature of a row, and returns its part in the hidden model's scores. */
static double draw_feature(struct rows *rows, size_t features, size_t row, size_t j, uint64_t key)
{
    const double value = spread(key, 2 * j);

    if (rows->layout == LAYOUT_DENSE) {
        rows->values[row * features + j] = (float)value;
    } else if (rows->layout == LAYOUT_BYTES) {
        rows->bytes[row * features + j] = (uint8_t)(128 + 73 * value);
    } else if (rows->layout == LAYOUT_SPARSE &&
               random_uniform(key, 2 * j + 1) < 2 / (double)(j + 4)) {
        rows->columns[rows->starts[row + 1]] = (uint32_t)j;
        rows->values[rows->starts[row + 1]++] = (float)value;
        return value / 2;
    } else {
        return 0;
    }
    return value / sqrt((double)features);
}

static float draw_row(struct rows *rows, const struct data_shape *shape, size_t row, uint64_t key)
{
    double scores[32] = {0};
    const size_t outputs = clamp(shape->classes, 1, COUNT_OF(scores));
    size_t best = 0;

    if (rows->layout == LAYOUT_SPARSE) {
        rows->starts[row + 1] = rows->starts[row];
    }
    for (size_t j = 0; j < shape->features; j++) {
        const double part = draw_feature(rows, shape->features, row, j, key);

        for (size_t k = 0; part != 0 && k < outputs; k++) {
            scores[k] += part * hidden_weight(j, k);
        }
    }

    scores[0] += 0.5;
    for (size_t k = 0; k < outputs; k++) {
        scores[k] += shape->noise * spread(~key, k);
        best = scores[k] > scores[best] ? k : best;
    }
    return shape->classes > 0 ? (float)best : (float)scores[0];
}

static float draw_rating(struct rows *rows, const struct data_shape *shape, size_t row,
                         uint64_t key)
{
    const size_t users = shape->features / 2;
    const size_t user = random_below(key, 0, users);
    const size_t item = users + random_below(key, 1, shape->features - users);
    double rating = 3 + (hidden_weight(user, HIDDEN_RANK) + hidden_weight(item, HIDDEN_RANK)) / 3;

    for (size_t k = 0; k < HIDDEN_RANK; k++) {
        rating += hidden_weight(user, k) * hidden_weight(item, k) / HIDDEN_RANK;
    }
    rows->columns[2 * row] = (uint32_t)user;
    rows->columns[2 * row + 1] = (uint32_t)item;
    return (float)(rating + shape->noise * spread(key, 2));
}

struct dataset *generate(struct data_shape shape)
{
    struct dataset *data = make_room(&shape);
    struct rows *rows = &data->rows;

    for (size_t row = 0; row < shape.rows; row++) {
        const uint64_t key = random_key(shape.seed, FOR_GENERATED_DATA, row);

        rows->targets[row] = shape.layout == LAYOUT_PAIRS ? draw_rating(rows, &shape, row, key)
                                                          : draw_row(rows, &shape, row, key);
        if (shape.weighted) {
            rows->weights[row] = (float)random_below(key, UINT32_MAX, 4);
        }
    }
    return data;
}

struct dataset *densified(const struct dataset *data)
{
    const size_t features = data->schema.features;
    struct dataset *dense = make_room(&(struct data_shape){
        .layout = LAYOUT_DENSE,
        .rows = data->rows.count,
        .features = features,
        .classes = data->schema.classes.count,
    });

    for (size_t i = 0; i < data->rows.count * features; i++) {
        dense->rows.values[i] = (float)feature_at(data, i / features, i % features);
    }
    dense->rows.targets = data->rows.targets;
    dense->rows.weights = data->rows.weights;
    return dense;
}

struct dataset *one_feature_a_row(size_t rows)
{
    struct dataset *data = make_room(&(struct data_shape){LAYOUT_SPARSE, rows, rows, .classes = 2});

    for (uint32_t row = 0; row < rows; row++) {
        data->rows.starts[row + 1] = row + 1;
        data->rows.columns[row] = row;
        data->rows.values[row] = 1;
        data->rows.targets[row] = 1;
    }
    return data;
}

void multiply_features(struct dataset *data, float factor)
{
    const struct rows *rows = &data->rows;
    const size_t entries =
        rows->starts != NULL ? rows->starts[rows->count] : rows->count * data->schema.features;

    for (size_t i = 0; i < entries; i++) {
        rows->values[i] *= factor;
    }
}

double feature_at(const struct dataset *data, size_t row, size_t feature)
{
    const struct rows *rows = &data->rows;

    if (rows->layout != LAYOUT_SPARSE) {
        const size_t place = row * data->schema.features + feature;

        return rows->layout == LAYOUT_BYTES ? rows->bytes[place] / 255.0 : rows->values[place];
    }
    for (size_t i = rows->starts[row]; i < rows->starts[row + 1]; i++) {
        if (rows->columns[i] == feature) {
            return rows->values[i];
        }
    }
    return 0;
}
