/* What a server adds to a critical path: cache lines that cross between cores, and memory's limit.
 */
#ifndef DROVE_STUDY_SCALE_SERVER_H
#define DROVE_STUDY_SCALE_SERVER_H

#include "machine/critical_path.h"
#include "machine/topology.h"

struct server_costs {
    double traffic_seconds; /* for the bytes that the busiest worker fetches from others */
    double memory_seconds;  /* the least in which its sockets can stream the rows */
};

/* For a fit by so many workers, placed on the server. Refuses more workers than it has CPUs. */
bool drove_server_costs(const struct topology *server, const struct pinning *pinning,
                        size_t workers, const struct traffic *traffic, struct server_costs *costs,
                        drove_error *error);

#endif
