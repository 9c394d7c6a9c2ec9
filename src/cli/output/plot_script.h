/* A figure as commands for gnuplot. */
#ifndef DROVE_CLI_OUTPUT_PLOT_SCRIPT_H
#define DROVE_CLI_OUTPUT_PLOT_SCRIPT_H

#include "cli/output/plot.h"

#include <stdio.h>

struct terminal {
    const char *suffix;
    const char *command;
    double units_per_inch;
};

/* With no panels, the script only selects the terminal. */
void write_plot_script(FILE *script, const struct terminal *terminal, const struct panel *panels,
                       size_t count);

#endif
