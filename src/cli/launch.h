/* Whether this process is one of several that a launcher started together. */
#ifndef DROVE_CLI_LAUNCH_H
#define DROVE_CLI_LAUNCH_H

#include "base/ranks.h"

/* NULL for a process on its own. */
const struct ranks *launch_ranks(void);

/* Whether this is the process that prints and writes files. */
bool launch_leads(void);

#endif
