#include "base/output.h"
#include "support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define NOBODY 65534
#define ACCESS_LIST "system.posix_acl_access"

static bool save(const char *path, const char *text, drove_error *error)
{
    struct output output;

    if (!drove_output_open(&output, path, error)) {
        return false;
    }
    fputs(text, output.file);
    return drove_output_commit(&output, error);
}

static void assert_saves(const char *path, const char *text)
{
    drove_error error;

    assert_succeeds(save(path, text, &error), error);
}

static void assert_holds(const char *path, const char *expected)
{
    char *text = read_bytes(path, NULL);

    ck_assert_str_eq(text, expected);
    free(text);
}

static void assert_files_here(size_t count)
{
    glob_t found;

    ck_assert_int_eq(glob("*", GLOB_PERIOD, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc - 2, count);
    globfree(&found);
}

static mode_t mode_of(const char *path)
{
    struct stat status;

    ck_assert_int_eq(lstat(path, &status), 0);
    return status.st_mode;
}

START_TEST(the_old_file_stands_until_the_commit)
{
    struct output output;
    drove_error error;

    write_text("model", "old");
    assert_succeeds(drove_output_open(&output, "model", &error), error);
    fputs("new", output.file);
    fflush(output.file);
    assert_holds("model", "old");

    assert_succeeds(drove_output_commit(&output, &error), error);
    drove_output_abandon(&output);
    assert_holds("model", "new");
    assert_files_here(1);
}
END_TEST

START_TEST(abandoning_and_probing_leave_no_trace)
{
    struct output output;
    drove_error error;

    write_text("model", "old");
    assert_succeeds(drove_output_open(&output, "model", &error), error);
    fputs("new", output.file);

    assert_succeeds(drove_output_probe("model", &error), error);
    assert_succeeds(drove_output_probe("other", &error), error);
    drove_output_abandon(&output);
    assert_holds("model", "old");
    assert_files_here(1);
}
END_TEST

/* The first fails when it is flushed, the second long before. */
static const size_t lengths[] = {2000, 100000};

START_TEST(a_failed_write_keeps_the_old_file_and_names_the_cause)
{
    static char text[100001];
    struct rlimit original;
    drove_error error;

    memset(text, 'x', lengths[_i]);
    write_text("model", "old");
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &original), 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, original.rlim_max});

    const bool saved = save("model", text, &error);

    setrlimit(RLIMIT_FSIZE, &original);
    ck_assert(!saved);
    ck_assert_str_eq(error.message, "model: cannot write: File too large");
    assert_holds("model", "old");
    assert_files_here(1);
}
END_TEST

START_TEST(an_old_file_keeps_its_permissions_and_a_new_one_obeys_the_umask)
{
    umask(027);
    write_text("old", "");
    ck_assert_int_eq(chmod("old", 0604), 0);
    assert_saves("old", "text");
    assert_saves("new", "text");
    ck_assert_uint_eq(mode_of("old"), S_IFREG | 0604);
    ck_assert_uint_eq(mode_of("new"), S_IFREG | 0640);
}
END_TEST

START_TEST(a_write_protected_file_is_refused)
{
    const uid_t user = getuid();
    drove_error error;

    write_text("model", "old");
    ck_assert_int_eq(chmod("model", 0444), 0);
    ck_assert_int_eq(chmod(".", 0777), 0);
    if (user == 0) {
        ck_assert_int_eq(setresuid(NOBODY, 0, 0), 0);
    }
    ck_assert(!save("model", "new", &error));
    ck_assert_int_eq(setresuid(user, user, user), 0);
    assert_contains(error.message, "Permission denied");
    assert_holds("model", "old");
}
END_TEST

/* One more user may read and write, and the owning group may not. */
static const struct {
    struct posix_acl_xattr_header header;
    struct posix_acl_xattr_entry entries[5];
} shared_with_one = {
    {POSIX_ACL_XATTR_VERSION},
    {
        {ACL_USER_OBJ, ACL_READ | ACL_WRITE, ACL_UNDEFINED_ID},
        {ACL_USER, ACL_READ | ACL_WRITE, NOBODY},
        {ACL_GROUP_OBJ, 0, ACL_UNDEFINED_ID},
        {ACL_MASK, ACL_READ | ACL_WRITE, ACL_UNDEFINED_ID},
        {ACL_OTHER, 0, ACL_UNDEFINED_ID},
    },
};

START_TEST(an_old_file_keeps_its_access_list_and_gains_none_from_its_folder)
{
    const size_t size = sizeof shared_with_one;
    char list[2 * sizeof shared_with_one];

    write_text("shared", "");
    write_text("private", "");
    if (setxattr("shared", ACCESS_LIST, &shared_with_one, size, 0) != 0) {
        ck_assert_msg(errno == ENOTSUP || errno == EINVAL, "%s", strerror(errno));
        return;
    }
    assert_saves("shared", "text");
    ck_assert_int_eq(getxattr("shared", ACCESS_LIST, list, sizeof list), size);
    ck_assert_mem_eq(list, &shared_with_one, size);

    ck_assert_int_eq(setxattr(".", "system.posix_acl_default", &shared_with_one, size, 0), 0);
    assert_saves("private", "text");
    ck_assert_int_eq(getxattr("private", ACCESS_LIST, list, sizeof list), -1);
}
END_TEST

/* Needs root, as do the next two. */
START_TEST(another_users_file_in_a_sticky_folder_is_refused_by_the_probe)
{
    drove_error error;

    write_text("model", "old");
    ck_assert_int_eq(chmod("model", 0666), 0);
    ck_assert_int_eq(chmod(".", 01777), 0);
    assert_succeeds(drove_output_probe("model", &error), error);

    ck_assert_int_eq(seteuid(NOBODY), 0);
    assert_saves("own", "first");
    assert_saves("own", "second");
    ck_assert(!drove_output_probe("model", &error));
    ck_assert_int_eq(seteuid(0), 0);
    assert_contains(error.message, "sticky folder");
}
END_TEST

START_TEST(a_group_that_takes_the_old_ones_place_gains_no_access)
{
    write_text("model", "old");
    ck_assert_int_eq(chown("model", NOBODY, NOBODY - 1), 0);
    ck_assert_int_eq(chmod("model", 0664), 0);
    ck_assert_int_eq(chmod(".", 0777), 0);

    ck_assert_int_eq(seteuid(NOBODY), 0);
    assert_saves("model", "new");
    ck_assert_int_eq(seteuid(0), 0);
    ck_assert_uint_eq(mode_of("model"), S_IFREG | 0644);
}
END_TEST

/* The mount is this process's own. Most containers allow none. */
START_TEST(a_mounted_file_is_refused_by_the_probe)
{
    drove_error error;

    write_text("outside", "old");
    write_text("model", "");
    if (unshare(CLONE_NEWNS) != 0 || mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0) {
        return;
    }
    ck_assert_int_eq(mount("outside", "model", NULL, MS_BIND, NULL), 0);
    ck_assert(!drove_output_probe("model", &error));
    ck_assert_int_eq(umount("model"), 0);
    assert_contains(error.message, "mount point");
}
END_TEST

static void assert_scratch_lies_in(const char *path, const char *folder)
{
    FILE *scratch = drove_output_scratch(path);
    char link[32];
    char name[PATH_MAX] = "";

    ck_assert_ptr_nonnull(scratch);
    snprintf(link, sizeof link, "/proc/self/fd/%d", fileno(scratch));
    ck_assert_int_gt(readlink(link, name, sizeof name - 1), 0);
    assert_contains(name, folder);
    assert_contains(name, "(deleted)");
    fclose(scratch);
}

START_TEST(scratch_lies_beside_a_links_target_and_for_a_pipe_in_tmpdir)
{
    ck_assert_int_eq(mkdir("large", 0700), 0);
    ck_assert_int_eq(mkdir("chosen", 0700), 0);
    ck_assert_int_eq(symlink("large/packed", "link"), 0);
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    ck_assert_int_eq(setenv("TMPDIR", "chosen", 1), 0);

    assert_scratch_lies_in("link", "/large/");
    assert_scratch_lies_in("pipe", "/chosen/");
}
END_TEST

START_TEST(links_are_followed_even_to_a_file_that_does_not_exist_yet)
{
    ck_assert_int_eq(mkdir("runs", 0700), 0);
    ck_assert_int_eq(symlink("runs/latest", "model"), 0);
    ck_assert_int_eq(symlink("7", "runs/latest"), 0);

    assert_saves("model", "first");
    assert_saves("model", "second");
    assert_holds("runs/7", "second");
    ck_assert(S_ISLNK(mode_of("model")) && S_ISLNK(mode_of("runs/latest")));
}
END_TEST

START_TEST(the_longest_name_can_be_written)
{
    char name[NAME_MAX + 1] = "";

    assert_saves(memset(name, 'n', NAME_MAX), "text");
    assert_holds(name, "text");
}
END_TEST

START_TEST(a_pipe_is_written_through_and_a_closed_one_is_an_error)
{
    struct output output;
    char received[8] = "";
    drove_error error;

    signal(SIGPIPE, SIG_IGN);
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    assert_succeeds(drove_output_probe("pipe", &error), error);

    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);

    assert_saves("pipe", "text");
    ck_assert_int_eq(read(reader, received, sizeof received), 4);
    ck_assert_str_eq(received, "text");

    assert_succeeds(drove_output_open(&output, "pipe", &error), error);
    close(reader);
    fputs("text", output.file);
    ck_assert(!drove_output_commit(&output, &error));
    assert_contains(error.message, "Broken pipe");
    ck_assert(S_ISFIFO(mode_of("pipe")));
}
END_TEST

START_TEST(redirected_standard_output_is_added_to_and_stays_open)
{
    write_text("log", "before ");
    ck_assert_ptr_nonnull(freopen("log", "a", stdout));
    assert_saves("-", "one ");
    assert_saves("/proc/self/fd/1", "two ");
    assert_saves("-", "three");
    assert_holds("log", "before one two three");
}
END_TEST

static const struct {
    const char *path;
    const char *message;
} bad_paths[] = {
    {"missing/model", "missing/model: cannot write: No such file or directory"},
    {"missing/", "missing/: cannot write: No such file or directory"},
    {"", ": cannot write: No such file or directory"},
    {".", ".: cannot write: Is a directory"},
    {"file/model", "file/model: cannot write: Not a directory"},
    {"loop", "loop: cannot write: Too many levels of symbolic links"},
};

START_TEST(the_probe_finds_a_bad_path)
{
    drove_error error;

    write_text("file", "");
    ck_assert_int_eq(symlink("loop", "loop"), 0);
    ck_assert(!drove_output_probe(bad_paths[_i].path, &error));
    ck_assert_int_eq(error.status, DROVE_SYSTEM);
    ck_assert_str_eq(error.message, bad_paths[_i].message);
}
END_TEST

TCase *output_tests(void)
{
    TCase *tests = tcase_create("output");

    tcase_add_test(tests, the_old_file_stands_until_the_commit);
    tcase_add_test(tests, abandoning_and_probing_leave_no_trace);
    tcase_add_loop_test(tests, a_failed_write_keeps_the_old_file_and_names_the_cause, 0,
                        COUNT_OF(lengths));
    tcase_add_test(tests, an_old_file_keeps_its_permissions_and_a_new_one_obeys_the_umask);
    tcase_add_test(tests, a_write_protected_file_is_refused);
    tcase_add_test(tests, an_old_file_keeps_its_access_list_and_gains_none_from_its_folder);
    if (getuid() == 0) {
        tcase_add_test(tests, another_users_file_in_a_sticky_folder_is_refused_by_the_probe);
        tcase_add_test(tests, a_group_that_takes_the_old_ones_place_gains_no_access);
        tcase_add_test(tests, a_mounted_file_is_refused_by_the_probe);
    }
    tcase_add_test(tests, scratch_lies_beside_a_links_target_and_for_a_pipe_in_tmpdir);
    tcase_add_test(tests, links_are_followed_even_to_a_file_that_does_not_exist_yet);
    tcase_add_test(tests, the_longest_name_can_be_written);
    tcase_add_test(tests, a_pipe_is_written_through_and_a_closed_one_is_an_error);
    tcase_add_test(tests, redirected_standard_output_is_added_to_and_stays_open);
    tcase_add_loop_test(tests, the_probe_finds_a_bad_path, 0, COUNT_OF(bad_paths));
    return tests;
}
