#include "base/output.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MAX_LINKS 40
#define MAX_ATTEMPTS 10000
#define TEMPORARY_NAME_SIZE 48
#define ACCESS_LIST "system.posix_acl_access"

/* Of the folder part, with its slash. */
static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash != NULL ? (size_t)(slash - path) + 1 : 0;
}

/* Ends in a dot, so that it is never empty. */
static const char *folder_of(const char *path, char folder[PATH_MAX + 1])
{
    snprintf(folder, PATH_MAX + 1, "%.*s.", (int)folder_length(path), path);
    return folder;
}

/* Links such as /dev/stdout end in /proc and stand for an open file, which must not be replaced. */
static bool names_a_descriptor(const char *link)
{
    char folder[PATH_MAX + 1];
    struct statfs system;

    return statfs(folder_of(link, folder), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Sets the target, unless it is an open file. Unlike realpath, this follows a link to a file that
 * does not exist yet. */
static bool follow_links(struct output *output, drove_error *error)
{
    char target[2 * PATH_MAX];
    char link[PATH_MAX];

    snprintf(target, sizeof target, "%s", output->path);
    for (int hops = 0; hops < MAX_LINKS; hops++) {
        const ssize_t length = readlink(target, link, sizeof link - 1);

        if (length <= 0) {
            output->target = drove_copy_text(target, strlen(target), error);
            return output->target != NULL;
        }
        if (names_a_descriptor(target)) {
            return true;
        }

        const size_t kept = link[0] == '/' ? 0 : folder_length(target);

        memcpy(target + kept, link, (size_t)length);
        target[kept + (size_t)length] = '\0';
    }
    errno = ELOOP;
    return FAIL_SYSTEM(error, output->path, "write");
}

/* Leaves the target NULL where the path is to be written through. `old` is zero for a new file. */
static bool find_target(struct output *output, struct stat *old, drove_error *error)
{
    if (stat(output->path, old) != 0) {
        if (errno != ENOENT || output->path[0] == '\0') {
            return FAIL_SYSTEM(error, output->path, "write");
        }
        *old = (struct stat){0};
        return follow_links(output, error);
    }
    if (S_ISDIR(old->st_mode)) {
        errno = EISDIR;
        return FAIL_SYSTEM(error, output->path, "write");
    }

    /* A rename would get past a file's write protection. */
    if (access(output->path, W_OK) != 0) {
        return FAIL_SYSTEM(error, output->path, "write");
    }
    return !S_ISREG(old->st_mode) || follow_links(output, error);
}

/* A file that may be written cannot always be renamed over. Says why not, or returns NULL. */
static const char *obstacle_to_replacing(const char *target)
{
    const uid_t user = geteuid();
    char name[PATH_MAX + 1];
    struct statx file;
    struct statx folder;

    if (statx(AT_FDCWD, target, 0, STATX_UID, &file) != 0 ||
        statx(AT_FDCWD, folder_of(target, name), 0, STATX_UID | STATX_MODE, &folder) != 0) {
        return NULL;
    }
    if (file.stx_attributes & STATX_ATTR_MOUNT_ROOT) {
        return "it is a mount point; mount its folder instead";
    }
    if ((file.stx_attributes | folder.stx_attributes) & STATX_ATTR_APPEND) {
        return "it or its folder is append-only";
    }
    if ((folder.stx_mode & S_ISVTX) && user != 0 && user != file.stx_uid &&
        user != folder.stx_uid) {
        return "it is another user's, in a sticky folder";
    }
    return NULL;
}

static bool is_replaceable(const struct output *output, drove_error *error)
{
    const char *obstacle = obstacle_to_replacing(output->target);

    return obstacle == NULL ||
           FAIL(error, DROVE_SYSTEM, "%s: cannot replace: %s", output->path, obstacle);
}

/* Takes over the descriptor, which may be that of a failed call. */
static FILE *stream_of(int descriptor, const char *mode)
{
    FILE *file = descriptor >= 0 ? fdopen(descriptor, mode) : NULL;

    if (descriptor >= 0 && file == NULL) {
        close(descriptor);
    }
    return file;
}

/* The name does not build on the target's, which may be as long as a name can be. */
static bool create_temporary(struct output *output, mode_t mode, drove_error *error)
{
    const size_t folder = folder_length(output->target);
    char *name = drove_allocate(folder + TEMPORARY_NAME_SIZE, 1, error);

    if (name == NULL) {
        return false;
    }
    memcpy(name, output->target, folder);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        snprintf(name + folder, TEMPORARY_NAME_SIZE, ".drove-%d-%d.tmp", (int)getpid(), attempt);

        const int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

        if (descriptor >= 0) {
            output->temporary = name;
            output->file = stream_of(descriptor, "w");
            return output->file != NULL || FAIL_SYSTEM(error, output->path, "write");
        }
        if (errno != EEXIST) {
            break;
        }
    }
    drove_fail_system(error, output->path, "write");
    free(name);
    return false;
}

/* Where the old file has no access control list, the new one loses any that its folder gave it. */
static bool inherit_access_list(int file, const char *old)
{
    const ssize_t size = getxattr(old, ACCESS_LIST, NULL, 0);

    if (size < 0) {
        return errno == ENOTSUP ||
               (errno == ENODATA && (fremovexattr(file, ACCESS_LIST) == 0 || errno == ENODATA));
    }

    void *list = malloc((size_t)size + 1);
    const bool copied = list != NULL && getxattr(old, ACCESS_LIST, list, (size_t)size) == size &&
                        fsetxattr(file, ACCESS_LIST, list, (size_t)size, 0) == 0;

    free(list);
    return copied;
}

/* As far as the system allows: only root may give a file away, and FAT has no permissions. Where
 * the group or the list cannot be kept, the group gets no more than everyone else had. */
static void inherit_permissions(const struct output *output, const struct stat *old)
{
    const int file = fileno(output->file);
    const bool same_group =
        fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
    const bool same_list = inherit_access_list(file, output->target);
    const mode_t others_as_group = (old->st_mode & S_IRWXO) << 3;
    const mode_t for_group = same_group && same_list ? S_IRWXG : others_as_group;

    fchmod(file, old->st_mode & (S_IRWXU | for_group | S_IRWXO));
}

/* A replacement is private until it has the old file's permissions. */
static bool open_beside_target(struct output *output, const struct stat *old, drove_error *error)
{
    if (!S_ISREG(old->st_mode)) {
        return create_temporary(output, DEFFILEMODE, error);
    }
    if (!is_replaceable(output, error) || !create_temporary(output, S_IRUSR | S_IWUSR, error)) {
        return false;
    }
    inherit_permissions(output, old);
    return true;
}

/* Everything but the opening of a pipe or a device, which its other end would notice. */
static bool prepare(struct output *output, const char *path, drove_error *error)
{
    struct stat old;

    *output = (struct output){.path = path};
    if (strcmp(path, "-") == 0) {
        *output = (struct output){.file = stdout, .path = "standard output"};
        return true;
    }
    if (!find_target(output, &old, error) ||
        (output->target != NULL && !open_beside_target(output, &old, error))) {
        drove_output_abandon(output);
        return false;
    }
    return true;
}

bool drove_output_open(struct output *output, const char *path, drove_error *error)
{
    if (!prepare(output, path, error)) {
        return false;
    }
    if (output->file == NULL) {
        output->file = fopen(path, "ae");
    }
    return output->file != NULL || FAIL_SYSTEM(error, path, "write");
}

static bool flush(FILE *file)
{
    const int cause_of_earlier_failure = errno != 0 ? errno : EIO;

    if (fflush(file) != 0) {
        return false;
    }
    errno = cause_of_earlier_failure;
    return !ferror(file);
}

/* Without the sync, a power cut could leave the new name on bytes that never reached the disk. */
static bool finish(struct output *output)
{
    FILE *file = output->file;

    if (!flush(file) ||
        (output->temporary != NULL && fsync(fileno(file)) != 0 && errno != EINVAL)) {
        return false;
    }
    output->file = NULL;
    if (file != stdout && fclose(file) != 0) {
        return false;
    }
    if (output->temporary != NULL && rename(output->temporary, output->target) != 0) {
        return false;
    }
    free(output->temporary);
    output->temporary = NULL;
    return true;
}

bool drove_output_commit(struct output *output, drove_error *error)
{
    const bool finished = finish(output) || FAIL_SYSTEM(error, output->path, "write");

    drove_output_abandon(output);
    return finished;
}

void drove_output_abandon(struct output *output)
{
    if (output->file != NULL && output->file != stdout) {
        fclose(output->file);
    }
    if (output->temporary != NULL) {
        unlink(output->temporary);
    }
    free(output->temporary);
    free(output->target);
    *output = (struct output){.path = output->path};
}

bool drove_output_probe(const char *path, drove_error *error)
{
    struct output output;
    const bool writable = prepare(&output, path, error);

    drove_output_abandon(&output);
    return writable;
}

const char *drove_temporary_folder(void)
{
    const char *folder = secure_getenv("TMPDIR");

    return folder != NULL && folder[0] != '\0' ? folder : P_tmpdir;
}

FILE *drove_output_scratch(const char *path)
{
    struct output output = {.path = path};
    struct stat old;
    drove_error unused;
    char folder[PATH_MAX + 1];
    char name[PATH_MAX + TEMPORARY_NAME_SIZE];
    const bool is_file =
        strcmp(path, "-") != 0 && find_target(&output, &old, &unused) && output.target != NULL;

    snprintf(name, sizeof name, "%s/.drove-XXXXXX",
             is_file ? folder_of(output.target, folder) : drove_temporary_folder());
    free(output.target);

    const int descriptor = mkostemp(name, O_CLOEXEC);

    if (descriptor >= 0) {
        unlink(name);
    }
    return stream_of(descriptor, "w+");
}
