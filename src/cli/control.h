/* --control: a file that a person edits during a run. It holds any of "lr X", "momentum B" and
 * "stop", and need not exist yet. */
#ifndef DROVE_CLI_CONTROL_H
#define DROVE_CLI_CONTROL_H

#include <drove.h>
#include <stdbool.h>

#define CONTROL_SIZE 4096

struct control {
    const char *path;        /* NULL for none */
    double looked;           /* by the clock; 0 before the first poll */
    char text[CONTROL_SIZE]; /* as last obeyed */
};

/* From the progress callback: steers the trainer if the file has changed. A fault in the file is a
 * warning, since a typing error must not end the run. */
drove_verdict obey_control(struct control *control, drove_trainer *trainer);

#endif
