#include "study/tune/grid.h"

#include <string.h>

double drove_grid_size(const struct grid *grid)
{
    double size = 1;

    for (size_t i = 0; i < grid->count; i++) {
        size *= (double)grid->axes[i].count;
    }
    return size;
}

size_t drove_grid_place(const struct grid *grid, size_t axis, size_t combination)
{
    for (size_t i = axis + 1; i < grid->count; i++) {
        combination /= grid->axes[i].count;
    }
    return combination % grid->axes[axis].count;
}

const struct axis *drove_grid_axis(const struct grid *grid, const char *name)
{
    for (size_t i = 0; i < grid->count; i++) {
        if (strcmp(grid->axes[i].name, name) == 0) {
            return &grid->axes[i];
        }
    }
    return NULL;
}

bool drove_grid_options(const struct grid *grid, size_t combination,
                        const struct drove_options *base, struct drove_options *options,
                        drove_error *error)
{
    if (!drove_options_copy(options, base, error)) {
        *options = drove_default_options();
        return false;
    }
    for (size_t i = 0; i < grid->count; i++) {
        const struct axis *axis = &grid->axes[i];

        if (!drove_options_assign(options, axis->name,
                                  axis->values[drove_grid_place(grid, i, combination)], error)) {
            return false;
        }
    }
    return true;
}
