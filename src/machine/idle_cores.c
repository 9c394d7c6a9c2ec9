#include "machine/idle_cores.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <string.h>

enum core_use {
    CORE_IDLE,
    CORE_PARTLY_BUSY,
    CORE_BUSY,
};

struct core {
    struct place place; /* of its first idle hardware thread, or else its first */
    enum core_use use;
};

/* A stretch of cores is judged by these, the first deciding first. Less is better. */
enum cost {
    PACKAGES_CROSSED,
    NODES_CROSSED,
    LEAVES_A_GAP, /* before it in its node, that a team of its size could not use */
    DISTANCE_FROM_HOME,
    COST_COUNT,
};

static struct core describe_core(const struct place *threads, size_t count,
                                 const struct cpu_mask *busy)
{
    struct core core = {.place = threads[0]};
    size_t idle = 0;

    for (size_t i = 0; i < count; i++) {
        if (!CPU_ISSET_S(threads[i].cpu, sizeof *busy, busy->sets) && idle++ == 0) {
            core.place = threads[i];
        }
    }
    if (idle < count) {
        core.use = idle > 0 ? CORE_PARTLY_BUSY : CORE_BUSY;
    }
    return core;
}

/* Returns their number. */
static size_t list_cores(const struct place *allowed, size_t count, const struct cpu_mask *busy,
                         struct core *cores)
{
    size_t listed = 0;
    size_t first = 0;

    for (size_t end = 1; end <= count; end++) {
        if (end == count || allowed[end].core != allowed[first].core) {
            cores[listed++] = describe_core(allowed + first, end - first, busy);
            first = end;
        }
    }
    return listed;
}

static int compare_quality(const struct core *a, const struct core *b)
{
    return a->use != b->use ? (int)a->use - (int)b->use : b->place.speed - a->place.speed;
}

static int best_first(const void *first, const void *second)
{
    const struct core *a = first;
    const struct core *b = second;
    const int quality = compare_quality(a, b);

    return quality != 0 ? quality : a->place.core - b->place.core;
}

static int neighbours_together(const void *first, const void *second)
{
    return ((const struct place *)first)->core - ((const struct place *)second)->core;
}

/* The cores that are as good as cores[one]. */
static struct range equals_of(const struct core *cores, size_t count, size_t one)
{
    size_t first = one;
    size_t end = one;

    while (first > 0 && compare_quality(&cores[first - 1], &cores[one]) == 0) {
        first--;
    }
    while (end < count && compare_quality(&cores[end], &cores[one]) == 0) {
        end++;
    }
    return (struct range){first, end - first};
}

static size_t count_before_in_node(const struct core *cores, size_t one)
{
    size_t first = one;

    while (first > 0 && cores[first - 1].place.numa == cores[one].place.numa) {
        first--;
    }
    return one - first;
}

static void judge(const struct core *cores, struct range stretch, int home_core,
                  int costs[COST_COUNT])
{
    const struct place *first = &cores[stretch.first].place;
    const struct place *last = &cores[stretch.first + stretch.count - 1].place;

    memset(costs, 0, COST_COUNT * sizeof *costs);
    for (size_t i = stretch.first + 1; i < stretch.first + stretch.count; i++) {
        costs[PACKAGES_CROSSED] += cores[i].place.package != cores[i - 1].place.package;
        costs[NODES_CROSSED] += cores[i].place.numa != cores[i - 1].place.numa;
    }
    costs[LEAVES_A_GAP] = count_before_in_node(cores, stretch.first) % stretch.count != 0;
    costs[DISTANCE_FROM_HOME] = abs(first->core - home_core) + abs(last->core - home_core);
}

static bool costs_less(const int a[COST_COUNT], const int b[COST_COUNT])
{
    for (int cost = 0; cost < COST_COUNT; cost++) {
        if (a[cost] != b[cost]) {
            return a[cost] < b[cost];
        }
    }
    return false;
}

/* Where the best `wanted` neighbours among cores[count] begin. */
static size_t best_stretch(const struct core *cores, size_t count, size_t wanted, int home_core)
{
    int least[COST_COUNT];
    size_t best = 0;

    judge(cores, (struct range){0, wanted}, home_core, least);
    for (size_t first = 1; first + wanted <= count; first++) {
        int costs[COST_COUNT];

        judge(cores, (struct range){first, wanted}, home_core, costs);
        if (costs_less(costs, least)) {
            memcpy(least, costs, sizeof least);
            best = first;
        }
    }
    return best;
}

static int core_of(const struct place *allowed, size_t count, int cpu)
{
    for (size_t i = 0; i < count; i++) {
        if (allowed[i].cpu == cpu) {
            return allowed[i].core;
        }
    }
    return 0;
}

bool drove_choose_idle_cores(const struct place *allowed, size_t count,
                             const struct machine_load *load, size_t workers, struct place *places,
                             drove_error *error)
{
    struct core *cores = drove_allocate(count, sizeof *cores, error);

    if (cores == NULL) {
        return false;
    }

    const size_t core_count = list_cores(allowed, count, &load->busy, cores);

    qsort(cores, core_count, sizeof *cores, best_first);

    /* All that are better than the last worker's core are taken. The choice is among its equals. */
    const struct range equals = equals_of(cores, core_count, workers - 1);
    const size_t skipped = best_stretch(cores + equals.first, equals.count, workers - equals.first,
                                        core_of(allowed, count, load->home));

    for (size_t i = 0; i < workers; i++) {
        places[i] = cores[i < equals.first ? i : i + skipped].place;
    }
    qsort(places, workers, sizeof *places, neighbours_together);
    free(cores);
    return true;
}
