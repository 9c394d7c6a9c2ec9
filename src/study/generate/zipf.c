/* Rejection-inversion (Hormann and Derflinger). The area under x^-skew between rank - 1/2 and
 * rank + 1/2 is a little more than rank^-skew. Draw a point by area, round it to a rank, and draw
 * again if it fell in the excess. */
#include "study/generate/zipf.h"

#include "base/random.h"
#include "base/sizes.h"

#include <math.h>

/* The integral of t^-skew from 1 to x. */
static double area_to(double x, double skew)
{
    return skew == 1 ? log(x) : expm1((1 - skew) * log(x)) / (1 - skew);
}

static double point_at(double area, double skew)
{
    return exp(skew == 1 ? area : log1p(fmax((1 - skew) * area, -1)) / (1 - skew));
}

static double excess_end(double rank, double skew)
{
    return area_to(rank + 0.5, skew) - pow(rank, -skew);
}

struct zipf drove_zipf(size_t count, double skew)
{
    return (struct zipf){
        .count = count,
        .skew = skew,
        .first_area = excess_end(1, skew),
        .last_area = area_to((double)count + 0.5, skew),
        .sure_offset = 2 - point_at(excess_end(2, skew), skew),
    };
}

uint32_t drove_zipf_draw(const struct zipf *zipf, uint64_t key, uint64_t *position)
{
    for (;;) {
        const double share = random_uniform(key, (*position)++);
        const double area = zipf->first_area + share * (zipf->last_area - zipf->first_area);
        const double x = point_at(area, zipf->skew);
        const size_t rank = x < (double)zipf->count ? larger((size_t)(x + 0.5), 1) : zipf->count;

        if ((double)rank - x <= zipf->sure_offset || area >= excess_end((double)rank, zipf->skew)) {
            return (uint32_t)rank;
        }
    }
}
