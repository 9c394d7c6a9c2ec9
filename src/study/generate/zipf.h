/* Ranks 1 .. count with probability in proportion to rank^-skew, in constant time and memory. */
#ifndef DROVE_STUDY_GENERATE_ZIPF_H
#define DROVE_STUDY_GENERATE_ZIPF_H

#include <stddef.h>
#include <stdint.h>

struct zipf {
    size_t count;
    double skew;
    double first_area;
    double last_area;
    double sure_offset; /* a point this far below a rank, or less, needs no test */
};

struct zipf drove_zipf(size_t count, double skew);

/* Takes one or more draws of `key`, from `*position` on. */
uint32_t drove_zipf_draw(const struct zipf *zipf, uint64_t key, uint64_t *position);

#endif
