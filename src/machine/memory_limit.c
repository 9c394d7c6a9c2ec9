#include "machine/memory_limit.h"

#include "machine/cgroup.h"
#include "machine/system_file.h"

#include <malloc.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

#define SMALL_REQUEST 16e6

/* Bytes that the process holds. */
struct usage {
    double mapped;
    double writable; /* private mappings, touched or not, as `ulimit -d` counts them */
    double resident; /* without the pages of files, which the system can take back */
};

static struct usage usage_now(void)
{
    const double page = (double)sysconf(_SC_PAGESIZE);
    double pages[6]; /* mapped, resident, resident and backed by a file, code, unused, writable */

    if (!drove_system_numbers("/proc/self", "statm", 6, pages)) {
        return (struct usage){0};
    }
    return (struct usage){pages[0] * page, pages[5] * page, (pages[1] - pages[2]) * page};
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

size_t drove_memory_left(void)
{
    return (size_t)fmax(resident_limit() - usage_now().resident, 0);
}

/* These limits count what is mapped, whether or not it is ever touched. */
static bool require_mappings(double bytes, struct usage usage, const char *what, drove_error *error)
{
    return require(bytes, process_limit(RLIMIT_AS), usage.mapped, what, error) &&
           require(bytes, process_limit(RLIMIT_DATA), usage.writable, what, error);
}

bool drove_memory_require(double bytes, const char *what, drove_error *error)
{
    if (bytes < SMALL_REQUEST) {
        return true;
    }

    const struct usage usage = usage_now();

    return require_mappings(bytes, usage, what, error) &&
           require(bytes, resident_limit(), usage.resident, what, error);
}

bool drove_stacks_require(double bytes, drove_error *error)
{
    return require_mappings(bytes, usage_now(), "the threads' stacks", error);
}

void drove_save_address_space(void)
{
    if (!isinf(process_limit(RLIMIT_AS))) {
        mallopt(M_ARENA_MAX, 1);
    }
}
