/* From a table's plain rows to the features that can be derived from them. */
#include "features/features.h"

#include "features/crosses.h"
#include "features/vocabulary.h"

bool drove_features_learn(struct schema *schema, const struct rows *plain,
                          const struct feature_settings *settings, drove_error *error)
{
    const struct derived *derived = &schema->derived;

    if (derived->crosses.count > 0 && !drove_crosses_learn(schema, plain, settings, error)) {
        return false;
    }
    for (size_t text = 0; text < derived->vocabulary_count; text++) {
        const struct vocabulary *vocabulary = &derived->vocabularies[text];

        if (!drove_vocabulary_learn(schema, text, plain, settings, error)) {
            return false;
        }
        if (term_count(vocabulary) == 0) {
            return FAIL_AT(error, settings->name, 0, "--text: the column \"%s\" has no words",
                           schema->columns[vocabulary->column].name);
        }
    }

    schema->features += drove_derived_count(derived);
    return schema->features <= MAX_WIDTH ||
           FAIL_AT(error, settings->name, 0, "more than %zu features, which is the limit",
                   MAX_WIDTH);
}
