#include "formats/with_features.h"

#include "features/features.h"
#include "machine/cpus.h"

#include <stdlib.h>

#define PART_BYTES ((size_t)128 << 10)

/* Stands between a reader and the request's own sink. */
struct relay {
    const struct batch_sink *sink;
    const struct feature_settings *settings;
};

static bool relay_batch(void *context, const struct dataset *plain, drove_error *error)
{
    const struct relay *relay = context;
    struct dataset batch = {.schema = plain->schema};
    const bool taken = drove_features_make(&batch.rows, &plain->schema, &plain->rows,
                                           (struct shard){0}, relay->settings, error) &&
                       relay->sink->take(relay->sink->context, &batch, error);

    drove_rows_free(&batch.rows);
    return taken;
}

/* `known` is NULL where the data set's own schema is to be completed. */
static bool replace_rows(struct dataset *dataset, const struct schema *known, struct shard shard,
                         const struct feature_settings *settings, drove_error *error)
{
    struct rows plain = dataset->rows;
    const bool made =
        known != NULL ? drove_features_make(&dataset->rows, known, &plain, shard, settings, error)
                      : drove_features_learn(&dataset->rows, &dataset->schema, &plain, shard,
                                             settings, error);

    drove_rows_free(&plain);
    free(dataset->frequencies);
    dataset->frequencies = NULL;
    return made;
}

static bool grow_features(const struct dataset *dataset, const struct read_request *request,
                          const struct feature_settings *settings, drove_error *error)
{
    return request->growing == NULL || request->schema == NULL ||
           drove_features_extend(request->growing, &dataset->rows, settings, error);
}

/* Every rank reads all the rows, so that all learn the same features, and then keeps its own. */
static bool read_and_derive(plain_reader *read, struct stream *stream, struct read_request request,
                            struct dataset *dataset, const struct feature_settings *settings,
                            drove_error *error)
{
    struct read_settings all_rows = *request.settings;
    const struct shard shard = all_rows.shard;
    struct relay relay = {request.sink, settings};
    const struct batch_sink sink = {relay_batch, &relay};

    all_rows.shard = (struct shard){0};
    request.settings = &all_rows;
    request.sink = request.sink != NULL ? &sink : NULL;
    return read(stream, &request, dataset, error) &&
           grow_features(dataset, &request, settings, error) &&
           (request.sink != NULL || replace_rows(dataset, request.schema, shard, settings, error));
}

bool drove_read_with_features(plain_reader *read, struct stream *stream,
                              const struct read_request *request, struct dataset *dataset,
                              drove_error *error)
{
    const struct read_settings *reading = request->settings;
    const bool derives = request->schema != NULL ? derives_features(&request->schema->derived)
                                                 : reading->text != NULL || reading->cross != NULL;

    if (!derives) {
        return read(stream, request, dataset, error);
    }

    const struct feature_settings settings = {
        .workers = reading->threads != 0 ? reading->threads : drove_usable_cores(),
        .most_terms = MAX_TERMS,
        .part_bytes = reading->block_bytes != 0 ? reading->block_bytes : PART_BYTES,
        .name = drove_stream_name(stream),
        .warnings = &reading->warnings,
    };

    return read_and_derive(read, stream, *request, dataset, &settings, error);
}
