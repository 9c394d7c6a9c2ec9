#include "store/checkpoint_file.h"

#include <string.h>

static struct tensor_form form_of(const struct checkpoint_part *part)
{
    static const enum element elements[] = {
        [PART_FLOATS] = ELEMENT_F32,
        [PART_DOUBLES] = ELEMENT_F64,
        [PART_INT64S] = ELEMENT_I64,
    };

    return (struct tensor_form){part->name, elements[part->type], part->count, 0};
}

bool drove_checkpoint_save(const struct checkpoint *checkpoint, const char *path,
                           drove_error *error)
{
    struct draft draft = drove_draft_new(KIND_CHECKPOINT, error);

    drove_draft_needs_version(&draft, checkpoint->needs_version_2 ? 2 : 1);
    drove_draft_facts(&draft, "options", checkpoint->options);
    drove_draft_facts(&draft, "data", checkpoint->data);
    for (size_t i = 0; i < checkpoint->part_count; i++) {
        drove_draft_tensor(&draft, form_of(&checkpoint->parts[i]), checkpoint->parts[i].values);
    }

    const bool saved = drove_draft_save(&draft, path);

    drove_draft_free(&draft);
    return saved;
}

/* The differences, as a list that is cut off to fit. */
struct differences {
    char text[sizeof((drove_error){0}.message)];
};

static void compare_fact(struct differences *differences, const char *prefix, const char *name,
                         const char *then, const char *now)
{
    const size_t used = strlen(differences->text);

    if (then != NULL && now != NULL && strcmp(then, now) == 0) {
        return;
    }
    snprintf(differences->text + used, sizeof differences->text - used,
             "%s%s%s was %s and is now %s", used > 0 ? "; " : "", prefix, name,
             then != NULL ? then : "not set", now != NULL ? now : "not set");
}

static bool compare_facts(const struct safetensors *file, const char *key, const char *prefix,
                          const struct facts *now, struct differences *differences)
{
    struct facts then;

    if (!drove_safetensors_facts(file, key, &then)) {
        return false;
    }
    for (size_t i = 0; i < then.count; i++) {
        const struct fact *fact = &then.items[i];

        compare_fact(differences, prefix, fact->name, fact->value,
                     drove_facts_find(now, fact->name));
    }
    for (size_t i = 0; i < now->count; i++) {
        if (drove_facts_find(&then, now->items[i].name) == NULL) {
            compare_fact(differences, prefix, now->items[i].name, NULL, now->items[i].value);
        }
    }
    return true;
}

/* Other data changes the options' defaults, and another holdout changes the data's sizes, so
 * either alone could mislead: all differences are named. */
bool drove_checkpoint_matches(const struct open_checkpoint *checkpoint, const struct facts *options,
                              const struct facts *data)
{
    const struct safetensors *file = &checkpoint->file;
    struct differences differences = {""};

    if (!compare_facts(file, "data", "the data's ", data, &differences) ||
        !compare_facts(file, "options", "--", options, &differences)) {
        return false;
    }
    return differences.text[0] == '\0' ||
           FAIL_AT(file->error, file->name, 0, "cannot resume with other data or options: %s",
                   differences.text);
}

bool drove_checkpoint_read(struct open_checkpoint *checkpoint, const struct checkpoint_part *parts,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct tensor_form form = form_of(&parts[i]);
        const void *values = drove_safetensors_take(&checkpoint->file, form);

        if (values == NULL) {
            return false;
        }
        if (form.rows > 0) {
            memcpy(parts[i].values, values, tensor_bytes(&form));
        }
    }
    return true;
}

bool drove_checkpoint_open(struct open_checkpoint *checkpoint, const char *path, drove_error *error)
{
    const bool is_open = drove_safetensors_load(&checkpoint->file, KIND_CHECKPOINT, path, error);

    checkpoint->is_of_finish = is_open && drove_safetensors_has(&checkpoint->file, FINISH_WEIGHTS);
    return is_open;
}

void drove_checkpoint_close(struct open_checkpoint *checkpoint)
{
    drove_safetensors_close(&checkpoint->file);
    checkpoint->file = (struct safetensors){0};
}
