/* Ctrl-C and SIGTERM. They end the program at once, unless a command has asked to finish a step. */
#ifndef DROVE_CLI_INTERRUPT_H
#define DROVE_CLI_INTERRUPT_H

#include <stdbool.h>

#define EXIT_INTERRUPTED 130

void handle_signals(void);

/* From now on a signal is only noted. Another, a second or more later, still ends the program. */
void defer_interrupts(void);
bool was_interrupted(void);

/* For a command with a file to save. A reader that leaves, as `head` does, no longer ends the
 * program: writes to its pipe fail instead. */
void outlive_closed_pipes(void);

/* Names a temporary file that a sudden end must not leave behind. */
void remove_on_interrupt(const char *path);

#endif
