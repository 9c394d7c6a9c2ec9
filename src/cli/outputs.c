/* Before long work: can each output be written, and would it destroy something that is needed? */
#include "base/output.h"
#include "base/sizes.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/launch.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A regular file, or the folder and name of one that is yet to be made. */
struct identity {
    bool known;
    struct stat status;
    const char *name;
};

static struct identity identify(const char *path, int standard_stream)
{
    const char *slash = strrchr(path, '/');
    struct identity identity = {.name = ""};
    char folder[PATH_MAX];

    if (strcmp(path, "-") == 0 ? fstat(standard_stream, &identity.status) == 0
                               : stat(path, &identity.status) == 0) {
        identity.known = S_ISREG(identity.status.st_mode);
        return identity;
    }
    identity.name = slash != NULL ? slash + 1 : path;
    snprintf(folder, sizeof folder, "%.*s.", (int)(identity.name - path), path);
    identity.known = stat(folder, &identity.status) == 0;
    return identity;
}

static bool is_same_file(const char *output, const char *other, int standard_stream)
{
    if (other == NULL) {
        return false;
    }

    const struct identity a = identify(output, STDOUT_FILENO);
    const struct identity b = identify(other, standard_stream);

    return a.known && b.known && a.status.st_dev == b.status.st_dev &&
           a.status.st_ino == b.status.st_ino && strcmp(a.name, b.name) == 0;
}

static bool spares_inputs(const struct arguments *arguments, const char *name, const char *path,
                          drove_error *error)
{
    static const struct {
        const char *name;
        const char *successor; /* the output that is meant to replace it */
    } inputs[] = {
        {"labels", ""}, {"validate", ""},   {"validate-labels", ""}, {"control", ""},
        {"seen", ""},   {"init", "output"}, {"update", "output"},    {"resume", "checkpoint"},
    };
    bool clashes = false;

    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        clashes |= is_same_file(path, arguments->operands[i], STDIN_FILENO);
    }
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        clashes |= strcmp(name, inputs[i].successor) != 0 &&
                   is_same_file(path, given_text(arguments, inputs[i].name), STDIN_FILENO);
    }
    return !clashes ||
           FAIL(error, DROVE_BAD_OPTION, "--%s %s would overwrite an input", name, path);
}

/* Opening a file's output also shows which temporary name the real one will take. A pipe is not
 * opened, since its other end would notice. */
static bool can_write(const char *path, drove_error *error)
{
    struct output output;

    if (!identify(path, STDOUT_FILENO).known) {
        return drove_output_probe(path, error);
    }
    if (!drove_output_open(&output, path, error)) {
        return false;
    }
    if (output.temporary != NULL) {
        remove_on_interrupt(output.temporary);
    }
    drove_output_abandon(&output);
    return true;
}

/* The log is written in place, so an old one need not be replaceable. */
static bool is_a_writable_log(const char *name, const char *path)
{
    struct stat status;

    return strcmp(name, "log") == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           access(path, W_OK) == 0;
}

static bool check_each(const struct arguments *arguments, const char *const *names,
                       drove_error *error)
{
    for (size_t i = 0; names[i] != NULL; i++) {
        const char *path = given_text(arguments, names[i]);

        if (path == NULL) {
            continue;
        }
        for (size_t j = 0; j < i; j++) {
            if (is_same_file(path, given_text(arguments, names[j]), STDOUT_FILENO)) {
                return FAIL(error, DROVE_BAD_OPTION, "--%s and --%s are the same file, %s",
                            names[j], names[i], path);
            }
        }
        if (!spares_inputs(arguments, names[i], path, error) ||
            !(is_a_writable_log(names[i], path) || can_write(path, error))) {
            return false;
        }
        if (identify(path, STDOUT_FILENO).known) {
            outlive_closed_pipes();
        }
    }
    return true;
}

bool check_outputs(const struct arguments *arguments, const char *const *names, drove_error *error)
{
    return drove_ranks_agree(arguments->options->ranks,
                             !launch_leads() || check_each(arguments, names, error), error);
}
