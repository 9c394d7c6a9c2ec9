/* The lists of many users, made a bounded number at a time. */
#ifndef DROVE_RECOMMEND_ROUNDS_H
#define DROVE_RECOMMEND_ROUNDS_H

#include "recommend/history.h"
#include "recommend/recommend.h"
#include "recommend/top.h"

struct list_maker {
    struct catalogue catalogue;
    struct history seen;
    struct top_search search;
};

/* Free the maker also after a failure. It may not move. */
bool drove_list_maker_open(struct list_maker *maker, const struct recommender *recommender,
                           enum likeness likeness, drove_error *error);
void drove_list_maker_close(struct list_maker *maker);

/* `user` has its prefix. The list is the taker's to overwrite. */
typedef bool list_taker(void *context, const char *user, struct top_list *list, drove_error *error);

/* Calls `take`, in order and on the caller's thread, for each of the entities that is a user. */
bool drove_make_lists(const struct list_maker *maker, const struct names *entities,
                      list_taker *take, void *context, drove_error *error);

#endif
