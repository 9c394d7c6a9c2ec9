#include "machine/critical_path.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <math.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>

#define CLOCK_TRIALS 32
#define MOST_LOGGED ((size_t)1 << 26)

/* What one worker did between two barriers. */
struct stretch {
    double seconds; /* but for its tasks */
    double task_seconds;
    double longest_task;
    size_t tasks;
};

struct lane {
    sem_t turn;
    cpu_set_t binding; /* that it had */
    double mark;
    bool is_in_task;
    struct stretch stretch;
    struct traffic traffic;
};

struct measurement {
    struct stretch_log *log;
    size_t logged;             /* in this run */
    struct critical_path own;  /* of this run alone */
    struct critical_path best; /* from the least times */
    double clock_seconds;      /* that a reading takes */
    double serial_mark;
    bool is_in_team;
};

struct path_trace {
    struct measurement *measurement;
    int cpu;
    size_t lane_count;
    struct lane lanes[];
};

static _Thread_local struct measurement thread_measurement;

static double cpu_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double time_the_clock(void)
{
    double least = INFINITY;

    for (size_t i = 0; i < CLOCK_TRIALS; i++) {
        const double before = cpu_seconds();

        least = fmin(least, cpu_seconds() - before);
    }
    return least;
}

/* The least that the next entry of the log has taken, this run included. */
static double least_of(struct measurement *measurement, double seconds)
{
    struct stretch_log *log = measurement->log;
    const size_t entry = measurement->logged++;
    drove_error no_room;

    if (entry < log->count) {
        log->seconds[entry] = fminf(log->seconds[entry], (float)seconds);
        return log->seconds[entry];
    }
    if (entry < MOST_LOGGED &&
        drove_reserve(&log->seconds, &log->capacity, entry + 1, sizeof(float), &no_room)) {
        log->seconds[entry] = (float)seconds;
    }
    return seconds;
}

static void end_serial_work(struct measurement *measurement)
{
    const double seconds = cpu_seconds() - measurement->serial_mark;

    measurement->own.serial += seconds;
    measurement->best.serial += least_of(measurement, seconds);
}

void drove_path_begin(struct stretch_log *log)
{
    thread_measurement = (struct measurement){.log = log, .clock_seconds = time_the_clock()};
    thread_measurement.serial_mark = cpu_seconds();
}

struct critical_path drove_path_end(void)
{
    struct measurement *measurement = &thread_measurement;
    struct stretch_log *log = measurement->log;

    end_serial_work(measurement);

    const bool is_alike = log->count == 0 || log->count == measurement->logged;

    log->count = is_alike && measurement->logged <= smaller(log->capacity, MOST_LOGGED)
                     ? measurement->logged
                     : 0;
    measurement->log = NULL;
    measurement->best.barriers = measurement->own.barriers;
    measurement->best.traffic = measurement->own.traffic;
    return is_alike ? measurement->best : measurement->own;
}

/* A team that the leader starts inside another counts as part of its stretch. */
bool drove_trace_open(struct path_trace **trace, size_t workers, drove_error *error)
{
    *trace = NULL;
    if (thread_measurement.log == NULL || thread_measurement.is_in_team) {
        return true;
    }

    *trace = drove_allocate(1, sizeof **trace + workers * sizeof(struct lane), error);
    if (*trace == NULL) {
        return false;
    }
    **trace = (struct path_trace){&thread_measurement, sched_getcpu(), workers};
    for (size_t i = 0; i < workers; i++) {
        sem_init(&(*trace)->lanes[i].turn, 0, i == 0);
    }
    return true;
}

void drove_trace_close(struct path_trace *trace)
{
    struct traffic *total = &trace->measurement->own.traffic;
    struct traffic busiest = trace->lanes[0].traffic;

    for (size_t i = 0; i < trace->lane_count; i++) {
        const struct traffic own = trace->lanes[i].traffic;

        busiest = own.fetched_bytes > busiest.fetched_bytes ? own : busiest;
        total->streamed_bytes += own.streamed_bytes;
        sem_destroy(&trace->lanes[i].turn);
    }
    total->steps += busiest.steps;
    total->fetched_bytes += busiest.fetched_bytes;

    trace->measurement->is_in_team = false;
    trace->measurement->serial_mark = cpu_seconds();
    free(trace);
}

static void wait_for_turn(struct lane *lane)
{
    while (sem_wait(&lane->turn) != 0) {
        /* A signal has interrupted it. */
    }
    lane->mark = cpu_seconds();
}

/* Starting the threads was serial work. Where the system refuses the CPU, the times are only
 * noisier. */
void drove_trace_start(struct path_trace *trace, size_t index)
{
    struct lane *lane = &trace->lanes[index];
    cpu_set_t one;

    if (index == 0) {
        end_serial_work(trace->measurement);
        trace->measurement->is_in_team = true;
    }
    CPU_ZERO(&one);
    CPU_SET(trace->cpu, &one);
    if (sched_getaffinity(0, sizeof lane->binding, &lane->binding) == 0) {
        sched_setaffinity(0, sizeof one, &one);
    }
    wait_for_turn(lane);
}

static void charge(const struct path_trace *trace, struct lane *lane)
{
    struct stretch *stretch = &lane->stretch;
    const double now = cpu_seconds();
    const double seconds = fmax(now - lane->mark - trace->measurement->clock_seconds, 0);

    if (lane->is_in_task) {
        stretch->task_seconds += seconds;
        stretch->longest_task = fmax(stretch->longest_task, seconds);
        stretch->tasks++;
    } else {
        stretch->seconds += seconds;
    }
    lane->mark = now;
}

void drove_trace_task(struct path_trace *trace, size_t index)
{
    charge(trace, &trace->lanes[index]);
    trace->lanes[index].is_in_task = true;
}

void drove_trace_traffic(struct path_trace *trace, size_t index, struct traffic traffic)
{
    struct traffic *own = &trace->lanes[index].traffic;

    own->steps += traffic.steps;
    own->fetched_bytes += traffic.fetched_bytes;
    own->streamed_bytes += traffic.streamed_bytes;
}

/* The first worker to run empties a queue of tasks, so tasks are counted as real cores would share
 * them: in turns, and never faster than the longest. */
static void add_tasks(struct measurement *measurement, const struct stretch *all, size_t count)
{
    const double mean = all->task_seconds / (double)count;
    const double turns = (double)divide_up(all->tasks, count);
    const double queue = fmax(turns * all->task_seconds / (double)all->tasks, all->longest_task);
    const double least_mean = least_of(measurement, mean);

    measurement->own.shared += mean;
    measurement->own.imbalance += queue - mean;
    measurement->best.shared += least_mean;
    measurement->best.imbalance += least_of(measurement, queue) - least_mean;
}

static void add_stretch(struct path_trace *trace, size_t count)
{
    struct measurement *measurement = trace->measurement;
    struct stretch all = {0};
    double slowest = 0;
    double least_sum = 0;
    double slowest_least = 0;

    for (size_t i = 0; i < count; i++) {
        const struct stretch own = trace->lanes[i].stretch;
        const double least = least_of(measurement, own.seconds);

        slowest = fmax(slowest, own.seconds);
        slowest_least = fmax(slowest_least, least);
        least_sum += least;
        all.seconds += own.seconds;
        all.task_seconds += own.task_seconds;
        all.longest_task = fmax(all.longest_task, own.longest_task);
        all.tasks += own.tasks;
        trace->lanes[i].stretch = (struct stretch){0};
    }

    measurement->own.shared += all.seconds / (double)count;
    measurement->own.imbalance += slowest - all.seconds / (double)count;
    measurement->best.shared += least_sum / (double)count;
    measurement->best.imbalance += slowest_least - least_sum / (double)count;
    measurement->own.barriers += count > 1;
    if (all.tasks > 0) {
        add_tasks(measurement, &all, count);
    }
}

static void end_turn(struct path_trace *trace, size_t index, size_t count)
{
    charge(trace, &trace->lanes[index]);
    trace->lanes[index].is_in_task = false;
    if (index + 1 == count) {
        add_stretch(trace, count);
    }
    sem_post(&trace->lanes[(index + 1) % count].turn);
}

void drove_trace_wait(struct path_trace *trace, size_t index, size_t count)
{
    end_turn(trace, index, count);
    wait_for_turn(&trace->lanes[index]);
}

void drove_trace_finish(struct path_trace *trace, size_t index, size_t count)
{
    end_turn(trace, index, count);
    sched_setaffinity(0, sizeof(cpu_set_t), &trace->lanes[index].binding);
}
