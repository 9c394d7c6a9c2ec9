/* The cost of serving one request through drove.h, as one JSON object: seconds to make a handle of
 * one sparse row, score it and destroy the handle.
 *
 *     serving MODEL
 *
 * Each request holds other features of the model, drawn evenly from all of them, so that few of its
 * weights are in the nearest cache. */
#include "base/clock.h"
#include "base/random.h"

#include <drove.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define NONZEROS 200
#define REQUESTS 2000
#define ROUNDS 15

struct request {
    uint32_t ids[NONZEROS];
    float values[NONZEROS];
};

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void draw_request(struct request *request, size_t number, const double *ids, size_t features)
{
    const struct permutation order = drove_permutation(number + 1, features);

    for (size_t i = 0; i < NONZEROS; i++) {
        request->ids[i] = (uint32_t)ids[drove_permute(&order, i)];
        request->values[i] = 1 / sqrtf(NONZEROS);
    }
    qsort(request->ids, NONZEROS, sizeof *request->ids, compare_ids);
}

static bool draw_requests(struct request *requests, const drove_model *model, drove_error *error)
{
    size_t shape[2];

    if (drove_model_copy_tensor(model, "ids", shape, NULL, 0, error) != DROVE_OK) {
        return false;
    }
    if (shape[0] < NONZEROS) {
        snprintf(error->message, sizeof error->message, "the model needs %d features", NONZEROS);
        return false;
    }

    double *ids = calloc(shape[0], sizeof *ids);
    const bool copied = ids != NULL && drove_model_copy_tensor(model, "ids", shape, ids, shape[0],
                                                               error) == DROVE_OK;

    for (size_t i = 0; copied && i < REQUESTS; i++) {
        draw_request(&requests[i], i, ids, shape[0]);
    }
    free(ids);
    return copied;
}

static bool serve(const struct request *request, const drove_model *model, drove_error *error)
{
    const size_t starts[] = {0, NONZEROS};
    drove_data *row = NULL;
    float class = 0;
    const bool served =
        drove_data_from_csr(&row, 1, starts, request->ids, request->values, NULL, NULL, error) ==
            DROVE_OK &&
        drove_model_predict(model, row, NULL, DROVE_CLASSES, &class, 1, error) == DROVE_OK;

    drove_data_destroy(row);
    return served;
}

int main(int argc, char **argv)
{
    static struct request requests[REQUESTS];
    drove_model *model = NULL;
    drove_error error = {.message = "usage: serving MODEL"};
    double best = INFINITY;
    bool done = argc == 2 && drove_model_load(&model, argv[1], &error) == DROVE_OK &&
                draw_requests(requests, model, &error);

    /* The best round, since interference only ever makes one slower. */
    for (size_t round = 0; done && round < ROUNDS; round++) {
        const double started = seconds_now();

        for (size_t i = 0; done && i < REQUESTS; i++) {
            done = serve(&requests[i], model, &error);
        }
        best = fmin(best, (seconds_now() - started) / REQUESTS);
    }

    if (done) {
        printf("{\"request\": %.3g}\n", best);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    drove_model_destroy(model);
    return !done;
}
