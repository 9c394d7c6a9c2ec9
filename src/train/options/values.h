/* Strict parsing of one option's value. Messages name the option, and are DROVE_BAD_OPTION. */
#ifndef DROVE_TRAIN_OPTIONS_VALUES_H
#define DROVE_TRAIN_OPTIONS_VALUES_H

#include "base/error.h"

#include <stdint.h>

/* The end of a range that has none to speak of. Any number below it fits a float. */
#define NO_BOUND 1e30

/* An end is left out of the range where it is "open". */
struct bounds {
    double least;
    double most;
    bool open_below;
    bool open_above;
};

/* The names of an enumeration or a table of descriptors, from 0; NULL after the last. */
typedef const char *name_source(size_t index);

/* Each kind, and the type of the setting that it fills. */
enum value_kind {
    VALUE_SWITCH,  /* bool */
    VALUE_TEXT,    /* const char *, pointing to the text itself */
    VALUE_NUMBER,  /* double */
    VALUE_COUNT,   /* size_t */
    VALUE_SEED,    /* uint64_t */
    VALUE_CHOICE,  /* whatever `choose` stores */
    VALUE_WIDTHS,  /* struct layer_widths */
    VALUE_PINNING, /* struct pinning */
    VALUE_ISA,     /* const struct kernels * */
};

struct value_spec {
    enum value_kind kind;
    struct bounds bounds;

    /* A word that may stand for a number, as NaN, or for a count, as `word_count`. */
    const char *word;
    size_t word_count;

    bool accumulates; /* on a command line, "--drop a --drop b" is "--drop a,b" */

    name_source *names;
    void (*choose)(void *setting, size_t index);
};

/* A failure leaves the setting as it was. */
bool drove_parse_value(const char *name, const struct value_spec *spec, const char *text,
                       void *setting, drove_error *error);

/* Whether the text of one value can itself hold commas. */
bool drove_value_has_commas(const struct value_spec *spec);

/* As in "sgd, momentum, adam". Cut off to fit. */
void drove_join_names(name_source *names, char *text, size_t size);

/* The search for what a mistyped word was meant to be. Start from {.word = word}. */
struct nearest {
    const char *word;
    const char *name; /* NULL while nothing is close */
    size_t distance;
};

void drove_nearest_offer(struct nearest *nearest, const char *name);

/* Always false: "unknown option '--epoch'; did you mean --epochs?", where `prefix` is "--". */
bool drove_refuse_unknown(const struct nearest *nearest, const char *what, const char *prefix,
                          drove_error *error);

#endif
