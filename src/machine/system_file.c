#include "machine/system_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void drove_system_text(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];

    text[0] = '\0';
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path) {
        return;
    }

    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor >= 0) {
        const ssize_t length = read(descriptor, text, size - 1);

        text[length > 0 ? length : 0] = '\0';
        close(descriptor);
    }
}

bool drove_system_numbers(const char *folder, const char *name, size_t count, double *numbers)
{
    char text[128];
    char *end = text;

    drove_system_text(folder, name, text, sizeof text);
    for (size_t i = 0; i < count; i++) {
        const char *start = end;
        const long long number = strtoll(start, &end, 10);

        if (end == start || number < 0) {
            return false;
        }
        numbers[i] = (double)number;
    }
    return true;
}
