/* What the users of some data have had, by a catalogue's numbers. The data's users and items need
 * not be the model's. {0} is a history of nothing. */
#ifndef DROVE_RECOMMEND_HISTORY_H
#define DROVE_RECOMMEND_HISTORY_H

#include "data/feedback/interactions.h"
#include "recommend/catalogue.h"

struct history {
    const struct names *entities; /* the data's */
    struct interactions
        interactions; /* items that the catalogue lacks are numbered after its own */
    struct pool pool;
};

/* `data` may be NULL, and must outlive the history. Free that also after a failure. */
bool drove_history_make(struct history *history, const struct dataset *data,
                        const struct catalogue *catalogue, drove_error *error);
void drove_history_free(struct history *history);

/* `user` has its prefix. */
struct item_set drove_history_of(const struct history *history, const char *user);

#endif
