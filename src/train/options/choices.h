/* The options that choose among names: a name_source for each, and the function that stores the
 * choice. Models, optimisers, schedules and modes come from their own tables of descriptors. */
#ifndef DROVE_TRAIN_OPTIONS_CHOICES_H
#define DROVE_TRAIN_OPTIONS_CHOICES_H

#include "train/options/values.h"

name_source drove_model_names;
name_source drove_loss_names;
name_source drove_optimizer_names;
name_source drove_schedule_names;
name_source drove_sampling_names;
name_source drove_precision_names;
name_source drove_mode_names;

void drove_choose_model(void *setting, size_t index);
void drove_choose_loss(void *setting, size_t index);
void drove_choose_optimizer(void *setting, size_t index);
void drove_choose_schedule(void *setting, size_t index);
void drove_choose_sampling(void *setting, size_t index);
void drove_choose_precision(void *setting, size_t index);
void drove_choose_mode(void *setting, size_t index);

/* In the order of their enumerations. */
name_source drove_activation_names;
name_source drove_reduction_names;
name_source drove_scale_names;
name_source drove_case_names;
name_source drove_task_names;

void drove_choose_enumerator(void *setting, size_t index);

/* False, then true. */
name_source drove_class_weight_names;

void drove_choose_truth(void *setting, size_t index);

name_source drove_isa_names;

#endif
