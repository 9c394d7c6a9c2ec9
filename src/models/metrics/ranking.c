#include "models/metrics/ranking.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

#define FIRST_SLOTS 1024

/* Keys are in the order of their scores. */
static uint32_t key_of(float score)
{
    const float unsigned_zero = score + 0.0F;
    uint32_t bits = 0;

    memcpy(&bits, &unsigned_zero, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

static void add_to_bin(struct ranking *ranking, struct ranking_bin rows)
{
    const uint32_t key = rows.key >> ranking->lost_bits << ranking->lost_bits;
    const size_t mask = ranking->slot_count - 1;
    size_t at = mix_bits(key) & mask;

    while (ranking->slots[at].used && ranking->slots[at].key != key) {
        at = (at + 1) & mask;
    }

    struct ranking_bin *bin = &ranking->slots[at];

    ranking->bin_count += !bin->used;
    bin->used = true;
    bin->key = key;
    bin->negatives += rows.negatives;
    bin->positives += rows.positives;
}

/* Moves the bins to a larger table or, at the largest, to coarser keys. */
static bool make_room(struct ranking *ranking, drove_error *error)
{
    const bool can_grow = ranking->slot_count < 2 * MAX_RANKING_BINS;
    struct ranking roomier = {
        .slot_count = can_grow ? larger(2 * ranking->slot_count, FIRST_SLOTS) : ranking->slot_count,
        .lost_bits = ranking->lost_bits + !can_grow,
    };

    roomier.slots = drove_allocate(roomier.slot_count, sizeof *roomier.slots, error);
    if (roomier.slots == NULL) {
        return false;
    }
    for (size_t i = 0; i < ranking->slot_count; i++) {
        if (ranking->slots[i].used) {
            add_to_bin(&roomier, ranking->slots[i]);
        }
    }
    free(ranking->slots);
    *ranking = roomier;
    return true;
}

bool drove_ranking_add(struct ranking *ranking, float score, bool positive, double weight,
                       drove_error *error)
{
    while (ranking->slot_count == 0 || 2 * ranking->bin_count > ranking->slot_count) {
        if (!make_room(ranking, error)) {
            return false;
        }
    }
    add_to_bin(ranking, (struct ranking_bin){.key = key_of(score),
                                             .negatives = positive ? 0 : weight,
                                             .positives = positive ? weight : 0});
    return true;
}

static int compare_bins(const void *a, const void *b)
{
    const uint32_t a_key = ((const struct ranking_bin *)a)->key;
    const uint32_t b_key = ((const struct ranking_bin *)b)->key;

    return (a_key > b_key) - (a_key < b_key);
}

void drove_ranking_sort(struct ranking *ranking)
{
    struct ranking_bin *bins = ranking->slots;
    size_t count = 0;

    for (size_t i = 0; i < ranking->slot_count; i++) {
        if (bins[i].used) {
            bins[count++] = bins[i];
        }
    }
    if (count > 0) {
        qsort(bins, count, sizeof *bins, compare_bins);
    }
    for (size_t i = 0; i < count; i++) {
        ranking->negatives += bins[i].negatives;
        ranking->positives += bins[i].positives;
    }
}

float drove_ranking_score(const struct ranking *ranking, size_t bin)
{
    const uint32_t middle = ranking->slots[bin].key + (1U << ranking->lost_bits) / 2;
    const uint32_t bits = middle >> 31 ? middle & 0x7FFFFFFFU : ~middle;
    float score = 0;

    memcpy(&score, &bits, sizeof score);
    return score;
}

double drove_ranking_area(const struct ranking *ranking)
{
    double negatives_below = 0;
    double pairs_in_order = 0;

    for (size_t i = 0; i < ranking->bin_count; i++) {
        const struct ranking_bin *bin = &ranking->slots[i];

        pairs_in_order += bin->positives * (negatives_below + bin->negatives / 2);
        negatives_below += bin->negatives;
    }
    return pairs_in_order / (ranking->negatives * ranking->positives);
}

double drove_ranking_average_precision(const struct ranking *ranking)
{
    double found = 0;
    double taken = 0;
    double sum = 0;

    for (size_t i = ranking->bin_count; i-- > 0;) {
        const struct ranking_bin *bin = &ranking->slots[i];

        found += bin->positives;
        taken += bin->positives + bin->negatives;
        sum += bin->positives * found / taken;
    }
    return sum / ranking->positives;
}

double drove_ranking_median_distance(const struct ranking *ranking)
{
    double median = 0;
    double below = 0;
    double sum = 0;

    for (size_t i = 0; i < ranking->bin_count && 2 * below < ranking->positives; i++) {
        below += ranking->slots[i].positives;
        median = drove_ranking_score(ranking, i);
    }
    for (size_t i = 0; i < ranking->bin_count; i++) {
        sum += ranking->slots[i].positives * fabs(drove_ranking_score(ranking, i) - median);
    }
    return sum / ranking->positives;
}

void drove_ranking_free(struct ranking *ranking)
{
    free(ranking->slots);
    *ranking = (struct ranking){0};
}
