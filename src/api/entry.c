#include "api/entry.h"

#include "config.h"

const char *drove_version(void)
{
    return PACKAGE_VERSION;
}

bool drove_enter(struct entry *entry)
{
    entry->error.status = DROVE_OK;
    entry->error.message[0] = '\0';

    fegetenv(&entry->host_mode);
    fesetenv(FE_DFL_ENV);

    entry->own_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (entry->own_locale == (locale_t)0) {
        return FAIL_SYSTEM(&entry->error, "the C locale", "open");
    }
    entry->host_locale = uselocale(entry->own_locale);
    return true;
}

drove_status drove_leave(struct entry *entry, bool done, drove_error *error)
{
    const drove_status status = done ? DROVE_OK : entry->error.status;

    if (error != NULL) {
        drove_fail(error, status, "%s", done ? "" : entry->error.message);
    }
    if (entry->own_locale != (locale_t)0) {
        uselocale(entry->host_locale);
        freelocale(entry->own_locale);
    }
    fesetenv(&entry->host_mode);
    return status;
}
