/* Ctrl-C and SIGTERM. They end the program at once, unless there is work to save first. */
#ifndef DROVE_CLI_INTERRUPT_H
#define DROVE_CLI_INTERRUPT_H

#include "train/train.h"

#define EXIT_INTERRUPTED 130

void handle_signals(void);

/* For a run, which says in it when a signal has to wait. Another signal, a second or more later,
 * still ends the program. */
extern struct interruption interruption;

/* For a program that has said how its work ended: a later signal changes neither that nor its
 * status. A launcher sends one to every rank that is slower to exit than the first that failed. */
void settle_exit_status(int status);

/* For a command with a file to save. A reader that leaves, as `head` does, no longer ends the
 * program: writes to its pipe fail instead. */
void outlive_closed_pipes(void);

/* Names a temporary file that a sudden end must not leave behind. */
void remove_on_interrupt(const char *path);

#endif
