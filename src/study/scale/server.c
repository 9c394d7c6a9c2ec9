#include "study/scale/server.h"

#include "base/memory.h"
#include "base/sizes.h"

/* A cache line's way between two cores: the medians that public tables give for two EPYC 9654. */
#define WITHIN_CACHE_SECONDS 27e-9
#define BETWEEN_CACHES_SECONDS 99e-9
#define BETWEEN_SOCKETS_SECONDS 192e-9

/* Assumed, as round figures for a current server. */
#define LINES_IN_FLIGHT 16
#define SOCKET_BYTES_PER_SECOND 300e9

static double latency(const struct place *a, const struct place *b)
{
    if (a->package != b->package) {
        return BETWEEN_SOCKETS_SECONDS;
    }
    return a->cache == b->cache ? WITHIN_CACHE_SECONDS : BETWEEN_CACHES_SECONDS;
}

/* Any other worker is taken to be as likely a source as the next. */
static double mean_latency(const struct place *places, size_t workers)
{
    double sum = 0;

    for (size_t a = 0; a < workers; a++) {
        for (size_t b = 0; b < a; b++) {
            sum += latency(&places[a], &places[b]);
        }
    }
    return sum / (double)larger(workers * (workers - 1) / 2, 1);
}

static size_t count_sockets(const struct place *places, size_t workers)
{
    size_t sockets = 0;

    for (size_t i = 0; i < workers; i++) {
        size_t first = 0;

        while (places[first].package != places[i].package) {
            first++;
        }
        sockets += first == i;
    }
    return sockets;
}

bool drove_server_costs(const struct topology *server, const struct pinning *pinning,
                        size_t workers, const struct traffic *traffic, struct server_costs *costs,
                        drove_error *error)
{
    if (workers > server->allowed_count) {
        return FAIL(error, DROVE_BAD_OPTION, "--threads %zu is more than the %zu CPUs of --machine",
                    workers, server->allowed_count);
    }

    struct place *places = drove_allocate(workers, sizeof *places, error);
    const bool placed =
        places != NULL && drove_place_workers(server->allowed, server->allowed_count, pinning,
                                              workers, places, error);

    if (placed) {
        const double lines = traffic->fetched_bytes / CACHE_LINE;

        costs->traffic_seconds = lines * mean_latency(places, workers) / LINES_IN_FLIGHT;
        costs->memory_seconds = traffic->streamed_bytes / SOCKET_BYTES_PER_SECOND /
                                (double)count_sockets(places, workers);
    }
    free(places);
    return placed;
}
