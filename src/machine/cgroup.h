/* The limits that control groups, version 1 or 2, put on this process. hwloc does not see them.
 * `root` goes before every path: "" for the running system. */
#ifndef DROVE_MACHINE_CGROUP_H
#define DROVE_MACHINE_CGROUP_H

/* CPUs' worth of time, such as 1.5. INFINITY without a quota. */
double drove_cgroup_cpus(const char *root);

/* Bytes. INFINITY, or in version 1 some enormous number, without a limit. */
double drove_cgroup_memory(const char *root);

#endif
