#include "data/narrow_rows.h"
#include "support/training.h"

#include <math.h>

#define ROWS 45
#define UPCOMING 5
#define UNTOUCHED 77.0F

static const size_t widths[] = {1, 3, 4, 7, 15, 16, 17, 32, 50, 256};

static double expected_value(const struct view *view, size_t row, size_t j)
{
    const struct scaling *scaling = &view->scaling;
    const double stored = feature_at(view->data, row, j);

    if (scaling->scale == NULL) {
        return stored * scaling->factor;
    }
    return ((isnan(stored) ? scaling->fill[j] : stored) - scaling->shift[j]) * scaling->scale[j];
}

static void check_fetch(const struct view *view, const struct kernels *kernels, size_t count)
{
    const size_t width = view->data->schema.features;
    uint32_t *rows = lasting(count + UPCOMING, sizeof *rows);
    float *values = lasting(count * width + 1, sizeof *values);
    float *alone = lasting(width, sizeof *alone);

    for (size_t i = 0; i < count + UPCOMING; i++) {
        rows[i] = (uint32_t)(ROWS - 1 - 7 * i % ROWS);
    }
    values[count * width] = UNTOUCHED;
    drove_fetch_narrow_rows(view, kernels->isa, rows, count, UPCOMING, values);

    for (size_t i = 0; i < count; i++) {
        const size_t j = i % width;

        drove_view_dense(view, kernels, rows[i], alone);
        ck_assert_mem_eq(values + i * width, alone, width * sizeof *alone);
        assert_near(values[i * width + j], expected_value(view, rows[i], j), 1e-4);
    }
    assert_near(values[count * width], UNTOUCHED, 0);
}

static void check_each_set(const struct view *view)
{
    ck_assert(drove_has_narrow_rows(view));
    for (int set = 0; set < set_count(); set++) {
        for (size_t count = 0; count <= ROWS; count += 9) {
            check_fetch(view, set_at(set), count);
        }
    }
}

START_TEST(rows_fetched_together_are_scaled_as_each_would_be_alone)
{
    struct dataset *data =
        generate((struct data_shape){LAYOUT_DENSE, ROWS, .features = widths[_i]});
    struct view view = drove_view_of(data, NO_SCALING);
    struct scaling *standard = lasting(1, sizeof *standard);
    drove_error error;

    check_each_set(&view);
    view.scaling.factor = 0.3F;
    check_each_set(&view);

    for (size_t i = 0; i < ROWS * widths[_i]; i += 11) {
        data->rows.values[i] = NAN;
    }
    assert_succeeds(drove_scaling_fit(standard, SCALE_STANDARD, &view, 1, NULL, &error), error);
    view.scaling = *standard;
    check_each_set(&view);
}
END_TEST

TCase *narrow_rows_tests(void)
{
    TCase *tests = tcase_create("narrow rows");

    tcase_add_loop_test(tests, rows_fetched_together_are_scaled_as_each_would_be_alone, 0,
                        COUNT_OF(widths));
    return tests;
}
