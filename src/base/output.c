#include "base/output.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MAX_LINKS 40
#define MAX_ATTEMPTS 10000
#define TEMPORARY_NAME_SIZE 48

/* Of the folder part, with its slash. */
static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash != NULL ? (size_t)(slash - path) + 1 : 0;
}

/* Links such as /dev/stdout end in /proc and stand for an open file, which must not be replaced. */
static bool names_a_descriptor(const char *link)
{
    char folder[PATH_MAX + 1];
    struct statfs system;

    snprintf(folder, sizeof folder, "%.*s.", (int)folder_length(link), link);
    return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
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

/* The name does not build on the target's, which may be as long as a name can be. */
static bool create_temporary(struct output *output, drove_error *error)
{
    const size_t folder = folder_length(output->target);
    char *name = drove_allocate(folder + TEMPORARY_NAME_SIZE, 1, error);

    if (name == NULL) {
        return false;
    }
    memcpy(name, output->target, folder);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        snprintf(name + folder, TEMPORARY_NAME_SIZE, ".drove-%d-%d.tmp", (int)getpid(), attempt);
        output->file = fopen(name, "wxe");
        if (output->file != NULL) {
            output->temporary = name;
            return true;
        }
        if (errno != EEXIST) {
            break;
        }
    }
    drove_fail_system(error, output->path, "write");
    free(name);
    return false;
}

/* As far as the system allows: only root may give a file away, and FAT has no permissions. */
static bool inherit_permissions(FILE *file, const struct stat *old)
{
    const bool owned = fchown(fileno(file), old->st_uid, old->st_gid) == 0 ||
                       fchown(fileno(file), (uid_t)-1, old->st_gid) == 0;

    return fchmod(fileno(file), old->st_mode & ACCESSPERMS) == 0 && owned;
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
        (output->target != NULL && !create_temporary(output, error))) {
        drove_output_abandon(output);
        return false;
    }
    if (output->temporary != NULL && S_ISREG(old.st_mode)) {
        inherit_permissions(output->file, &old);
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
