#include "machine/cgroup.h"

#include "base/sizes.h"
#include "machine/system_file.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Reads the limit that one group sets. "max" and -1 both say that there is none. */
typedef double limit_reader(const char *group);

static double cpus_of(const char *group)
{
    double quota_and_period[2];

    if (drove_system_numbers(group, "cpu.max", 2, quota_and_period) ||
        (drove_system_numbers(group, "cpu.cfs_quota_us", 1, &quota_and_period[0]) &&
         drove_system_numbers(group, "cpu.cfs_period_us", 1, &quota_and_period[1]))) {
        return quota_and_period[0] / quota_and_period[1];
    }
    return INFINITY;
}

/* Past memory.high a group is not killed, but slowed almost to a halt. */
static double memory_of(const char *group)
{
    static const char *const limits[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    double least = INFINITY;

    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        double bytes = 0;

        if (drove_system_numbers(group, limits[i], 1, &bytes)) {
            least = fmin(least, bytes);
        }
    }
    return least;
}

/* Every ancestor's limit holds too. The walk also serves a container that is told its group's
 * full path but has that group mounted as the top: the folders in between are simply missing. */
static double least_on_path(const char *root, const char *hierarchy, const char *path,
                            limit_reader *limit_of)
{
    char group[PATH_MAX];
    const size_t top =
        (size_t)snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s", root, hierarchy);
    double least = INFINITY;

    if (top >= sizeof group) {
        return least;
    }
    snprintf(group + top, sizeof group - top, "%s", path);
    for (char *end = strchr(group + top, '\0'); end != NULL; end = strrchr(group + top, '/')) {
        *end = '\0';
        least = fmin(least, limit_of(group));
    }
    return least;
}

static bool is_listed(char *controllers, const char *controller)
{
    while (controllers != NULL) {
        if (strcmp(strsep(&controllers, ","), controller) == 0) {
            return true;
        }
    }
    return false;
}

/* A line of /proc/self/cgroup is NUMBER:CONTROLLERS:PATH, with no controllers in version 2. */
static double least_limit(const char *root, const char *controller, limit_reader *limit_of)
{
    char text[8192];
    double least = INFINITY;

    drove_system_text(root, "proc/self/cgroup", text, sizeof text);
    for (char *lines = text; lines != NULL;) {
        char *rest = strsep(&lines, "\n");

        strsep(&rest, ":");

        char *controllers = strsep(&rest, ":");

        if (rest == NULL) {
            continue;
        }
        if (controllers[0] == '\0') {
            least = fmin(least, least_on_path(root, "", rest, limit_of));
        } else if (is_listed(controllers, controller)) {
            least = fmin(least, least_on_path(root, controller, rest, limit_of));
        }
    }
    return least;
}

double drove_cgroup_cpus(const char *root)
{
    return least_limit(root, "cpu", cpus_of);
}

double drove_cgroup_memory(const char *root)
{
    return least_limit(root, "memory", memory_of);
}
