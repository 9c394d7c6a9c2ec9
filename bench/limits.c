/* The machine's limits on a given number of pinned threads, as one JSON object: multiply-adds a
 * second for each instruction set, bytes a second read from memory, and seconds for a barrier.
 * Each is the best of a few rounds, since interference only ever makes a round slower. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "kernels/kernels.h"
#include "machine/team.h"
#include "peak.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ROUNDS 15
#define BARRIERS ((size_t)20000)
#define STREAM_FLOATS ((size_t)1 << 27) /* 512 MB over all threads: beyond the caches */

struct measurement {
    /* One member's part of a round. Returns its units of work. */
    size_t (*work)(const struct member *member, const struct measurement *measurement);
    const struct kernels *kernels;
    float *stream;
    double rate; /* units a second, over the team */
};

static size_t multiply_add(const struct member *member, const struct measurement *measurement)
{
    (void)member;
    return multiply_add_at_peak(measurement->kernels->isa);
}

static size_t read_memory(const struct member *member, const struct measurement *measurement)
{
    const struct range share = share_of(STREAM_FLOATS, member->index, member->count);
    const float *floats = measurement->stream + share.first;
    const size_t half = share.count / 2;

    measurement->kernels->dot(half, floats, floats + half);
    return 2 * half * sizeof *floats;
}

static size_t meet(const struct member *member, const struct measurement *measurement)
{
    (void)measurement;
    for (size_t i = 0; i < BARRIERS; i++) {
        drove_team_wait(member);
    }
    return BARRIERS;
}

static void run_rounds(const struct member *member, void *context)
{
    struct measurement *measurement = context;

    if (measurement->stream != NULL) {
        const struct range share = share_of(STREAM_FLOATS, member->index, member->count);

        memset(measurement->stream + share.first, 0, share.count * sizeof(float));
    }

    for (size_t round = 0; round < ROUNDS; round++) {
        drove_team_wait(member);

        const double started = seconds_now();
        const size_t units = measurement->work(member, measurement) * member->count;

        drove_team_wait(member);
        if (member->index == 0) {
            measurement->rate = fmax(measurement->rate, (double)units / (seconds_now() - started));
        }
    }
}

static void give_up(const drove_error *error)
{
    fprintf(stderr, "limits: %s\n", error->message);
    exit(EXIT_FAILURE);
}

static double measure(size_t threads, struct measurement measurement)
{
    const struct team_job job = {
        .workers = threads,
        .pinning.policy = PIN_COMPACT,
        .work = run_rounds,
        .context = &measurement,
    };
    drove_error error;

    if (!drove_team_run(&job, &error)) {
        give_up(&error);
    }
    return measurement.rate;
}

int main(int count, char **arguments)
{
    static const char *const sets[] = {"avx2", "avx512", "neon"};
    const size_t threads = count == 2 ? strtoul(arguments[1], NULL, 10) : 0;

    if (threads < 1 || threads > MAX_WORKERS) {
        fputs("usage: limits THREADS\n", stderr);
        return 2;
    }

    drove_error error;
    const struct kernels *best = drove_kernels_choose(NULL, &error);
    float *stream = drove_allocate_aligned(STREAM_FLOATS, sizeof *stream, &error);

    if (stream == NULL) {
        give_up(&error);
    }

    printf("{\"isa\": \"%s\"", best->name);
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        const struct kernels *kernels = drove_kernels_choose(sets[i], &error);

        if (kernels != NULL) {
            printf(", \"%s\": %g", sets[i],
                   measure(threads, (struct measurement){multiply_add, .kernels = kernels}));
        }
    }
    printf(", \"bandwidth\": %g",
           measure(threads, (struct measurement){read_memory, .kernels = best, .stream = stream}));
    printf(", \"barrier\": %g}\n",
           (double)threads / measure(threads, (struct measurement){.work = meet}));

    free(stream);
    return EXIT_SUCCESS;
}
