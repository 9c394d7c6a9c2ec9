/* Independent tasks that can fail, shared out over a team. */
#ifndef DROVE_MACHINE_TASKS_H
#define DROVE_MACHINE_TASKS_H

#include "base/error.h"

typedef bool task_function(void *context, size_t task, drove_error *error);

/* Runs tasks 0 to count - 1 on at most `workers` workers, who claim them in order. None is started
 * after a failure, and the error is that of the first task to have one. */
bool drove_run_tasks(size_t count, size_t workers, task_function *run, void *context,
                     drove_error *error);

#endif
