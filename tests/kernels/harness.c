#include "kernels/harness.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *take_bytes(struct operands *operands, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t room = round_up(size + 1, page);
    char *start = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (operands->count == COUNT_OF(operands->mappings) || start == MAP_FAILED ||
        mprotect(start + page, room, PROT_READ | PROT_WRITE) != 0) {
        ck_abort_msg("no room for an operand of %zu bytes", size);
    }
    operands->mappings[operands->count++] = (struct mapping){start, room + 2 * page};
    return start + page + (operands->key % 2 == 0 ? room - size : 0);
}

float *take_floats(struct operands *operands, size_t count)
{
    float *floats = take_bytes(operands, count * sizeof *floats);

    for (size_t i = 0; i < count; i++) {
        floats[i] = (float)(2 * random_uniform(mix_bits(operands->key), operands->draws++) - 1);
    }
    return floats;
}

float *take_copy(struct operands *operands, const float *floats, size_t count)
{
    return memcpy(take_bytes(operands, count * sizeof *floats), floats, count * sizeof *floats);
}

size_t draw_below(struct operands *operands, size_t bound)
{
    return random_below(mix_bits(operands->key), operands->draws++, bound);
}

void release_operands(struct operands *operands)
{
    for (size_t i = 0; i < operands->count; i++) {
        munmap(operands->mappings[i].start, operands->mappings[i].size);
    }
    operands->count = 0;
}

void add_term(struct reference *reference, double term)
{
    reference->sum += term;
    reference->size += fabs(term);
}

/* These two call Check only to fail: each passing assertion would cost a system call. */
void assert_close(float value, struct reference reference)
{
    if (!(fabs(value - reference.sum) <= 8 * FLT_EPSILON * reference.size)) {
        ck_abort_msg("%.9g should be %.9g", value, reference.sum);
    }
}

void assert_same_bits(const float *a, const float *b, size_t count)
{
    if (memcmp((const void *)a, (const void *)b, count * sizeof *a) != 0) {
        ck_abort_msg("%zu floats should have the same bits", count);
    }
}
