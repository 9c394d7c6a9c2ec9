/* The items with the highest scores, for many subjects at once. A worker multiplies a few subjects
 * by one panel of items at a time, and keeps each subject's best in a heap, so the matrix of all
 * scores is never held. Of two equal scores, the more popular item's wins. */
#ifndef DROVE_RECOMMEND_TOP_H
#define DROVE_RECOMMEND_TOP_H

#include "data/feedback/interactions.h"
#include "recommend/catalogue.h"

/* A worker's task. */
#define SUBJECTS_IN_TASK ((size_t)48)

struct choice {
    uint32_t item;
    float score;
};

struct top_list {
    uint32_t subject; /* an entity; UNSEEN_ENTITY gets the popular items */
    struct item_set excluded;

    struct choice *choices; /* the best first */
    size_t count;           /* less than was asked for only if no more items are left */
};

struct top_search {
    const struct catalogue *catalogue;
    size_t top; /* at least 1; each list has room for so many */
    const struct kernels *kernels;
    size_t workers;
};

bool drove_find_top(const struct top_search *search, struct top_list *lists, size_t count,
                    drove_error *error);

/* Whatever the subject. The nth most popular item scores 1 / n. */
void drove_list_popular(const struct top_search *search, struct top_list *list);

#endif
