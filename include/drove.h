/* drove: data-parallel training by stochastic gradient descent. */
#ifndef DROVE_H
#define DROVE_H

typedef enum drove_status {
    DROVE_OK = 0,
    DROVE_BAD_OPTION = 1,  /* an option, a combination of options or an argument is wrong */
    DROVE_BAD_INPUT = 2,   /* data, a model or a checkpoint is malformed or does not fit */
    DROVE_SYSTEM = 3,      /* the operating system refused: a read, a write, a thread */
    DROVE_NO_MEMORY = 4,   /* the job does not fit in memory */
    DROVE_DIVERGED = 5,    /* the loss blew up; the message suggests a rate */
    DROVE_INTERRUPTED = 6, /* the progress callback abandoned the run */
} drove_status;

typedef struct drove_error {
    drove_status status;
    char message[1020];
} drove_error;

#endif
