#include "train/options/values.h"

#include "base/sizes.h"
#include "train/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

/* One value, on its way from text to a setting. */
struct value {
    const char *name;
    const struct value_spec *spec;
    const char *text;
    drove_error *error;
};

static bool refuse(const struct value *value, const char *wanted)
{
    return FAIL(value->error, DROVE_BAD_OPTION, "--%s takes %s, not '%s'", value->name, wanted,
                value->text);
}

static bool is_word(const struct value *value, const char *word)
{
    return word != NULL && strcasecmp(value->text, word) == 0;
}

static bool is_made_of(const char *text, const char *characters)
{
    return text[0] != '\0' && text[strspn(text, characters)] == '\0';
}

static bool is_within(double number, const struct bounds *bounds)
{
    return (bounds->open_below ? number > bounds->least : number >= bounds->least) &&
           (bounds->open_above ? number < bounds->most : number <= bounds->most);
}

static bool refuse_range(const struct value *value, const char *noun)
{
    const struct bounds *bounds = &value->spec->bounds;
    const char *word = value->spec->word;
    char lower[48] = "";
    char upper[48] = "";
    char wanted[160];

    if (bounds->least > -NO_BOUND) {
        snprintf(lower, sizeof lower, " %s %.16g", bounds->open_below ? "above" : "from",
                 bounds->least);
    }
    if (bounds->most < NO_BOUND) {
        snprintf(upper, sizeof upper, " %s %.16g", bounds->open_above ? "and below" : "up to",
                 bounds->most);
    }
    snprintf(wanted, sizeof wanted, "%s%s%s%s%s", noun, lower, upper, word != NULL ? ", or " : "",
             word != NULL ? word : "");
    return refuse(value, wanted);
}

/* NaN for anything but a plain decimal: strtod alone would take blanks, "inf" and hexadecimal. */
static double decimal_of(const char *text)
{
    char *end = NULL;

    if (!is_made_of(text, DIGITS "+-.eE")) {
        return NAN;
    }

    const double number = strtod(text, &end);

    return *end == '\0' ? number + 0.0 : NAN; /* the sum turns -0 into 0 */
}

static bool parse_number(const struct value *value, double *setting)
{
    const double number = decimal_of(value->text);

    if (!is_word(value, value->spec->word) && !is_within(number, &value->spec->bounds)) {
        return refuse_range(value, "a decimal number");
    }
    *setting = number;
    return true;
}

static bool parse_count(const struct value *value, size_t *setting)
{
    const double number = decimal_of(value->text);

    if (is_word(value, value->spec->word)) {
        *setting = value->spec->word_count;
        return true;
    }
    if (!is_within(number, &value->spec->bounds) || number != floor(number) || number >= 0x1p64) {
        return refuse_range(value, "a whole number");
    }
    *setting = (size_t)number;
    return true;
}

static bool parse_seed(const struct value *value, uint64_t *setting)
{
    errno = 0;

    const uintmax_t seed = strtoumax(value->text, NULL, 10);

    if (!is_made_of(value->text, DIGITS) || errno != 0) {
        return refuse(value, "a whole number from 0 and below 2^64");
    }
    *setting = seed;
    return true;
}

static bool parse_switch(const struct value *value, bool *setting)
{
    if (!is_word(value, "true") && !is_word(value, "false")) {
        return refuse(value, "true or false");
    }
    *setting = is_word(value, "true");
    return true;
}

static bool parse_text(const struct value *value, const char **setting)
{
    if (value->text[0] == '\0') {
        return FAIL(value->error, DROVE_BAD_OPTION, "--%s needs a value", value->name);
    }
    *setting = value->text;
    return true;
}

static bool find_choice(const struct value *value, size_t *index)
{
    name_source *names = value->spec->names;
    struct nearest nearest = {.word = value->text};
    char choices[256];

    for (*index = 0; names(*index) != NULL; ++*index) {
        if (is_word(value, names(*index))) {
            return true;
        }
        drove_nearest_offer(&nearest, names(*index));
    }

    drove_join_names(names, choices, sizeof choices);
    if (nearest.name == NULL) {
        return FAIL(value->error, DROVE_BAD_OPTION, "--%s takes one of %s, not '%s'", value->name,
                    choices, value->text);
    }
    return FAIL(value->error, DROVE_BAD_OPTION, "--%s takes one of %s, not '%s'; did you mean %s?",
                value->name, choices, value->text, nearest.name);
}

static bool parse_choice(const struct value *value, void *setting)
{
    size_t index = 0;

    if (!find_choice(value, &index)) {
        return false;
    }
    value->spec->choose(setting, index);
    return true;
}

static bool parse_isa(const struct value *value, const struct kernels **setting)
{
    size_t index = 0;

    if (!find_choice(value, &index)) {
        return false;
    }

    const struct kernels *kernels = drove_kernels_choose(value->spec->names(index), value->error);

    if (kernels != NULL) {
        *setting = kernels;
    }
    return kernels != NULL;
}

static bool parse_widths(const struct value *value, struct layer_widths *setting)
{
    struct layer_widths layers = {0};
    const char *next = value->text;
    char wanted[128];

    while (layers.count < MAX_HIDDEN_LAYERS && strspn(next, DIGITS) > 0) {
        char *end = NULL;
        const uintmax_t width = strtoumax(next, &end, 10);

        if (width == 0 || width > MAX_LAYER_WIDTH || (*end != ',' && *end != '\0')) {
            break;
        }
        layers.widths[layers.count++] = width;
        if (*end == '\0') {
            *setting = layers;
            return true;
        }
        next = end + 1;
    }

    snprintf(wanted, sizeof wanted, "up to %d widths from 1 to %zu, as in 256,128",
             MAX_HIDDEN_LAYERS, MAX_LAYER_WIDTH);
    return refuse(value, wanted);
}

/* Whether a list names CPUs that this process may use is found when the workers are placed. */
static bool parse_pinning(const struct value *value, struct pinning *setting)
{
    if (is_word(value, "none")) {
        setting->policy = PIN_NONE;
    } else if (is_word(value, "auto")) {
        setting->policy = PIN_AUTO;
    } else if (is_word(value, "compact")) {
        setting->policy = PIN_COMPACT;
    } else if (is_word(value, "scatter")) {
        setting->policy = PIN_SCATTER;
    } else if (is_made_of(value->text, DIGITS ",-") && strspn(value->text, DIGITS) > 0) {
        setting->policy = PIN_LIST;
    } else {
        return refuse(value, "auto, compact, scatter, none or CPUs as in 0,2,8-11");
    }
    setting->list = setting->policy == PIN_LIST ? value->text : NULL;
    return true;
}

bool drove_parse_value(const char *name, const struct value_spec *spec, const char *text,
                       void *setting, drove_error *error)
{
    const struct value value = {name, spec, text, error};

    switch (spec->kind) {
    case VALUE_SWITCH:
        return parse_switch(&value, setting);
    case VALUE_NUMBER:
        return parse_number(&value, setting);
    case VALUE_COUNT:
        return parse_count(&value, setting);
    case VALUE_SEED:
        return parse_seed(&value, setting);
    case VALUE_CHOICE:
        return parse_choice(&value, setting);
    case VALUE_WIDTHS:
        return parse_widths(&value, setting);
    case VALUE_PINNING:
        return parse_pinning(&value, setting);
    case VALUE_ISA:
        return parse_isa(&value, setting);
    case VALUE_TEXT:
        break;
    }
    return parse_text(&value, setting);
}

bool drove_value_has_commas(const struct value_spec *spec)
{
    return spec->kind == VALUE_TEXT || spec->kind == VALUE_WIDTHS || spec->kind == VALUE_PINNING;
}

void drove_join_names(name_source *names, char *text, size_t size)
{
    size_t used = 0;

    text[0] = '\0';
    for (size_t i = 0; names(i) != NULL && used < size; i++) {
        used += (size_t)snprintf(text + used, size - used, "%s%s", i > 0 ? ", " : "", names(i));
    }
}
