#include "train/sampling/sampler.h"

struct sampler drove_sampler(const struct plan *plan, size_t epoch)
{
    const struct step_settings *steps = &plan->settings.steps;
    const struct ranks *ranks = plan->ranks;
    const struct view *view = plan->rows;
    const struct mapping *mapping = view->data->rows.mapping;
    const size_t total = plan->total_rows;
    struct sampler sampler = {
        .view = view,
        .sampling = steps->sampling,
        .key = random_bits(random_key(steps->seed, FOR_ORDER, epoch), rank_index(ranks)),
        .total = total,
        .stagger = (rank_count(ranks) - 1 - rank_index(ranks)) * total / rank_count(ranks),
    };

    /* One batch of all the rows is the same in any order. */
    if (!sampler.sampling->repeats_rows && steps->batch == total) {
        sampler.sampling = &drove_file_order;
    }

    /* All ranks take the blocks in one order, so that those on one host share a window. */
    if (is_paged(&view->data->rows)) {
        sampler.block_rows = divide_up(mapping->block_rows * view->count, view->data->rows.count);
        sampler.window_rows = sampler.block_rows * mapping->window_blocks;
        sampler.block_order = drove_permutation(random_key(steps->seed, FOR_ORDER, epoch),
                                                view->count / larger(sampler.block_rows, 1));
    }
    return sampler;
}

uint16_t *drove_take_order_table(const struct plan *plan, struct pool *pool)
{
    const struct permutation order = drove_permutation(0, plan->rows->count);

    return drove_pool_take(pool, table_size(&order), sizeof(uint16_t));
}

void drove_tabulate_order(struct sampler *sampler, uint16_t *table)
{
    if (sampler->sampling->order != NULL && sampler->window_rows == 0) {
        sampler->order = sampler->sampling->order(sampler->key, sampler->view->count);
        drove_tabulate(&sampler->order, table);
    }
}

static size_t own_position(const struct sampler *sampler, size_t position)
{
    const unsigned __int128 scaled = (unsigned __int128)position * sampler->view->count;

    return (size_t)((scaled + sampler->stagger) / sampler->total);
}

struct range drove_own_positions(const struct sampler *sampler, struct range positions)
{
    if (sampler->view->count == sampler->total) {
        return positions;
    }

    const size_t first = own_position(sampler, positions.first);

    return (struct range){first, own_position(sampler, positions.first + positions.count) - first};
}

/* The block of the view's positions that comes at this place. A short last block stays last. */
static size_t block_at(const struct sampler *sampler, size_t place)
{
    const bool moves = sampler->sampling->is_random && place < sampler->block_order.count;

    return moves ? drove_permute(&sampler->block_order, place) : place;
}

static struct range window_at(const struct sampler *sampler, size_t window)
{
    const size_t first = smaller(window * sampler->window_rows, sampler->view->count);

    return (struct range){first, smaller(sampler->window_rows, sampler->view->count - first)};
}

static void advise_window(const struct sampler *sampler, size_t window, bool wanted)
{
    const struct view *view = sampler->view;
    const struct range places = window_at(sampler, window);
    struct mapping *mapping = view->data->rows.mapping;

    for (size_t done = 0; done < places.count; done += sampler->block_rows) {
        const size_t place = (places.first + done) / sampler->block_rows;
        const size_t first = block_at(sampler, place) * sampler->block_rows;
        const size_t last = smaller(first + sampler->block_rows, view->count) - 1;

        for (size_t block = view_row(view, first) / mapping->block_rows;
             block <= view_row(view, last) / mapping->block_rows; block++) {
            mapping->advise(mapping, block, wanted);
        }
    }
}

/* Rows are drawn some time before they are used, so the last window is let go of only halfway
 * through this one. The next is then read ahead in its place. */
static void move_windows(const struct sampler *sampler, size_t window, size_t position)
{
    const struct range places = window_at(sampler, window);

    if (position == 0) {
        advise_window(sampler, 0, true);
    }
    if (position == places.first + places.count / 2) {
        if (window > 0) {
            advise_window(sampler, window - 1, false);
        }
        advise_window(sampler, window + 1, true);
    }
}

static uint32_t draw_in_window(const struct sampler *sampler, size_t position)
{
    const size_t window = position / sampler->window_rows;
    uint32_t place = 0;

    move_windows(sampler, window, position);
    sampler->sampling->draw(random_bits(sampler->key, window), window_at(sampler, window),
                            (struct range){position, 1}, &place);
    return (uint32_t)(block_at(sampler, place / sampler->block_rows) * sampler->block_rows +
                      place % sampler->block_rows);
}

void drove_sample(const struct sampler *sampler, struct range own, uint32_t *rows)
{
    const struct view *view = sampler->view;
    const uint32_t *pool = sampler->pool != NULL ? sampler->pool : view->subset;
    const size_t size = sampler->pool != NULL ? sampler->pool_size : view->count;
    const uint64_t *starts = view->data->rows.starts;
    const bool has_windows = sampler->window_rows > 0;

    if (sampler->order.shifts != NULL && sampler->pool == NULL) {
        drove_permute_many(&sampler->order, own.first, own.count, rows);
    } else if (!has_windows) {
        sampler->sampling->draw(sampler->key, (struct range){0, size}, own, rows);
    }
    for (size_t i = 0; i < own.count; i++) {
        const uint32_t place = has_windows ? draw_in_window(sampler, own.first + i) : rows[i];

        rows[i] = pool != NULL ? pool[place] : place;
        if (starts != NULL) {
            __builtin_prefetch(starts + rows[i]);
        }
    }
}
