#include "cli/output/plot.h"

#include "base/output.h"
#include "base/sizes.h"
#include "cli/output/plot_script.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct terminal terminals[] = {
    {".png", "pngcairo font 'sans,10' fontscale 1.6 linewidth 1.6 pointscale 1.6", 160},
    {".svg", "svg font 'sans-serif,12' background 'white'", 90},
    {".pdf", "pdfcairo font 'sans,14'", 1},
};

static const struct terminal *terminal_for(const char *path, drove_error *error)
{
    const char *suffix = strrchr(path, '.');

    for (size_t i = 0; suffix != NULL && i < COUNT_OF(terminals); i++) {
        if (strcasecmp(suffix, terminals[i].suffix) == 0) {
            return &terminals[i];
        }
    }
    drove_fail(error, DROVE_BAD_OPTION, "--plot %s: the name must end in .png, .svg or .pdf", path);
    return NULL;
}

/* gnuplot's last line names the fault. */
static bool fail_with_complaint(FILE *complaints, drove_error *error)
{
    char line[400];
    char last[sizeof line] = "it gave no reason";

    rewind(complaints);
    while (fgets(line, sizeof line, complaints) != NULL) {
        line[strcspn(line, "\n")] = '\0';
        if (line[strspn(line, " ")] != '\0') {
            memcpy(last, line, sizeof last);
        }
    }
    return FAIL(error, DROVE_SYSTEM, "--plot: gnuplot failed: %s", last + strspn(last, " "));
}

/* So that a plot needs no room on any disk but its own. */
static FILE *file_in_memory(void)
{
    const int descriptor = memfd_create("plot", MFD_CLOEXEC);

    return descriptor >= 0 ? fdopen(descriptor, "w+") : NULL;
}

/* No shell is involved, and gnuplot never sees a path. */
static bool start_gnuplot(pid_t *child, FILE *script, int picture, FILE *complaints,
                          drove_error *error)
{
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, picture, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(complaints), STDERR_FILENO);

    const int cause = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    return cause == 0 ||
           FAIL(error, DROVE_SYSTEM,
                "--plot needs gnuplot (Debian's gnuplot-nox), which cannot be run: %s",
                strerror(cause));
}

/* gnuplot ignores a failed write, so it draws into a pipe, where none fails. `picture` is NULL to
 * drop what it draws. */
static bool run_gnuplot(FILE *script, FILE *picture, FILE *complaints, drove_error *error)
{
    int ends[2];
    char bytes[8192];
    ssize_t count = 0;
    pid_t child = 0;
    int status = 0;

    if (fflush(script) != 0 || ferror(script) || fseek(script, 0, SEEK_SET) != 0 ||
        pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL_SYSTEM(error, "--plot", "pass the figures to gnuplot");
    }

    const bool started = start_gnuplot(&child, script, ends[1], complaints, error);

    close(ends[1]);
    while ((count = TEMP_FAILURE_RETRY(read(ends[0], bytes, sizeof bytes))) > 0) {
        if (picture != NULL) {
            fwrite(bytes, 1, (size_t)count, picture);
        }
    }
    close(ends[0]);

    if (!started) {
        return false;
    }
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || count < 0) {
        return FAIL_SYSTEM(error, "--plot", "get the picture from gnuplot");
    }
    return status == 0 || fail_with_complaint(complaints, error);
}

/* With no panels, only tries the terminal. */
bool draw_plot(const char *path, const struct panel *panels, size_t count, drove_error *error)
{
    const struct terminal *terminal = terminal_for(path, error);
    struct output output = {0};

    if (terminal == NULL || (count > 0 && !drove_output_open(&output, path, error))) {
        return false;
    }

    FILE *script = file_in_memory();
    FILE *complaints = file_in_memory();
    bool drawn = (script != NULL && complaints != NULL) ||
                 FAIL_SYSTEM(error, "--plot", "make a temporary file");

    if (drawn) {
        write_plot_script(script, terminal, panels, count);
        drawn = run_gnuplot(script, output.file, complaints, error) &&
                (count == 0 || drove_output_commit(&output, error));
    }

    drove_output_abandon(&output);
    if (script != NULL) {
        fclose(script);
    }
    if (complaints != NULL) {
        fclose(complaints);
    }
    return drawn;
}

bool probe_plot(const char *path, drove_error *error)
{
    return draw_plot(path, NULL, 0, error) && drove_output_probe(path, error);
}
