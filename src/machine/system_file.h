/* The small text files in which the kernel describes the machine. */
#ifndef DROVE_MACHINE_SYSTEM_FILE_H
#define DROVE_MACHINE_SYSTEM_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* As much of FOLDER/NAME as fits, terminated. Empty if it cannot be read. */
void drove_system_text(const char *folder, const char *name, char *text, size_t size);

/* Whether FOLDER/NAME begins with `count` whole numbers, none negative, separated by spaces. */
bool drove_system_numbers(const char *folder, const char *name, size_t count, double *numbers);

#endif
