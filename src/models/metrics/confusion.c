#include "models/metrics/confusion.h"

#include "base/memory.h"

bool drove_confusion_start(struct confusion *confusion, size_t classes, drove_error *error)
{
    *confusion = (struct confusion){.classes = classes};
    confusion->tallies = drove_allocate(classes, sizeof *confusion->tallies, error);
    if (confusion->tallies == NULL || classes > MAX_MATRIX_CLASSES) {
        return confusion->tallies != NULL;
    }
    confusion->matrix = drove_allocate(classes * classes, sizeof *confusion->matrix, error);
    return confusion->matrix != NULL;
}

void drove_confusion_add(struct confusion *confusion, size_t actual, size_t predicted,
                         double weight)
{
    confusion->tallies[predicted].predicted += weight;
    if (actual == NO_CLASS) {
        return;
    }

    confusion->tallies[actual].actual += weight;
    if (actual == predicted) {
        confusion->tallies[actual].right += weight;
    }
    if (confusion->matrix != NULL) {
        confusion->matrix[actual * confusion->classes + predicted] += weight;
    }
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

struct class_figures drove_class_figures(struct class_tally tally)
{
    return (struct class_figures){
        .precision = share(tally.right, tally.predicted),
        .recall = share(tally.right, tally.actual),
        .f1 = share(2 * tally.right, tally.predicted + tally.actual),
    };
}

struct class_figures drove_confusion_summary(const struct confusion *confusion)
{
    struct class_figures sum = {0};
    double present = 0;

    if (confusion->classes == 2) {
        return drove_class_figures(confusion->tallies[1]);
    }
    for (size_t k = 0; k < confusion->classes; k++) {
        const struct class_tally tally = confusion->tallies[k];
        const struct class_figures figures = drove_class_figures(tally);

        sum.precision += figures.precision;
        sum.recall += figures.recall;
        sum.f1 += figures.f1;
        present += tally.actual > 0 || tally.predicted > 0;
    }
    return (struct class_figures){share(sum.precision, present), share(sum.recall, present),
                                  share(sum.f1, present)};
}

struct class_figures drove_confusion_baseline(const struct confusion *confusion, double weight)
{
    const struct class_tally *tallies = confusion->tallies;
    size_t commonest = 0;
    double present = 0;

    for (size_t k = 0; k < confusion->classes; k++) {
        commonest = tallies[k].actual > tallies[commonest].actual ? k : commonest;
        present += tallies[k].actual > 0;
    }

    /* Every other class is never predicted, and scores 0. */
    const double actual = tallies[commonest].actual;
    const struct class_figures own =
        drove_class_figures((struct class_tally){actual, .predicted = weight, .right = actual});
    const double part = confusion->classes == 2 ? (double)(commonest == 1) : share(1, present);

    return (struct class_figures){part * own.precision, part * own.recall, part * own.f1};
}

void drove_confusion_free(struct confusion *confusion)
{
    free(confusion->tallies);
    free(confusion->matrix);
    *confusion = (struct confusion){0};
}
