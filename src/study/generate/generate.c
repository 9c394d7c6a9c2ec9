#include "study/generate/generate.h"

#include "machine/memory_limit.h"
#include "machine/team.h"

#include <math.h>

#define BLOCK_BYTES ((size_t)1 << 21)
#define ENTRY_BYTES 32 /* the most that an id, a number and their separators take */
#define VALUE_DECIMALS 6
#define RATING_DECIMALS 3

/* One worker's. */
struct block {
    struct planted_row row;
    char *text;
    size_t size;
};

struct generation {
    struct planted planted;
    struct range rows;
    size_t block_rows;
    struct block *blocks;
    FILE *file;
    bool write_failed;
};

/* printf would take most of the time. Writes digits / 10^decimals. */
static char *put_digits(char *at, uint64_t digits, size_t decimals)
{
    char reversed[24];
    size_t count = 0;

    do {
        reversed[count++] = (char)('0' + digits % 10);
        digits /= 10;
    } while (digits > 0 || count <= decimals);

    while (count > 0) {
        if (count == decimals) {
            *at++ = '.';
        }
        *at++ = reversed[--count];
    }
    return at;
}

static char *put_number(char *at, double number, size_t decimals)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    const uint64_t digits = (uint64_t)llrint(fabs(number) * powers[decimals]);

    if (number < 0 && digits > 0) {
        *at++ = '-';
    }
    return put_digits(at, digits, decimals);
}

/* Two classes are -1 and 1, and more count from 1. */
static char *put_label(char *at, size_t classes, double target)
{
    if (classes == 0) {
        return put_number(at, target, VALUE_DECIMALS);
    }
    return put_number(at, classes == 2 ? 2 * target - 1 : target + 1, 0);
}

static char *put_row(char *at, const struct planted_shape *shape, const struct planted_row *row)
{
    switch (shape->kind) {
    case PLANTED_SPARSE:
        at = put_label(at, shape->classes, row->target);
        for (size_t i = 0; i < row->count; i++) {
            *at++ = ' ';
            at = put_digits(at, row->ids[i], 0);
            *at++ = ':';
            at = put_number(at, row->values[i], VALUE_DECIMALS);
        }
        break;
    case PLANTED_DENSE:
        for (size_t i = 0; i < row->count; i++) {
            at = put_number(at, row->values[i], VALUE_DECIMALS);
            *at++ = ',';
        }
        at = put_label(at, shape->classes, row->target);
        break;
    case PLANTED_RATINGS:
        for (size_t i = 0; i < row->count; i++) {
            at = put_digits(at, row->ids[i], 0);
            *at++ = ' ';
        }
        at = put_number(at, row->target, RATING_DECIMALS);
        break;
    }
    *at++ = '\n';
    return at;
}

static void fill_block(const struct generation *generation, size_t first, struct block *block)
{
    const size_t end = smaller(first + generation->block_rows, generation->rows.count);
    struct planted_row row = block->row;
    char *at = block->text;

    for (size_t i = first; i < end; i++) {
        drove_planted_row(&generation->planted, generation->rows.first + i, &row);
        at = put_row(at, &generation->planted.shape, &row);
    }
    block->size = (size_t)(at - block->text);
}

/* In each round every worker fills a block, and the first writes them all in order. */
static void fill_and_write(const struct member *member, void *context)
{
    struct generation *generation = context;
    const size_t round_rows = member->count * generation->block_rows;

    for (size_t first = 0; first < generation->rows.count && !generation->write_failed;
         first += round_rows) {
        fill_block(generation, first + member->index * generation->block_rows,
                   &generation->blocks[member->index]);
        drove_team_wait(member);

        for (size_t i = 0; member->index == 0 && i < member->count; i++) {
            fwrite(generation->blocks[i].text, 1, generation->blocks[i].size, generation->file);
            generation->write_failed = ferror(generation->file) != 0;
        }
        drove_team_wait(member);
    }
}

static void write_header(const struct planted_shape *shape, FILE *file)
{
    if (shape->kind == PLANTED_DENSE) {
        for (size_t i = 1; i <= shape->features; i++) {
            fprintf(file, "x%zu,", i);
        }
        fputs("label\n", file);
    }
}

bool drove_generate(const struct planted_shape *shape, struct range rows, size_t threads,
                    FILE *file, drove_error *error)
{
    const size_t row_bytes = (drove_planted_width(shape) + 1) * ENTRY_BYTES;
    const size_t block_rows = divide_up(BLOCK_BYTES, row_bytes);
    const size_t workers = clamp(divide_up(rows.count, block_rows), 1, threads);
    struct generation generation = {.rows = rows, .block_rows = block_rows, .file = file};
    const struct team_job job = {
        .workers = workers, .work = fill_and_write, .context = &generation};
    struct pool pool = {.error = error};

    if (!drove_memory_require((double)workers * (double)((block_rows + 2) * row_bytes),
                              "generating rows this wide", error)) {
        return false;
    }
    generation.blocks = drove_pool_take(&pool, workers, sizeof *generation.blocks);
    for (size_t i = 0; i < workers && !pool.failed; i++) {
        generation.blocks[i].row = drove_planted_room(shape, &pool);
        generation.blocks[i].text = drove_pool_take(&pool, block_rows, row_bytes);
    }

    bool generated = !pool.failed;

    if (generated) {
        drove_plant(&generation.planted, shape, &generation.blocks[0].row);
        write_header(shape, file);
        generated = drove_team_run(&job, error);
    }
    drove_pool_free(&pool);
    return generated;
}
