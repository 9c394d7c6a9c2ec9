#include "machine/memory_limit.h"

#include "machine/cgroup.h"
#include "machine/system_file.h"

#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

#define SMALL_REQUEST 16e6

/* Bytes that the process holds. */
struct usage {
    double mapped;
    double resident; /* without the pages of files, which the system can take back */
};

static struct usage usage_now(void)
{
    const double page = (double)sysconf(_SC_PAGESIZE);
    double pages[3]; /* mapped, resident, resident and backed by a file */

    if (!drove_system_numbers("/proc/self", "statm", 3, pages)) {
        return (struct usage){0};
    }
    return (struct usage){pages[0] * page, (pages[1] - pages[2]) * page};
}

static double process_limit(int resource)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return INFINITY;
    }
    return (double)limit.rlim_cur;
}

/* The data limit does not count mapped files, so it is how a user caps a run on packed data. */
static double resident_limit(void)
{
    const double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);

    return fmin(fmin(physical, drove_cgroup_memory("")), process_limit(RLIMIT_DATA));
}

static bool require(double bytes, double limit, double held, const char *what, drove_error *error)
{
    const double left = fmax(limit - held, 0);
    const double unit = bytes < 1e9 ? 1e6 : 1e9;
    const char *unit_name = bytes < 1e9 ? "MB" : "GB";

    if (bytes <= left) {
        return true;
    }
    return FAIL(error, DROVE_NO_MEMORY,
                "not enough memory: %s would take %.1f %s, and %.1f %s is available", what,
                bytes / unit, unit_name, left / unit, unit_name);
}

size_t drove_memory_limit(void)
{
    return (size_t)fmin(resident_limit(), process_limit(RLIMIT_AS));
}

bool drove_memory_require(double bytes, const char *what, drove_error *error)
{
    if (bytes < SMALL_REQUEST) {
        return true;
    }
    return drove_address_space_require(bytes, what, error) &&
           require(bytes, resident_limit(), usage_now().resident, what, error);
}

bool drove_address_space_require(double bytes, const char *what, drove_error *error)
{
    const double limit = process_limit(RLIMIT_AS);

    return isinf(limit) || require(bytes, limit, usage_now().mapped, what, error);
}
