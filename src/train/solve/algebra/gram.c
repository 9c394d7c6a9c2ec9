/* It is made a few columns at a time by the two products, which suit any layout, team and ranks.
 * With c the rows' weights and e[j] the vector that picks row j,
 *
 *     X'(e[j] - c) = x[j] - mean          and X times that has every x[i]'(x[j] - mean)
 *
 * Taking the mean off x[j] so early keeps a large offset from using up the digits. */
#include "train/solve/algebra/gram.h"

#include "train/solve/algebra/doubles.h"

#include <string.h>

#define WIDTH ((size_t)16)

double drove_gram_bytes(const struct view *view, const struct profile *profile)
{
    const double order = (double)profile->rows;
    const double of_vectors = (double)((view->data->schema.features + 1) * WIDTH);

    return (order * order + of_vectors) * sizeof(double) + drove_matrix_bytes(view, profile, WIDTH);
}

double drove_gram_cost(const struct matrix *matrix)
{
    return (double)divide_up(matrix->profile->rows, WIDTH) *
           drove_matrix_cost(matrix->view, matrix->profile, WIDTH);
}

void drove_gram_take(struct gram *gram, const struct matrix *matrix, const struct crew *crew,
                     struct pool *pool)
{
    const size_t order = matrix->profile->rows;

    *gram = (struct gram){
        .order = order,
        .products = drove_pool_take_zeroed(pool, order * order, sizeof(double)),
        .with_mean = drove_pool_take(pool, order, sizeof(double)),
        .row_weights = drove_pool_take(pool, order, sizeof(double)),
        .matrix = {.view = matrix->view, .profile = matrix->profile, .width = WIDTH},
        .crew = fresh_crew(crew),
        .rank_rows = drove_pool_take_zeroed(pool, rank_count(crew->ranks), sizeof(double)),
        .by_row = drove_pool_take(pool, matrix->view->count, WIDTH * sizeof(double)),
        .centred = drove_pool_take(pool, matrix->features + 1, WIDTH * sizeof(double)),
    };
    drove_matrix_take(&gram->matrix, &gram->crew, pool);
    drove_crew_take(&gram->crew, pool);
}

static void number_rows(struct gram *gram, const struct crew *crew)
{
    const size_t rank = rank_index(crew->ranks);

    if (crew_leads(crew)) {
        gram->rank_rows[rank] = (double)gram->matrix.view->count;
    }
    drove_crew_exchange(crew, gram->rank_rows, rank_count(crew->ranks));
    for (size_t i = 0; crew_leads(crew) && i < rank; i++) {
        gram->first += (size_t)gram->rank_rows[i];
    }
}

void drove_gram_gather(const struct gram *gram, const struct crew *crew, const double *own,
                       double *all)
{
    crew_wait(crew);
    if (crew_leads(crew)) {
        memset(all, 0, gram->order * sizeof *all);
        memcpy(all + gram->first, own, gram->matrix.view->count * sizeof *all);
    }
    drove_crew_exchange(crew, all, gram->order);
}

static void form_columns(const struct gram *gram, struct crew *crew, struct range columns)
{
    const struct range own = drove_crew_part(crew, &gram->matrix.rows);

    for (size_t i = own.first; i < range_end(own); i++) {
        const size_t row = gram->first + i;

        for (size_t k = 0; k < WIDTH; k++) {
            gram->by_row[i * WIDTH + k] = (row == columns.first + k) - gram->row_weights[row];
        }
    }
    drove_matrix_sum_columns(&gram->matrix, crew,
                             &(struct column_sums){.by_row = gram->by_row, .sums = gram->centred});
    drove_matrix_multiply(&gram->matrix, crew, gram->centred, gram->by_row);

    for (size_t k = 0; k < columns.count; k++) {
        double *products = gram->products + (columns.first + k) * gram->order + gram->first;

        for (size_t i = own.first; i < range_end(own); i++) {
            products[i] = gram->by_row[i * WIDTH + k];
        }
    }
}

/* Takes the mean off the other row of each product as well. */
static void centre(const struct gram *gram, const struct crew *crew)
{
    const struct range own = crew_share(crew, gram->order);

    for (size_t j = own.first; j < range_end(own); j++) {
        double *products = gram->products + j * gram->order;

        gram->with_mean[j] =
            drove_doubles_dot(crew->kernels->isa, gram->order, gram->row_weights, products);
        for (size_t i = 0; i < gram->order; i++) {
            products[i] -= gram->with_mean[j];
        }
    }
    crew_wait(crew);
}

void drove_gram_form(struct gram *gram, const struct member *member, const double *row_weights)
{
    struct crew crew = gram->crew;

    drove_crew_join(&crew, member);
    number_rows(gram, &crew);
    drove_gram_gather(gram, &crew, row_weights, gram->row_weights);
    for (size_t first = 0; first < gram->order; first += WIDTH) {
        form_columns(gram, &crew, (struct range){first, smaller(WIDTH, gram->order - first)});
    }
    drove_crew_exchange(&crew, gram->products, gram->order * gram->order);
    centre(gram, &crew);
}
