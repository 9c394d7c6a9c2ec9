#include "train/solve/algebra/vectors.h"

#include "train/solve/algebra/doubles.h"

#include <string.h>

struct space drove_space(size_t rows, size_t width)
{
    struct space space = {rows, width, rows * width, even_blocks(rows, (double)width * 16)};

    for (size_t i = 0; i <= space.blocks.count; i++) {
        space.blocks.starts[i] *= width;
    }
    return space;
}

struct two_vectors {
    enum isa isa;
    const double *a;
    const double *b;
};

static void dot_block(const void *context, struct range block, double *sum)
{
    const struct two_vectors *two = context;

    *sum = drove_doubles_dot(two->isa, block.count, two->a + block.first, two->b + block.first);
}

double drove_vector_dot(struct crew *crew, const struct space *space, const double *a,
                        const double *b)
{
    const struct two_vectors two = {crew->kernels->isa, a, b};
    double sum = 0;

    drove_crew_sum(crew, &space->blocks, dot_block, &two, 1, &sum);
    return sum;
}

void drove_vector_add(const struct crew *crew, const struct space *space, const double *start,
                      double factor, const double *terms, double *result)
{
    const struct range own = drove_crew_part(crew, &space->blocks);

    drove_doubles_add(crew->kernels->isa, own.count, start + own.first, factor, terms + own.first,
                      result + own.first);
}

struct update {
    struct two_vectors product;
    double *vector;
    double factor;
    const double *terms;
};

static void update_block(const void *context, struct range block, double *sum)
{
    const struct update *update = context;
    double *vector = update->vector + block.first;

    drove_doubles_add(update->product.isa, block.count, vector, update->factor,
                      update->terms + block.first, vector);
    dot_block(&update->product, block, sum);
}

double drove_vector_add_and_dot(struct crew *crew, const struct space *space, double *vector,
                                double factor, const double *terms, const double *other)
{
    const struct update update = {{crew->kernels->isa, other, vector}, vector, factor, terms};
    double sum = 0;

    drove_crew_sum(crew, &space->blocks, update_block, &update, 1, &sum);
    return sum;
}

void drove_vector_scale(const struct crew *crew, const struct space *space, double factor,
                        const double *terms, double *result)
{
    const struct range own = drove_crew_part(crew, &space->blocks);

#pragma omp simd
    for (size_t i = own.first; i < own.first + own.count; i++) {
        result[i] = factor * terms[i];
    }
}

void drove_vector_clear(const struct crew *crew, const struct space *space, double *vector)
{
    const struct range own = drove_crew_part(crew, &space->blocks);

    memset(vector + own.first, 0, own.count * sizeof *vector);
}
