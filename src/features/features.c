#include "features/features.h"

#include "base/memory.h"
#include "data/derived/extend.h"
#include "features/crosses.h"
#include "features/make.h"
#include "features/vocabulary.h"

static bool check_width(const struct schema *schema, const struct feature_settings *settings,
                        drove_error *error)
{
    return schema->features <= MAX_WIDTH ||
           FAIL_AT(error, settings->name, 0, "more than %zu features, which is the limit",
                   MAX_WIDTH);
}

static bool learn(struct corpus *corpora, struct schema *schema, const struct rows *plain,
                  const struct feature_settings *settings, drove_error *error)
{
    const struct derived *derived = &schema->derived;

    if (derived->crosses.count > 0 && !drove_crosses_learn(schema, plain, settings, error)) {
        return false;
    }
    for (size_t text = 0; text < derived->vocabulary_count; text++) {
        const struct vocabulary *vocabulary = &derived->vocabularies[text];

        if (!drove_vocabulary_learn(&corpora[text], schema, text, plain, settings, error)) {
            return false;
        }
        if (term_count(vocabulary) == 0) {
            return FAIL_AT(error, settings->name, 0, "--text: the column \"%s\" has no words",
                           schema->columns[vocabulary->column].name);
        }
    }

    schema->features += drove_derived_count(derived);
    return check_width(schema, settings, error);
}

bool drove_features_learn(struct rows *rows, struct schema *schema, const struct rows *plain,
                          struct shard shard, const struct feature_settings *settings,
                          drove_error *error)
{
    const size_t texts = schema->derived.vocabulary_count;
    struct corpus *corpora = drove_allocate(texts, sizeof *corpora, error);

    *rows = (struct rows){0};

    const bool done = corpora != NULL && learn(corpora, schema, plain, settings, error) &&
                      drove_make_rows(rows, schema, plain, corpora, shard, settings, error);

    for (size_t text = 0; corpora != NULL && text < texts; text++) {
        drove_corpus_free(&corpora[text]);
    }
    free(corpora);
    return done;
}

bool drove_features_extend(struct schema *schema, const struct rows *plain,
                           const struct feature_settings *settings, drove_error *error)
{
    struct schema fresh = *schema; /* borrows all but the derived features */

    fresh.features = plain_features(schema);

    bool done =
        drove_derived_blank(&fresh.derived, &schema->derived, error) &&
        (fresh.derived.crosses.count == 0 || drove_crosses_learn(&fresh, plain, settings, error));

    for (size_t text = 0; done && text < fresh.derived.vocabulary_count; text++) {
        struct corpus corpus = {0};

        done = drove_vocabulary_learn(&corpus, &fresh, text, plain, settings, error);
        drove_corpus_free(&corpus);
    }
    done = done && drove_derived_merge(&schema->derived, &fresh.derived, error);
    drove_derived_free(&fresh.derived);

    schema->features = fresh.features + drove_derived_count(&schema->derived);
    return done && check_width(schema, settings, error);
}

bool drove_features_make(struct rows *rows, const struct schema *schema, const struct rows *plain,
                         struct shard shard, const struct feature_settings *settings,
                         drove_error *error)
{
    return drove_make_rows(rows, schema, plain, NULL, shard, settings, error);
}
