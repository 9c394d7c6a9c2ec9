/* Failures and warnings. The library never prints: a function that can fail returns false or
 * NULL and leaves the cause in a drove_error, and warnings go to the caller's function. */
#ifndef DROVE_BASE_ERROR_H
#define DROVE_BASE_ERROR_H

#include <drove.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void drove_fail(drove_error *error, drove_status status, const char *format, ...) PRINTF_LIKE(3);

/* Bad input, as "PATH:LINE: cause", or "PATH: cause" when line is 0. */
void drove_fail_at(drove_error *error, const char *path, size_t line, const char *format, ...)
    PRINTF_LIKE(4);

/* A refusal by the system, as "PATH: cannot ACTION: what errno says". */
void drove_fail_system(drove_error *error, const char *path, const char *action);

/* The same as expressions that are false, for `return FAIL(...)`. */
#define FAIL(...) (drove_fail(__VA_ARGS__), false)
#define FAIL_AT(...) (drove_fail_at(__VA_ARGS__), false)
#define FAIL_SYSTEM(...) (drove_fail_system(__VA_ARGS__), false)

struct warnings {
    void (*tell)(void *context, const char *message); /* NULL drops them */
    void *context;
};

void drove_warn(const struct warnings *warnings, const char *format, ...) PRINTF_LIKE(2);

#endif
