/* The bytes that a worker reads for each of its own steps and that other workers wrote, in each
 * asynchronous mode. They are counted from the data's profile, and take every shared cache line to
 * have been written last by any worker alike. */
#ifndef DROVE_TRAIN_MODES_TRAFFIC_H
#define DROVE_TRAIN_MODES_TRAFFIC_H

#include "train/step/worker.h"

double drove_fetched_in_race(const struct worker *worker);
double drove_fetched_in_rounds(const struct worker *worker);
double drove_fetched_from_server(const struct worker *worker);

#endif
