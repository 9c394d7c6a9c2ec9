#include "machine/placement.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <string.h>

/* CPUs are handed out in the order of these keys, the first one deciding first. */
enum key {
    THREAD_IN_CORE,
    SLOWNESS,
    CORE_IN_NODE,    /* 0 when compact */
    NODE_IN_PACKAGE, /* 0 when compact */
    CORE,
    KEY_COUNT,
};

struct candidate {
    struct place place;
    int keys[KEY_COUNT];
};

struct order {
    struct candidate *items;
    size_t count;
    size_t capacity;
};

static bool append(struct order *order, struct candidate candidate, drove_error *error)
{
    if (!drove_reserve(&order->items, &order->capacity, order->count + 1, sizeof candidate,
                       error)) {
        return false;
    }
    order->items[order->count++] = candidate;
    return true;
}

static int compare_keys(const void *first, const void *second)
{
    const int *a = ((const struct candidate *)first)->keys;
    const int *b = ((const struct candidate *)second)->keys;

    for (int key = 0; key < KEY_COUNT; key++) {
        if (a[key] != b[key]) {
            return a[key] < b[key] ? -1 : 1;
        }
    }
    return 0;
}

static void sort(struct order *order)
{
    if (order->count > 1) {
        qsort(order->items, order->count, sizeof *order->items, compare_keys);
    }
}

/* Turns the compact order into one where packages take turns, and so do each one's NUMA nodes. */
static void scatter(struct order *order)
{
    for (size_t i = 1; i < order->count; i++) {
        const struct candidate *last = &order->items[i - 1];
        struct candidate *next = &order->items[i];

        if (next->place.package != last->place.package || next->place.speed != last->place.speed ||
            next->keys[THREAD_IN_CORE] != last->keys[THREAD_IN_CORE]) {
            continue;
        }
        if (next->place.numa == last->place.numa) {
            next->keys[CORE_IN_NODE] = last->keys[CORE_IN_NODE] + 1;
            next->keys[NODE_IN_PACKAGE] = last->keys[NODE_IN_PACKAGE];
        } else {
            next->keys[NODE_IN_PACKAGE] = last->keys[NODE_IN_PACKAGE] + 1;
        }
    }
    sort(order);
}

/* Orders the hardware threads of `cores`, which are counted along `allowed`. */
static bool order_cores(struct order *order, const struct place *allowed, size_t count,
                        struct range cores, enum pin_policy policy, drove_error *error)
{
    size_t core = 0;
    int thread = 0;

    for (size_t i = 0; i < count; i++) {
        if (i > 0) {
            const bool same_core = allowed[i].core == allowed[i - 1].core;

            core += !same_core;
            thread = same_core ? thread + 1 : 0;
        }

        const struct candidate candidate = {
            allowed[i],
            {[THREAD_IN_CORE] = thread, [SLOWNESS] = -allowed[i].speed, [CORE] = allowed[i].core},
        };

        if (core >= cores.first && core < cores.first + cores.count &&
            !append(order, candidate, error)) {
            return false;
        }
    }
    sort(order);
    if (policy == PIN_SCATTER) {
        scatter(order);
    }
    return true;
}

/* Reads a number and the spaces around it. */
static bool read_cpu(const char **text, unsigned long *cpu)
{
    const char *digits = *text + strspn(*text, " ");
    char *end = NULL;

    if (*digits < '0' || *digits > '9') {
        return false;
    }
    *cpu = strtoul(digits, &end, 10);
    *text = end + strspn(end, " ");
    return true;
}

/* Reads "8" or "8-11", up to a comma or the end. */
static bool read_span(const char **text, unsigned long *first, unsigned long *last)
{
    if (!read_cpu(text, first)) {
        return false;
    }
    *last = *first;
    if (**text == '-') {
        ++*text;
        if (!read_cpu(text, last)) {
            return false;
        }
    }
    return *first <= *last && (**text == ',' || **text == '\0');
}

static const struct place *find_cpu(const struct place *allowed, size_t count, unsigned long cpu)
{
    for (size_t i = 0; i < count; i++) {
        if ((unsigned long)allowed[i].cpu == cpu) {
            return &allowed[i];
        }
    }
    return NULL;
}

static bool order_as_listed(struct order *order, const struct place *allowed, size_t count,
                            const char *list, drove_error *error)
{
    const char *text = list;

    do {
        unsigned long first = 0;
        unsigned long last = 0;

        if (!read_span(&text, &first, &last)) {
            return FAIL(error, DROVE_BAD_OPTION,
                        "--pin %s: expected compact, scatter, none or a list of CPUs such as "
                        "0,2,8-11",
                        list);
        }
        for (unsigned long cpu = first; cpu <= last; cpu++) {
            const struct place *place = find_cpu(allowed, count, cpu);

            if (place == NULL) {
                return FAIL(error, DROVE_BAD_OPTION,
                            "--pin %s: CPU %lu is not among the %zu that this process may use",
                            list, cpu, count);
            }
            if (!append(order, (struct candidate){.place = *place}, error)) {
                return false;
            }
        }
    } while (*text++ == ',');
    return true;
}

/* One process's part of `count` things. When there are too few, processes share them in turn. */
static struct range part_of(size_t count, const struct pinning *pinning)
{
    const size_t parts = larger(pinning->parts, 1);

    if (count < parts) {
        return (struct range){pinning->part % larger(count, 1), 1};
    }
    return share_of(count, pinning->part % parts, parts);
}

size_t drove_count_cores(const struct place *allowed, size_t count)
{
    size_t cores = 0;

    for (size_t i = 0; i < count; i++) {
        cores += i == 0 || allowed[i].core != allowed[i - 1].core;
    }
    return cores;
}

bool drove_place_workers(const struct place *allowed, size_t count, const struct pinning *pinning,
                         size_t workers, struct place *places, drove_error *error)
{
    /* Processes divide whole cores if there are enough, and otherwise the ordered list of CPUs. */
    const size_t cores = drove_count_cores(allowed, count);
    const bool by_cores = pinning->policy != PIN_LIST && pinning->parts <= cores;
    const struct range own_cores = by_cores ? part_of(cores, pinning) : (struct range){0, cores};
    struct order order = {0};
    const bool ordered =
        pinning->policy == PIN_LIST
            ? order_as_listed(&order, allowed, count, pinning->list, error)
            : order_cores(&order, allowed, count, own_cores, pinning->policy, error);

    if (ordered && order.count > 0) {
        const struct range own =
            by_cores ? (struct range){0, order.count} : part_of(order.count, pinning);

        for (size_t worker = 0; worker < workers; worker++) {
            places[worker] = order.items[own.first + worker % own.count].place;
        }
    }
    free(order.items);
    return ordered;
}
