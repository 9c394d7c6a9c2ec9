#include "kernels/harness.h"

#define MOST_COLUMNS 208

static const size_t teams[] = {1, 2, 3, 7, 64};

static struct lists take_lists(struct operands *operands, size_t capacity)
{
    const size_t bytes = (capacity + LIST_SLACK) * sizeof(float);

    return (struct lists){take_bytes(operands, bytes), take_bytes(operands, bytes),
                          take_bytes(operands, bytes)};
}

static bool holds(struct range range, size_t column)
{
    return column >= range.first && column < range.first + range.count;
}

static size_t check_pick(const struct kernels *kernels, const struct sparse_row *row, size_t worker,
                         size_t workers)
{
    struct operands operands = {.key = 2 * worker};
    const struct lists lists = take_lists(&operands, row->count);
    const struct range own = share_of(UINT32_MAX, worker, workers);
    const size_t found = kernels->pick(row, own, &lists);
    size_t expected = 0;

    for (size_t i = 0; i < row->count; i++) {
        if (holds(own, row->columns[i])) {
            ck_assert(lists.columns[expected] == row->columns[i] &&
                      lists.values[expected] == row->values[i]);
            expected++;
        }
    }
    ck_assert_uint_eq(found, expected);
    release_operands(&operands);
    return found;
}

START_TEST(the_owners_pick_each_entry_once_and_in_order)
{
    for (size_t count = 0; count < 40; count++) {
        struct operands operands = {.key = count};
        uint32_t *columns = take_bytes(&operands, count * sizeof *columns);
        const struct sparse_row row = {count, columns, take_floats(&operands, count)};
        const size_t workers = teams[count % COUNT_OF(teams)];
        size_t found = 0;

        for (size_t i = 0; i < count; i++) {
            columns[i] = (uint32_t)draw_below(&operands, UINT32_MAX);
        }
        for (size_t worker = 0; worker < workers; worker++) {
            found += check_pick(set_at(_i), &row, worker, workers);
        }
        ck_assert_uint_eq(found, count);
        release_operands(&operands);
    }
}
END_TEST

static void check_split(const struct kernels *kernels, const struct sparse_row *row,
                        uint32_t boundary)
{
    struct operands operands = {.key = 2};
    const struct lists sides[2] = {take_lists(&operands, row->count),
                                   take_lists(&operands, row->count)};
    const size_t below = kernels->split(row, boundary, &sides[0], &sides[1]);
    size_t seen[2] = {0};

    for (size_t i = 0; i < row->count; i++) {
        const size_t side = row->columns[i] >= boundary;
        const size_t place = seen[side]++;

        ck_assert(sides[side].columns[place] == row->columns[i] &&
                  sides[side].values[place] == row->values[i]);
    }
    ck_assert_uint_eq(below, seen[0]);
    release_operands(&operands);
}

START_TEST(a_split_keeps_the_order_on_both_sides)
{
    for (size_t count = 0; count < 100; count++) {
        struct operands operands = {.key = count};
        uint32_t *columns = take_bytes(&operands, count * sizeof *columns);
        const struct sparse_row row = {count, columns, take_floats(&operands, count)};

        for (size_t i = 0; i < count; i++) {
            columns[i] = (uint32_t)draw_below(&operands, UINT32_MAX);
        }
        check_split(set_at(_i), &row, 0);
        check_split(set_at(_i), &row, count > 0 ? columns[count / 2] : 1);
        check_split(set_at(_i), &row, UINT32_MAX);
        release_operands(&operands);
    }
}
END_TEST

static void check_sweep(const struct kernels *kernels, size_t columns, size_t worker,
                        size_t workers)
{
    struct operands operands = {.key = 2 * columns};
    const struct range own = share_of(columns, worker, workers);
    const size_t floats = 2 * (columns + LIST_SLACK);
    const struct lists lists = take_lists(&operands, columns);
    float *before = take_floats(&operands, floats);

    /* A sum of zero with hits is still listed. */
    for (size_t column = 0; 2 * column < floats; column++) {
        const bool is_gap = holds((struct range){own.first + own.count, LIST_SLACK}, column);

        before[2 * column + 1] = is_gap ? 0 : (float)draw_below(&operands, 3);
        before[2 * column] = before[2 * column + 1] == 2 ? before[2 * column] : 0;
    }

    float *cells = take_copy(&operands, before, floats);
    const size_t found = kernels->sweep(cells, own, &lists);
    size_t expected = 0;

    for (uint32_t column = 0; column < columns; column++) {
        const float *cell = before + 2 * (size_t)column;
        const bool is_owned = holds(own, column);

        if (is_owned && cell[1] > 0) {
            ck_assert(lists.columns[expected] == column && lists.values[expected] == cell[0] &&
                      lists.hits[expected] == cell[1]);
            expected++;
        }
        assert_same_bits(cells + 2 * (size_t)column, is_owned ? (const float[2]){0} : cell, 2);
    }
    ck_assert_uint_eq(found, expected);
    ck_assert(lists.values[found] == 0 && lists.hits[found] == 0);
    release_operands(&operands);
}

START_TEST(a_sweep_lists_and_clears_only_the_owners_cells)
{
    for (size_t columns = 1; columns <= MOST_COLUMNS; columns += 23) {
        const size_t workers = teams[columns % COUNT_OF(teams)];

        for (size_t worker = 0; worker < smaller(workers, 7); worker++) {
            check_sweep(set_at(_i), columns, worker, workers);
        }
    }
}
END_TEST

TCase *picking_tests(void)
{
    TCase *tests = tcase_create("picking");

    add_for_each_set(tests, the_owners_pick_each_entry_once_and_in_order);
    add_for_each_set(tests, a_split_keeps_the_order_on_both_sides);
    add_for_each_set(tests, a_sweep_lists_and_clears_only_the_owners_cells);
    return tests;
}
