/* A convex model's optimum moves little when its penalty does. So trials that differ in nothing
 * else form a path, from the strongest penalty to the weakest, and each starts from the last one's
 * model. Paths depend on the options alone, and never on the team. */
#ifndef DROVE_STUDY_TUNE_PATH_H
#define DROVE_STUDY_TUNE_PATH_H

#include "base/memory.h"
#include "study/tune/trials.h"

struct paths {
    struct trial **trials; /* path after path */
    size_t *starts;        /* [count + 1], into those */
    size_t count;
};

/* Whether a trial ends at an optimum that does not depend on where it starts. */
bool drove_takes_warm_start(const struct trial *trial, const struct schema *schema);

/* A trial that takes no warm start is a path of its own. No path is longer than `longest`. */
bool drove_find_paths(struct paths *paths, struct trial *trials, size_t count, size_t longest,
                      const struct schema *schema, struct pool *pool);

#endif
