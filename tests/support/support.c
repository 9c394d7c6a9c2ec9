#include "support/support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TIMEOUT_SECONDS 300

static char source_root[PATH_MAX];

/* Tests of one program run one after another, each in a new folder below the program's. */
static void enter_new_folder(void)
{
    char folder[] = "test-XXXXXX";

    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(folder), 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

int run_suites(const char *name, TCase *(*const cases[])(void), size_t count)
{
    const char *source = getenv("DROVE_SOURCE");
    char scratch[] = "/tmp/drove-tests-XXXXXX";

    if (realpath(source != NULL ? source : ".", source_root) == NULL || mkdtemp(scratch) == NULL ||
        chdir(scratch) != 0) {
        perror(name);
        return EXIT_FAILURE;
    }

    /* LLVM's OpenMP sizes its first team by this, and leaks when a later one outgrows that. It
     * reads the variable on first use. GCC's has already read it. */
    setenv("OMP_NUM_THREADS", "64", 0);

    Suite *suite = suite_create(name);

    for (size_t i = 0; i < count; i++) {
        TCase *tests = cases[i]();

        tcase_set_timeout(tests, TIMEOUT_SECONDS);
        tcase_add_checked_fixture(tests, enter_new_folder, NULL);
        suite_add_tcase(suite, tests);
    }

    SRunner *runner = srunner_create(suite);

    srunner_run_all(runner, CK_ENV);

    const int failed = srunner_ntests_failed(runner);

    srunner_free(runner);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const char *source_path(const char *relative)
{
    static char path[2 * PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", source_root, relative);
    return path;
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");

    ck_assert_msg(file != NULL, "cannot write %s", path);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_bytes(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");

    ck_assert_msg(file != NULL, "cannot read %s", path);
    ck_assert_int_eq(fseek(file, 0, SEEK_END), 0);

    const size_t length = (size_t)ftell(file);
    char *bytes = calloc(length + 1, 1);

    rewind(file);
    ck_assert_uint_eq(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size != NULL) {
        *size = length;
    }
    return bytes;
}

static void hear(void *context, const char *message)
{
    struct heard *heard = context;
    const size_t used = strlen(heard->text);

    snprintf(heard->text + used, sizeof heard->text - used, "%s\n", message);
    heard->count++;
}

struct warnings listen_to_warnings(struct heard *heard)
{
    *heard = (struct heard){0};
    return (struct warnings){hear, heard};
}

void assert_contains(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" is not in \"%.2000s\"", part, text);
}

const struct kernels *set_at(int index)
{
    static const char *const names[] = {"scalar", "avx2", "avx512", "neon"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        drove_error error;
        const struct kernels *kernels = drove_kernels_choose(names[i], &error);

        if (kernels != NULL && index-- == 0) {
            return kernels;
        }
    }
    return NULL;
}

int set_count(void)
{
    int count = 0;

    while (set_at(count) != NULL) {
        count++;
    }
    return count;
}
