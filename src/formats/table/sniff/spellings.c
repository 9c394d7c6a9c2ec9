#include "formats/table/sniff/spellings.h"

#include "base/memory.h"
#include "data/sort.h"
#include "formats/table/parse/categories.h"

struct merger {
    const struct survey *survey;
    bool is_label;
    struct keyed *order; /* the spellings, by their first line */
    drove_error *error;
};

/* The sort is stable, so two passes order lines of 64 bits. */
static void sort_by_first_line(const struct merger *merger)
{
    const size_t count = merger->survey->values.count;

    for (unsigned shift = 0; shift < 64; shift += 32) {
        for (size_t i = 0; i < count; i++) {
            const uint32_t spelling = shift == 0 ? (uint32_t)i : merger->order[i].value;
            const uint64_t line = merger->survey->tallies[spelling].first_line;

            merger->order[i] = (struct keyed){(uint32_t)(line >> shift), spelling};
        }
        drove_sort_keyed(merger->order, merger->order + count, count);
    }
}

/* Sets firsts[i] to the first spelling in `order` that the rule joins with the i-th. */
static bool group(const struct merger *merger, enum case_rule rule, uint32_t *firsts)
{
    const struct survey *survey = merger->survey;
    struct folded_index index = {.folding = folding_of(rule)};
    bool done = true;

    for (uint32_t i = 0; done && i < survey->values.count; i++) {
        const uint32_t spelling = merger->order[i].value;
        const struct cell text = cell_of(name_at(&survey->values, spelling));

        firsts[i] = i;
        if (survey->tallies[spelling].content != CONTENT_MISSING &&
            drove_may_merge(text, rule, merger->is_label)) {
            uint32_t *first = drove_folded_slot(&index, text, merger->error);

            done = first != NULL;
            if (done) {
                *first = *first != NO_NAME ? *first : i;
                firsts[i] = *first;
            }
        }
    }
    drove_folded_free(&index);
    return done;
}

static bool leaves_one_value(const struct merger *merger, const uint32_t *firsts)
{
    const struct survey *survey = merger->survey;
    size_t values = survey->lists_numbers ? 0 : survey->counts[CONTENT_NUMBER];

    for (size_t i = 0; i < survey->values.count; i++) {
        values +=
            firsts[i] == i && survey->tallies[merger->order[i].value].content != CONTENT_MISSING;
    }
    return values == 1;
}

/* Uses up `firsts`. */
static bool keep_first_spellings(struct survey *survey, const struct merger *merger,
                                 uint32_t *firsts)
{
    const size_t count = survey->values.count;
    struct value_tally *tallies = drove_allocate(count, sizeof *tallies, merger->error);
    struct names values = {0};
    bool done = tallies != NULL;

    for (size_t i = 0; done && i < count; i++) {
        const uint32_t spelling = merger->order[i].value;
        const char *text = name_at(&survey->values, spelling);

        if (firsts[i] == i) {
            tallies[values.count] = survey->tallies[spelling];
            firsts[i] = drove_names_add(&values, text, strlen(text), merger->error);
            done = firsts[i] != NO_NAME;
        } else {
            tallies[firsts[firsts[i]]].rows += survey->tallies[spelling].rows;
        }
    }
    drove_names_free(&survey->values);
    free(survey->tallies);
    survey->values = values;
    survey->tallies = tallies;
    survey->tallies_capacity = count;
    return done;
}

bool drove_merge_spellings(struct survey *survey, enum case_rule rule, bool is_label,
                           drove_error *error)
{
    const size_t count = survey->values.count;
    const struct merger merger = {
        .survey = survey,
        .is_label = is_label,
        .order = drove_allocate(2 * count, sizeof(struct keyed), error),
        .error = error,
    };
    uint32_t *firsts = drove_allocate(2 * count, sizeof *firsts, error);
    bool done = merger.order != NULL && firsts != NULL;

    if (done) {
        sort_by_first_line(&merger);
        done = group(&merger, rule, firsts) &&
               (!leaves_one_value(&merger, firsts) || group(&merger, CASE_EXACT, firsts)) &&
               group(&merger, CASE_ANY, firsts + count);
    }
    if (done) {
        survey->fits_case_any = memcmp(firsts, firsts + count, count * sizeof *firsts) == 0;
        done = keep_first_spellings(survey, &merger, firsts);
    }
    free(merger.order);
    free(firsts);
    return done;
}
