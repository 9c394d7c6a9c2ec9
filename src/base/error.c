#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void drove_fail(drove_error *error, drove_status status, const char *format, ...)
{
    va_list arguments;

    error->status = status;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void drove_fail_at(drove_error *error, const char *path, size_t line, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    if (line == 0) {
        drove_fail(error, DROVE_BAD_INPUT, "%s: %s", path, cause);
    } else {
        drove_fail(error, DROVE_BAD_INPUT, "%s:%zu: %s", path, line, cause);
    }
}

void drove_fail_system(drove_error *error, const char *path, const char *action)
{
    const int number = errno;
    char text[128];

    drove_fail(error, number == ENOMEM ? DROVE_NO_MEMORY : DROVE_SYSTEM, "%s: cannot %s: %s", path,
               action, strerror_r(number, text, sizeof text));
}

void drove_warn(const struct warnings *warnings, const char *format, ...)
{
    char message[1024];
    va_list arguments;

    if (warnings->tell == NULL) {
        return;
    }
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    warnings->tell(warnings->context, message);
}
