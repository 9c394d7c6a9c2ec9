#include "recommend/top.h"

#include "base/memory.h"
#include "machine/tasks.h"

#include <math.h>

/* Scores are compared with a heap's worst so many at a time. */
#define STRETCH ((size_t)32)

struct job_lists {
    const struct top_search *search;
    struct top_list *lists;
    size_t count;
};

static bool is_worse(struct choice a, struct choice b)
{
    return a.score < b.score || (a.score == b.score && a.item > b.item);
}

/* ---- A heap with the worst choice at its root ---- */

static void push(struct choice *heap, size_t count, struct choice choice)
{
    size_t at = count;

    for (; at > 0 && is_worse(choice, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = choice;
}

static void replace_worst(struct choice *heap, size_t count, struct choice choice)
{
    size_t at = 0;

    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], choice)) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = choice;
}

static void sort_best_first(struct choice *heap, size_t count)
{
    while (count > 1) {
        const struct choice worst = heap[0];

        count--;
        replace_worst(heap, count, heap[count]);
        heap[count] = worst;
    }
}

/* ---- Searching ---- */

static bool any_exceeds(const float *scores, size_t count, float bound)
{
    int found = 0;

#pragma omp simd reduction(| : found)
    for (size_t i = 0; i < count; i++) {
        found |= scores[i] > bound;
    }
    return found != 0;
}

static float score_to_beat(const struct top_list *list, size_t top)
{
    return list->count < top ? -INFINITY : list->choices[0].score;
}

static void offer(struct top_list *list, size_t top, struct choice choice)
{
    if (!(choice.score > score_to_beat(list, top)) || has_item(list->excluded, choice.item)) {
        return;
    }
    if (list->count < top) {
        push(list->choices, list->count++, choice);
    } else {
        replace_worst(list->choices, top, choice);
    }
}

static void offer_panel(struct top_list *list, size_t top, struct range items, const float *scores)
{
    for (size_t first = 0; first < items.count; first += STRETCH) {
        const size_t end = smaller(first + STRETCH, items.count);

        if (!any_exceeds(scores + first, end - first, score_to_beat(list, top))) {
            continue;
        }
        for (size_t i = first; i < end; i++) {
            offer(list, top, (struct choice){(uint32_t)(items.first + i), scores[i]});
        }
    }
}

static void search_panels(const struct top_search *search, struct top_list *lists, size_t count,
                          const float *vectors, float *scores)
{
    const struct catalogue *catalogue = search->catalogue;

    for (size_t first = 0; first < catalogue->count; first += PANEL_ITEMS) {
        const struct range items = {first, smaller(PANEL_ITEMS, catalogue->count - first)};

        search->kernels->multiply(&(struct product){
            .rows = count,
            .columns = items.count,
            .depth = catalogue->depth,
            .left = vectors,
            .left_row_stride = catalogue->depth,
            .left_depth_stride = 1,
            .right = catalogue->panels + first * catalogue->depth,
            .right_stride = PANEL_ITEMS,
            .result = scores,
            .result_stride = PANEL_ITEMS,
        });
        for (size_t i = 0; i < count; i++) {
            offer_panel(&lists[i], search->top, items, scores + i * PANEL_ITEMS);
        }
    }
}

void drove_list_popular(const struct top_search *search, struct top_list *list)
{
    list->count = 0;
    for (uint32_t item = 0; item < search->catalogue->count && list->count < search->top; item++) {
        if (!has_item(list->excluded, item)) {
            list->choices[list->count++] = (struct choice){item, 1 / (float)(item + 1)};
        }
    }
}

static bool search_for_some(void *context, size_t task, drove_error *error)
{
    const struct job_lists *job = context;
    const struct catalogue *catalogue = job->search->catalogue;
    const size_t count = smaller(SUBJECTS_IN_TASK, job->count - task * SUBJECTS_IN_TASK);
    struct top_list *lists = job->lists + task * SUBJECTS_IN_TASK;
    struct pool pool = {.error = error};
    float *vectors = drove_pool_take_zeroed(&pool, count * catalogue->depth, sizeof *vectors);
    float *scores = drove_pool_take(&pool, count * PANEL_ITEMS, sizeof *scores);

    if (pool.failed) {
        drove_pool_free(&pool);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        lists[i].count = 0;
        if (lists[i].subject != UNSEEN_ENTITY) {
            drove_subject_vector(catalogue, lists[i].subject, vectors + i * catalogue->depth);
        }
    }
    search_panels(job->search, lists, count, vectors, scores);
    for (size_t i = 0; i < count; i++) {
        if (lists[i].subject != UNSEEN_ENTITY) {
            sort_best_first(lists[i].choices, lists[i].count);
        } else {
            drove_list_popular(job->search, &lists[i]);
        }
    }
    drove_pool_free(&pool);
    return true;
}

bool drove_find_top(const struct top_search *search, struct top_list *lists, size_t count,
                    drove_error *error)
{
    struct job_lists job = {search, lists, count};

    return drove_run_tasks(divide_up(count, SUBJECTS_IN_TASK), search->workers, search_for_some,
                           &job, error);
}
