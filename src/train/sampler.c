#include "train/sampler.h"

struct sampler drove_sampler(const struct problem *problem, const struct ranks *ranks, size_t epoch)
{
    const struct step_settings *steps = &problem->settings.steps;
    const struct view *view = &problem->training;
    const struct mapping *mapping = view->data->rows.mapping;
    const size_t total = problem->profile.rows;
    struct sampler sampler = {
        .view = view,
        .sampling = steps->sampling,
        .key = random_bits(random_key(steps->seed, FOR_ORDER, epoch), rank_index(ranks)),
        .total = total,
        .stagger = (rank_count(ranks) - 1 - rank_index(ranks)) * total / rank_count(ranks),
    };

    if (sampler.sampling == SAMPLING_SHUFFLE && steps->batch == total) {
        sampler.sampling = SAMPLING_FILE;
    }
    if (mapping != NULL && mapping->window_blocks > 0) {
        sampler.block_rows = divide_up(mapping->block_rows * view->count, view->data->rows.count);
        sampler.window_rows = sampler.block_rows * mapping->window_blocks;
    }

    /* All ranks take the blocks in one order, so that those on one host share a window. */
    sampler.order = sampler.window_rows > 0
                        ? drove_permutation(random_key(steps->seed, FOR_ORDER, epoch),
                                            view->count / sampler.block_rows)
                        : drove_permutation(sampler.key, view->count);
    return sampler;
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
    const bool moves = sampler->sampling != SAMPLING_FILE && place < sampler->order.count;

    return moves ? drove_permute(&sampler->order, place) : place;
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

static size_t draw_in_window(const struct sampler *sampler, size_t position)
{
    const size_t window = position / sampler->window_rows;
    const struct range places = window_at(sampler, window);
    const uint64_t key = random_bits(sampler->key, window);
    const struct permutation order = drove_permutation(key, places.count);
    size_t place = position;

    move_windows(sampler, window, position);
    if (sampler->sampling == SAMPLING_SHUFFLE) {
        place = places.first + drove_permute(&order, position - places.first);
    } else if (sampler->sampling == SAMPLING_REPLACE) {
        place = places.first + random_below(key, position, places.count);
    }
    return block_at(sampler, place / sampler->block_rows) * sampler->block_rows +
           place % sampler->block_rows;
}

static size_t draw(const struct sampler *sampler, size_t position)
{
    if (sampler->window_rows > 0) {
        return draw_in_window(sampler, position);
    }
    return sampler->sampling == SAMPLING_REPLACE
               ? random_below(sampler->key, position, sampler->view->count)
               : position;
}

void drove_sample(const struct sampler *sampler, struct range own, uint32_t *rows)
{
    const uint64_t *starts = sampler->view->data->rows.starts;
    const bool is_shuffled = sampler->sampling == SAMPLING_SHUFFLE && sampler->window_rows == 0;

    if (is_shuffled) {
        drove_permute_many(&sampler->order, own.first, own.count, rows);
    }
    for (size_t i = 0; i < own.count; i++) {
        rows[i] = view_row(sampler->view, is_shuffled ? rows[i] : draw(sampler, own.first + i));
        if (starts != NULL) {
            __builtin_prefetch(starts + rows[i]);
        }
    }
}
