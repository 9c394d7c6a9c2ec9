/* The bytes that a worker reads in a synchronous step and that other workers wrote, for each way to
 * reduce. They are counted from the shapes of its shares. The data's rows are written by nobody. */
#ifndef DROVE_TRAIN_REDUCE_TRAFFIC_H
#define DROVE_TRAIN_REDUCE_TRAFFIC_H

#include "train/reduce/reducer.h"

double drove_fetched_by_rows(const struct worker *worker);
double drove_fetched_by_tree(const struct worker *worker);
double drove_fetched_by_clause(const struct worker *worker);
double drove_fetched_by_columns(const struct worker *worker);

#endif
