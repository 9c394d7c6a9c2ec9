/* The start and end of every public call, which must neither depend on the host's locale and
 * floating-point mode nor disturb them:
 *
 *     struct entry entry;
 *     const bool done = drove_enter(&entry) && work(..., &entry.error);
 *
 *     return drove_leave(&entry, done, error);
 */
#ifndef DROVE_API_ENTRY_H
#define DROVE_API_ENTRY_H

#include "base/error.h"

#include <fenv.h>
#include <locale.h>

struct entry {
    drove_error error;
    locale_t own_locale;
    locale_t host_locale;
    fenv_t host_mode;
};

bool drove_enter(struct entry *entry);

/* Also after drove_enter has failed. `error` may be NULL. */
drove_status drove_leave(struct entry *entry, bool done, drove_error *error);

/* False, with an error that names the call and the argument, if that is NULL. */
#define GIVEN(argument, entry) \
    ((argument) != NULL ||     \
     FAIL(&(entry)->error, DROVE_BAD_OPTION, "%s: %s is NULL", __func__, #argument))

/* The same for where a new handle goes, which is set to NULL until the handle is whole. */
#define CLEARED(handle, entry) (GIVEN(handle, entry) && (*(handle) = NULL, true))

#endif
