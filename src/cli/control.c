#include "cli/control.h"

#include "base/clock.h"
#include "cli/output/print.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SECONDS_BETWEEN_LOOKS 0.02
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* So "lr 0.1", "lr = 0.1", "--lr=0.1" and {"lr": 0.1} are all the same. */
#define SEPARATORS " \t\r\n=:,{}\""

struct orders {
    double rate; /* NaN where not given */
    double momentum;
    bool stop;
};

/* A file that cannot be read gives a comment with the cause, so that it is reported once. */
static bool read_text(const char *path, char text[CONTROL_SIZE])
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const ssize_t length = file >= 0 ? read(file, text, CONTROL_SIZE) : -1;
    const int cause = length == CONTROL_SIZE ? EFBIG : errno;

    if (file >= 0) {
        close(file);
    }
    if (length >= 0 && length < CONTROL_SIZE) {
        text[length] = '\0';
        return true;
    }
    snprintf(text, CONTROL_SIZE, "# %s", strerror(cause));
    return cause == ENOENT || cause == EAGAIN;
}

static void blank_comments(char *text)
{
    for (char *mark = strchr(text, '#'); mark != NULL; mark = strchr(mark, '#')) {
        memset(mark, ' ', strcspn(mark, "\r\n"));
    }
}

static double number_in(const char *word)
{
    char *end = NULL;
    const double number = word != NULL ? strtod(word, &end) : NAN;

    return end != NULL && *end == '\0' ? number : NAN;
}

/* Returns the word at fault, or NULL. */
static const char *parse_orders(char *text, struct orders *orders)
{
    char *rest = NULL;

    blank_comments(text);
    text += strspn(text, BYTE_ORDER_MARK);
    for (char *word = strtok_r(text, SEPARATORS, &rest); word != NULL;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        const char *name = word + strspn(word, "-");
        const bool is_rate = strcasecmp(name, "lr") == 0 || strcasecmp(name, "rate") == 0;
        double *order = is_rate ? &orders->rate : &orders->momentum;

        if (strcasecmp(name, "stop") == 0) {
            orders->stop = true;
            continue;
        }
        if (!is_rate && strcasecmp(name, "momentum") != 0) {
            return word;
        }
        *order = number_in(strtok_r(NULL, SEPARATORS, &rest));
        if (isnan(*order)) {
            return word;
        }
    }
    return NULL;
}

static void steer(const char *path, drove_trainer *trainer, const char *name, double value)
{
    drove_error error;

    if (isnan(value)) {
        return;
    }
    if (drove_trainer_steer(trainer, name, value, &error) == DROVE_OK) {
        print_note("%s: %s is now %g", path, name, value);
    } else {
        print_warning("%s: %s", path, error.message);
    }
}

static bool follow(const char *path, char *text, drove_trainer *trainer)
{
    struct orders orders = {NAN, NAN, false};
    const char *fault = parse_orders(text, &orders);

    if (fault != NULL) {
        print_warning("%s is ignored because of '%s'; it takes 'lr 0.1', 'momentum 0.9' and 'stop'",
                      path, fault);
        return false;
    }
    steer(path, trainer, "lr", orders.rate);
    steer(path, trainer, "momentum", orders.momentum);
    return orders.stop;
}

drove_verdict obey_control(struct control *control, drove_trainer *trainer)
{
    const bool first_look = control->looked == 0;
    const double now = seconds_now();
    char text[CONTROL_SIZE];

    if (control->path == NULL || now - control->looked < SECONDS_BETWEEN_LOOKS) {
        return DROVE_CONTINUE;
    }
    control->looked = now;

    const bool readable = read_text(control->path, text);

    if (strcmp(text, control->text) == 0) {
        return DROVE_CONTINUE;
    }
    memcpy(control->text, text, strlen(text) + 1);
    if (!readable) {
        print_warning("%s: cannot read: %s", control->path, text + strlen("# "));
    }

    const bool stop = follow(control->path, text, trainer);

    /* A "stop" left from an earlier run would replace a good model with an untrained one. */
    if (stop && first_look) {
        print_warning("%s: 'stop' was there before the run, and is ignored", control->path);
    }
    return stop && !first_look ? DROVE_STOP : DROVE_CONTINUE;
}
