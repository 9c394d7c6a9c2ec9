#include "cli/output/plot.h"

#include "base/output.h"
#include "base/sizes.h"
#include "cli/output/plot_script.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <strings.h>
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

/* No shell is involved, and gnuplot never sees a path. */
static bool run_gnuplot(FILE *script, FILE *picture, FILE *complaints, drove_error *error)
{
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;

    if (fflush(script) != 0 || ferror(script) || fseek(script, 0, SEEK_SET) != 0) {
        return FAIL_SYSTEM(error, "--plot", "write a temporary file");
    }

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(picture), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(complaints), STDERR_FILENO);
    status = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0) {
        return FAIL(error, DROVE_SYSTEM,
                    "--plot needs gnuplot (Debian's gnuplot-nox), which cannot be run: %s",
                    strerror(status));
    }

    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
        return FAIL_SYSTEM(error, "--plot", "wait for gnuplot");
    }
    return status == 0 || fail_with_complaint(complaints, error);
}

/* gnuplot ignores a failed write, so the picture passes through here, where one is noticed. */
static bool save_picture(FILE *picture, const char *path, drove_error *error)
{
    struct output output = {0};
    char bytes[8192];
    size_t count = 0;

    if (!drove_output_open(&output, path, error)) {
        return false;
    }
    rewind(picture);
    while ((count = fread(bytes, 1, sizeof bytes, picture)) > 0) {
        fwrite(bytes, 1, count, output.file);
    }
    return drove_output_commit(&output, error);
}

/* With no panels, only tries the terminal. */
bool draw_plot(const char *path, const struct panel *panels, size_t count, drove_error *error)
{
    const struct terminal *terminal = terminal_for(path, error);

    if (terminal == NULL) {
        return false;
    }

    FILE *files[] = {tmpfile(), tmpfile(), tmpfile()};
    FILE *script = files[0];
    FILE *picture = files[1];
    FILE *complaints = files[2];
    bool drawn = (script != NULL && picture != NULL && complaints != NULL) ||
                 FAIL_SYSTEM(error, "--plot", "make a temporary file");

    if (drawn) {
        write_plot_script(script, terminal, panels, count);
        drawn = run_gnuplot(script, picture, complaints, error) &&
                (count == 0 || save_picture(picture, path, error));
    }

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] != NULL) {
            fclose(files[i]);
        }
    }
    return drawn;
}

bool probe_plot(const char *path, drove_error *error)
{
    return draw_plot(path, NULL, 0, error) && drove_output_probe(path, error);
}
