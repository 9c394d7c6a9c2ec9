/* What every test program shares. */
#ifndef DROVE_TESTS_SUPPORT_H
#define DROVE_TESTS_SUPPORT_H

#include "base/error.h"
#include "base/sizes.h"
#include "kernels/kernels.h"

#include <check.h>

/* Runs each test in a process of its own, inside a scratch folder that is removed afterwards.
 * Returns main's exit status. */
int run_suites(const char *name, TCase *(*const cases[])(void), size_t count);

/* The path of a file in the source tree, such as "tests/store/model-1.drove". */
const char *source_path(const char *relative);

/* The instruction sets that this CPU runs, from the scalar one to the widest. */
int set_count(void);
const struct kernels *set_at(int index);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* Terminated, for the caller to free. `size` may be NULL. */
char *read_bytes(const char *path, size_t *size);

/* Warnings, one a line. */
struct heard {
    char text[8192];
    size_t count;
};

struct warnings listen_to_warnings(struct heard *heard);

#define assert_succeeds(call, error) ck_assert_msg((call), "%s", (error).message)

void assert_contains(const char *text, const char *part);

#endif
