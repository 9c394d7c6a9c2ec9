#include "machine/tasks.h"

#include "base/sizes.h"
#include "machine/team.h"

#include <stdatomic.h>

struct queue {
    size_t count;
    task_function *run;
    void *context;
    atomic_size_t next;
    size_t first_failed; /* `count` while none has */
    drove_error *error;
};

static void work(const struct member *member, void *context)
{
    struct queue *queue = context;
    drove_error error;

    for (size_t task = queue->next++; task < queue->count; task = queue->next++) {
        drove_team_note_task(member);
        if (queue->run(queue->context, task, &error)) {
            continue;
        }
        queue->next = queue->count;
#pragma omp critical(drove_failed_task)
        if (task < queue->first_failed) {
            queue->first_failed = task;
            *queue->error = error;
        }
    }
}

bool drove_run_tasks(size_t count, size_t workers, task_function *run, void *context,
                     drove_error *error)
{
    struct queue queue = {
        .count = count, .run = run, .context = context, .first_failed = count, .error = error};
    const struct team_job job = {
        .workers = larger(smaller(count, workers), 1), .work = work, .context = &queue};

    return drove_team_run(&job, error) && queue.first_failed == count;
}
