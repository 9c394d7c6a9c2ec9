#include "train/options/choices.h"

#include "base/sizes.h"
#include "formats/read.h"
#include "models/layers/layer.h"
#include "train/modes/mode.h"

#include <string.h>

#define NAME_AT(names, index) ((index) < COUNT_OF(names) ? (names)[index] : NULL)
#define DESCRIPTOR_NAME(table, index) ((table)[index] != NULL ? (table)[index]->name : NULL)

const char *drove_model_names(size_t index)
{
    return DESCRIPTOR_NAME(drove_model_kinds, index);
}

void drove_choose_model(void *setting, size_t index)
{
    *(const struct model_kind **)setting = drove_model_kinds[index];
}

const char *drove_loss_names(size_t index)
{
    return DESCRIPTOR_NAME(drove_losses, index);
}

void drove_choose_loss(void *setting, size_t index)
{
    *(const struct loss **)setting = drove_losses[index];
}

/* SGD's optimisers, then L-BFGS, then NULL. */
static const struct optimizer *optimizer_at(size_t index)
{
    size_t count = 0;

    while (drove_optimizers[count] != NULL) {
        count++;
    }
    if (index < count) {
        return drove_optimizers[index];
    }
    return index == count ? &drove_lbfgs_optimizer : NULL;
}

const char *drove_optimizer_names(size_t index)
{
    const struct optimizer *optimizer = optimizer_at(index);

    return optimizer != NULL ? optimizer->name : NULL;
}

void drove_choose_optimizer(void *setting, size_t index)
{
    *(const struct optimizer **)setting = optimizer_at(index);
}

const char *drove_schedule_names(size_t index)
{
    return DESCRIPTOR_NAME(drove_schedules, index);
}

void drove_choose_schedule(void *setting, size_t index)
{
    *(const struct schedule **)setting = drove_schedules[index];
}

const char *drove_precision_names(size_t index)
{
    return DESCRIPTOR_NAME(drove_precisions, index);
}

void drove_choose_precision(void *setting, size_t index)
{
    *(const struct precision **)setting = drove_precisions[index];
}

const char *drove_mode_names(size_t index)
{
    return DESCRIPTOR_NAME(drove_modes, index);
}

void drove_choose_mode(void *setting, size_t index)
{
    *(const struct mode **)setting = drove_modes[index];
}

const char *drove_activation_names(size_t index)
{
    return DESCRIPTOR_NAME(drove_activations, index);
}

const char *drove_reduction_names(size_t index)
{
    return drove_reduction_words[index];
}

const char *drove_sampling_names(size_t index)
{
    return DESCRIPTOR_NAME(drove_samplings, index);
}

void drove_choose_sampling(void *setting, size_t index)
{
    *(const struct sampling **)setting = drove_samplings[index];
}

const char *drove_scale_names(size_t index)
{
    return drove_scale_words[index];
}

const char *drove_case_names(size_t index)
{
    static const char *const names[] = {
        [LETTER_CASE_FOLD] = "fold",
        [LETTER_CASE_EXACT] = "exact",
    };

    return NAME_AT(names, index);
}

const char *drove_task_names(size_t index)
{
    static const char *const names[] = {
        [TASK_AUTO] = "auto",
        [TASK_CLASSIFY] = "classify",
        [TASK_REGRESS] = "regress",
    };

    return NAME_AT(names, index);
}

/* An enumeration with no negative member is laid out as an unsigned int. */
void drove_choose_enumerator(void *setting, size_t index)
{
    const unsigned enumerator = (unsigned)index;

    _Static_assert(sizeof(enum task) == sizeof enumerator, "enumerations must not be shortened");
    memcpy(setting, &enumerator, sizeof enumerator);
}

const char *drove_class_weight_names(size_t index)
{
    static const char *const names[] = {"none", "balanced"};

    return NAME_AT(names, index);
}

void drove_choose_truth(void *setting, size_t index)
{
    *(bool *)setting = index != 0;
}

const char *drove_isa_names(size_t index)
{
    static const char *const names[] = {"auto", "scalar", "avx2", "avx512", "neon"};

    return NAME_AT(names, index);
}
