#include "cli/output/json.h"

#include "cli/launch.h"
#include "cli/output/print.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *json_figure(double number)
{
    if (!isfinite(number)) {
        return json_null();
    }
    if (number == floor(number) && fabs(number) < 0x1p53) {
        return json_integer((json_int_t)number);
    }
    return json_real(number);
}

json_t *json_text(const char *text)
{
    json_t *value = text != NULL ? json_string(text) : json_null();
    char *ascii = value == NULL && text != NULL ? strdup(text) : NULL;

    if (ascii != NULL) {
        for (char *at = ascii; *at != '\0'; at++) {
            if ((unsigned char)*at > '~') {
                *at = '?';
            }
        }
        value = json_string(ascii);
        free(ascii);
    }
    return value;
}

json_t *json_report(const drove_report *report)
{
    json_t *object = json_object();

    for (size_t i = 0; drove_report_name(report, i) != NULL; i++) {
        const char *name = drove_report_name(report, i);
        const char *text = drove_report_text(report, name);
        json_t *value =
            text != NULL ? json_text(text) : json_figure(drove_report_number(report, name));

        if (json_object_set_new(object, name, value) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

/* Fifteen digits show 0.1 as it was typed, where seventeen would not. */
bool print_json(json_t *result, drove_error *error)
{
    char *text = json_dumps(result, JSON_REAL_PRECISION(15));

    json_decref(result);
    if (text == NULL) {
        return FAIL(error, DROVE_NO_MEMORY, "out of memory");
    }
    if (launch_leads()) {
        clear_status();
        puts(text);
    }
    free(text);
    return true;
}
