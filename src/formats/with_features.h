/* Reading a table and then deriving features from its columns. */
#ifndef DROVE_FORMATS_WITH_FEATURES_H
#define DROVE_FORMATS_WITH_FEATURES_H

#include "formats/io/stream.h"
#include "formats/read.h"

/* As drove_read, but the rows are plain (features/features.h), and a schema that is learnt only
 * says which crosses and vocabularies are wanted. */
typedef bool plain_reader(struct stream *stream, const struct read_request *request,
                          struct dataset *dataset, drove_error *error);

/* As drove_read. The caller frees what a failure leaves in `dataset`. */
bool drove_read_with_features(plain_reader *read, struct stream *stream,
                              const struct read_request *request, struct dataset *dataset,
                              drove_error *error);

#endif
