/* The outputs of drove scale. */
#ifndef DROVE_CLI_COMMANDS_SCALE_H
#define DROVE_CLI_COMMANDS_SCALE_H

#include "study/scale/paths.h"

#include <jansson.h>

extern const char *const phase_names[PHASE_COUNT];

struct label {
    char text[200];
};

/* A setting's mode, and whatever else but threads tells it from the others: "sync clause". */
struct label family_label(const struct sweep *sweep, const struct setting *setting);

/* An object for each listed setting, whose keys are the CSV's columns. */
json_t *json_settings(const struct sweep *sweep);

/* The table, and the best setting. */
void print_sweep(const struct sweep *sweep);

/* The settings, the best of them, the machine and the build. */
bool print_sweep_json(const struct sweep *sweep, drove_error *error);

/* Speed-up, loss against time, and where the time goes. */
bool draw_sweep(const struct sweep *sweep, const char *path, drove_error *error);

/* The same for a study of critical paths: the rows, and their table. */
json_t *json_paths(const struct sweep *sweep, const struct setting_paths *paths, bool has_server);
void print_paths(json_t *rows);

#endif
