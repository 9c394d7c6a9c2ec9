/* A float has seven digits. Numbers such as 1700000018898 and 1700000012501 spend them all on what
 * they have in common, so a reader takes that offset out, in double precision, before it rounds. */
#ifndef DROVE_FORMATS_IO_OFFSET_H
#define DROVE_FORMATS_IO_OFFSET_H

#include <stdbool.h>
#include <stddef.h>

/* The range of a column's numbers. Starts as {0}. */
struct number_range {
    bool is_wide; /* it needs no offset whatever comes, so more numbers need not be added */
    bool has_numbers;
    bool has_fractions;
    bool is_rounded; /* a float cannot hold some number exactly */
    double least;
    double greatest;
};

void drove_range_add(struct number_range *range, double number);
void drove_range_merge(struct number_range *range, const struct number_range *part);

/* 0 for ordinary numbers. */
double drove_range_offset(const struct number_range *range);

#endif
